"""The floor in Python: the same moves as package.py, with no board or reconnection."""
import json
import os
import socket
import sys

server = socket.create_connection(("127.0.0.1", int(os.environ["CONNECTN_PORT"])))
server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
server.sendall(b'{"type":"join","room":"%s"}\n' % os.environ["CONNECTN_ROOM"].encode())
games, me = int(sys.argv[1]), -1
for line in map(json.loads, server.makefile()):
    if line["type"] == "joined":
        me = line["player"]
    elif line.get("next") == me:
        server.sendall(b'{"type":"insert","col":%d}\n' % (line.get("ply", 0) % 7))
    elif line["type"] == "end":
        games -= 1
        if games == 0:
            sys.exit()
        server.sendall(b'{"type":"offer","what":"rematch"}\n')
sys.exit("the server closed the connection")
