// Connect Four on boardgame.io. It sends the whole state with every move, so it gets the
// classic 7x6 board, cleared in place when a game ends. Usage: node server.cjs PORT
const { Server } = require("boardgame.io/server");
const { ActivePlayers, INVALID_MOVE } = require("boardgame.io/core");

const DIRECTIONS = [[1, 0], [0, 1], [1, 1], [1, -1]];
const emptyBoard = () => Array(7).fill(""); // each column is a string of player ids, bottom first

function run(board, player, col, row, dc, dr) {
  let length = 0;
  while (board[(col += dc)]?.[(row += dr)] === player) length++;
  return length;
}

function insert({ G, playerID }, col) {
  if (!Number.isInteger(col) || col < 0 || col > 6) return INVALID_MOVE;
  const board = G.win || G.board[col].length === 6 ? emptyBoard() : [...G.board];
  const row = board[col].length;
  board[col] += playerID;
  const win = DIRECTIONS.some(([dc, dr]) =>
    1 + run(board, playerID, col, row, dc, dr) + run(board, playerID, col, row, -dc, -dr) >= 4);
  return { board, ply: G.ply + 1, col, row, win };
}

const common = { setup: () => ({ board: emptyBoard(), ply: 0 }), disableUndo: true };
const server = Server({
  origins: false,
  games: [
    { ...common, name: "turns", moves: { insert }, turn: { minMoves: 1, maxMoves: 1 } },
    { ...common, name: "open", moves: { insert: { move: insert, ignoreStaleStateID: true } },
      turn: { activePlayers: ActivePlayers.ALL } },
  ],
});

// The in-memory store copies a match's whole log on every move. Keep it as short as in a real game.
const setState = server.db.setState.bind(server.db);
server.db.setState = (matchID, state, deltalog) => {
  if (state.G.ply % 42 === 0) server.db.log.delete(matchID);
  setState(matchID, state, deltalog);
};

// "port" goes straight to net.Server.listen(); a bare number would bind every interface.
server.run({ port: { port: Number(process.argv[2]), host: "127.0.0.1" } }, () => console.log("listening"));
