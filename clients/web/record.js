// Fetches a room's record, and sorts its events into games.
/** @import { Board } from "./board.js" */
/** @import { Ending } from "./game.js" */
/** @import { Message } from "./panels.js" */
/** @import { RoomEvent, Rules, Seat } from "./wire.js" */
import { Game } from "./game.js";
import { messageOf } from "./panels.js";
import { askServerPassword } from "./questions.js";
import { serverPassword } from "./storage.js";

/**
 * One game, as it stood in the end: moves that were taken back are gone.
 * @typedef {{board: Board, seats: Map<number, Seat>, ending: Ending | null, messages: Message[]}} Round
 */

/** @typedef {{room: string, rules: Rules, rounds: Round[]}} GameRecord */

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
async function fetchRecord(id, signal) {
  for (;;) {
    const password = serverPassword.get();
    // A header is bytes, and the server expects them to be UTF-8.
    const bearer = String.fromCharCode(...new TextEncoder().encode(password));
    const headers = password ? { Authorization: `Bearer ${bearer}` } : undefined;
    const response = await fetch(`records/${encodeURIComponent(id)}`, { headers, signal });
    if (response.status !== 401) return response;
    await askServerPassword(password && "That is not this server's password.", signal);
  }
}

/**
 * @param {ReadableStream<BufferSource>} body
 * @param {(event: RoomEvent) => void} take
 */
async function readEvents(body, take) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) take(JSON.parse(line));
  }
}

/**
 * @param {Round[]} rounds
 * @param {RoomEvent} event
 * @param {Game} game With the event applied.
 */
function addToRounds(rounds, event, game) {
  if (event.type === "created" || (event.type === "start" && event.game > 1)) {
    rounds.push({ board: game.board, seats: new Map(), ending: null, messages: [] });
  }
  const round = Object.assign(rounds[rounds.length - 1], {
    board: game.board,
    ending: game.ending,
  });
  if (event.type === "start") {
    round.seats = new Map(game.seats);
  } else if (event.type === "player" && event.status === "joined" && !game.ending) {
    round.seats.set(event.player, event);
  }
  const message = messageOf(event, game);
  if (message) round.messages.push(message);
}

/**
 * Resolves to null if the server has no such record.
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<GameRecord | null>}
 */
export async function loadRecord(id, signal) {
  const response = await fetchRecord(id, signal);
  if (response.status === 404) return null;
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);

  /** @type {GameRecord | null} */
  let record = null;
  /** @type {Game} */
  let game;
  await readEvents(response.body, (event) => {
    if (event.type === "created") {
      record = { room: event.room, rules: event.rules, rounds: [] };
      game = new Game(event.rules);
    }
    game.apply(event);
    if (record) addToRounds(record.rounds, event, game);
  });
  return record;
}
