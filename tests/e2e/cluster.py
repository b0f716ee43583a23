"""For the tests of several nodes: a way to talk to Redis, and a network that can fail."""
import contextlib
import signal
import socket
import subprocess
import threading

from harness import PATIENCE, Server
from paths import program

KEY = "connectn:1:"


def redis_cli(redis, *words):
    command = ["redis-cli", "-h", "127.0.0.1", "-p", redis.port, "--no-auth-warning", *words]
    return subprocess.run([str(word) for word in command], capture_output=True, check=True,
                          timeout=PATIENCE).stdout.decode(errors="replace").strip()


def node_on(redis, *flags):
    return Server("--redis", redis.url, "--no-limits", *flags)


def run_server(*flags, **options):
    """Runs a server that is expected to exit by itself."""
    return subprocess.run([program("server"), *map(str, flags)], capture_output=True, text=True,
                          timeout=PATIENCE, **options)


@contextlib.contextmanager
def stopped(process):
    process.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.process.send_signal(signal.SIGCONT)


class Network(contextlib.AbstractContextManager):
    """Stands between nodes and a Redis. A node is given it in place of that Redis."""

    def __init__(self, redis):
        self._redis = redis
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self._listener.getsockname()[1]}"
        self._trap = None
        self.sprung = threading.Event()
        self.is_down = False  # While it is, bytes vanish.
        threading.Thread(target=self._accept, daemon=True).start()

    def __exit__(self, *_):
        self._hang_up(self._listener)
        self._listener.close()

    def lose_reply_to(self, text):
        """The next request that holds `text` reaches Redis, and its connection then breaks."""
        self.sprung.clear()
        self._trap = text

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=[near], daemon=True).start()

    def _serve(self, near):
        with near, socket.socket() as far:
            far.connect_ex(("127.0.0.1", self._redis.port))
            doomed = threading.Event()
            replies = threading.Thread(target=self._carry, args=(far, near, doomed, False))
            replies.start()
            self._carry(near, far, doomed, True)
            replies.join()

    def _carry(self, source, sink, doomed, is_request):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                trap = self._trap
                if is_request and trap and trap in data:
                    self._trap = None
                    doomed.set()
                elif not is_request and doomed.is_set():
                    self.sprung.set()
                    break
                if not self.is_down:
                    sink.sendall(data)
        self._hang_up(source, sink)

    @staticmethod
    def _hang_up(*sockets):
        for each in sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
