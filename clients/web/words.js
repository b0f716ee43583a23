// Rules, results and events, in words.
/** @import { Ending, Game } from "./game.js" */
/** @import { RoomEvent, Rules } from "./wire.js" */

/** @param {string} message One of the server's, which start in lower case and have no full stop. */
export const sentence = (message) => `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/** @param {number} ms */
export function clockText(ms) {
  const seconds = Math.ceil(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {Rules} rules */
function describeBoard({ rows, cols }) {
  if (rows && cols) return `${count(cols)} × ${count(rows)}`;
  if (cols) return `${count(cols)} wide`;
  return rows ? `endless, ${count(rows)} high` : "endless";
}

/** @param {Rules} rules */
export function describeRules(rules) {
  const { n, diagonals, mode, seats = 0, clock } = rules;
  return [
    `${count(n)} in a row`,
    describeBoard(rules),
    !diagonals && "no diagonals",
    mode === "open" && "no turns",
    seats > 2 && `${seats} players`,
    clock?.per_move && `${clock.per_move} s a move`,
    clock?.initial && `${clockText(1000 * clock.initial)} + ${clock.increment ?? 0} s`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @type {Record<string, string | undefined>} */
const REASONS = {
  resign: " by resignation",
  time: " on time",
  abandon: " by forfeit",
  full: ": the board is full",
  limit: ": the move limit is reached",
  agreed: " by agreement",
};

/**
 * @param {Ending} ending
 * @param {number} me
 */
export function describeEnding({ winner, name, reason }, me = 0) {
  const how = REASONS[reason] ?? "";
  if (!winner) return `A draw${how}`;
  return winner === me ? `You win${how}!` : `${name} wins${how}`;
}

/**
 * The headline over the board, and whose piece stands beside it.
 * @param {Game} game
 * @param {number} me
 * @returns {{text: string, player?: number}}
 */
export function describeState(game, me) {
  const { ending, turn, rules } = game;
  if (ending) return { text: describeEnding(ending, me), player: ending.winner };
  if (game.isClosed) return { text: "This room has closed" };
  if (game.phase === "waiting") {
    const missing = (rules.seats ?? 0) - game.seats.size;
    return { text: `Waiting for ${missing === 1 ? "one more player" : `${missing} more players`}` };
  }
  if (rules.mode === "open") {
    if (game.isInPlay(me)) return { text: "Drop a piece whenever you like", player: me };
    const pieces = game.board.pieces.length;
    return { text: `${count(pieces)} ${pieces === 1 ? "piece" : "pieces"} on the board` };
  }
  if (turn === me) {
    const isFirstMove = game.board.pieces.length < game.seats.size;
    return { text: isFirstMove ? "Your turn: pick a column" : "Your turn", player: me };
  }
  const name = game.nameOf(turn);
  const isAway = game.seats.get(turn)?.status === "away";
  return { text: isAway ? `Waiting for ${name} to reconnect` : `${name} to move`, player: turn };
}

const STATUSES = {
  joined: "joined",
  away: "lost the connection",
  back: "is back",
  out: "is out",
  left: "left",
};

/**
 * What the chat says of an event, if anything.
 * @param {RoomEvent} event
 * @param {Game} game With the event applied.
 */
export function describeEvent(event, game) {
  switch (event.type) {
    case "player":
      return event.status in STATUSES ? `${event.name} ${STATUSES[event.status]}` : "";
    case "start":
      return `Game ${event.game} began`;
    case "undo":
      return "A move was taken back";
    case "end":
      return game.ending ? describeEnding(game.ending) : "";
    default:
      return "";
  }
}
