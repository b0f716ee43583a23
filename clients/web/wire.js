// The shapes of what the server sends. This module holds types alone, and is never loaded.

/**
 * @typedef {object} Rules
 * @property {number} n
 * @property {number} [rows]
 * @property {number} [cols]
 * @property {boolean} diagonals
 * @property {"match" | "open"} mode
 * @property {number} [seats]
 * @property {{per_move?: number, initial?: number, increment?: number}} [clock]
 */

/** @typedef {"waiting" | "playing" | "over"} Phase */
/** @typedef {"draw" | "undo" | "rematch"} Offer */
/** @typedef {"joined" | "away" | "back" | "out" | "left"} Status */
/** @typedef {{player: number, name: string, status: Status}} Seat */
/** @typedef {[[number, number], [number, number]]} Run Its two ends, each as column and row. */
/** @typedef {{room: string, rules: Rules, phase: Phase, players: Seat[]}} Listing */

/**
 * An event of a room, or the `synced` that ends its past ones.
 * @typedef {{room: string, seq: number, past?: true, next?: number, clocks?: number[]} & (
 *   | {type: "created", rules: Rules}
 *   | {type: "player"} & Seat
 *   | {type: "start", game: number, players: Seat[]}
 *   | {type: "move", player: number, col: number, row: number, line?: Run}
 *   | {type: "end", winner: number | null, reason: string}
 *   | {type: "offer", player: number, what: Offer}
 *   | {type: "undo", ply: number}
 *   | {type: "chat", player: number | null, name: string, text: string}
 *   | {type: "closed"}
 *   | {type: "synced", phase: Phase, players: Seat[]}
 * )} RoomEvent
 */

/** @typedef {{type: "error", code: string, message: string}} Refusal */

/**
 * @typedef {object} Joined
 * @property {"joined"} type
 * @property {string} room
 * @property {string} record
 * @property {Rules} rules
 * @property {number} [player]
 * @property {string} [token]
 */

/**
 * @typedef {Refusal | Joined | {type: "ok" | "pong"}
 *   | {type: "rooms", rooms: Listing[], more: boolean}} Reply
 */

export {};
