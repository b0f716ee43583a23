// Connect-N on Colyseus: an unbounded board, turn and win checks, and each move
// broadcast at once as a message. Usage: node server.mjs PORT
import { Room, defineRoom, defineServer } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const DIRECTIONS = [[1, 0], [0, 1], [1, 1], [1, -1]];

class ConnectN extends Room {
  columns = new Map(); // column -> its discs, bottom first
  seated = 0;
  ply = 0;
  next = 1;

  messages = {
    insert: (client, { col }) => {
      const { player } = client.userData;
      const mayMove = player && this.next && (this.open || (this.seated === 2 && player === this.next));
      if (!mayMove || !Number.isInteger(col)) return client.send("error", "illegal move");
      if (!this.columns.has(col)) this.columns.set(col, []);
      const row = this.columns.get(col).push(player) - 1;
      const win = DIRECTIONS.some(([dc, dr]) =>
        1 + this.run(player, col, row, dc, dr) + this.run(player, col, row, -dc, -dr) >= this.n);
      const ply = ++this.ply;
      this.next = win ? 0 : 3 - player;
      this.broadcast("move", { room: this.label, seq: ply + 4, ply, player, col, row, win, next: this.next });
    },
  };

  onCreate({ room, n, open }) {
    this.label = room;
    this.n = n;
    this.open = open;
    this.patchRate = 1000; // no state to patch, so slow the 20 Hz timer (null would start a 60 Hz one)
  }

  onJoin(client, { spectate }) {
    client.userData = { player: spectate || this.seated === 2 ? 0 : ++this.seated };
    client.send("joined", client.userData);
  }

  run(player, col, row, dc, dr) {
    let length = 0;
    while ((row += dr) >= 0 && this.columns.get((col += dc))?.[row] === player) length++;
    return length;
  }
}

await defineServer({
  greet: false,
  transport: new WebSocketTransport(),
  rooms: { connectn: defineRoom(ConnectN) },
}).listen(Number(process.argv[2]), "127.0.0.1");
console.log("listening");
