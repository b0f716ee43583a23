// What stands around the board in both a room and a replay: the headline, the seats and the chat.
/** @import { Game } from "./game.js" */
/** @import { RoomEvent, Seat } from "./wire.js" */
import { byId, element, showList } from "./dom.js";
import { pieceIcon } from "./pieces.js";
import { clockText, describeEvent } from "./words.js";

const SEATS_SHOWN_MAX = 100;
export const MESSAGES_SHOWN_MAX = 200;
const CLOCK_LOW_MS = 10_000;

/** @param {{text: string, player?: number}} status */
export function showStatus({ text, player }) {
  const status = byId("status");
  if (!status.firstElementChild) status.replaceChildren();
  showList(status, player ? [player, text] : [text], (part) => {
    return typeof part === "number" ? pieceIcon(part) : element("span", {}, part);
  });
}

/** @param {Seat & {isMine: boolean}} seat A free one has the status "left". */
function buildSeat({ player, name, status, isMine }) {
  const absence = status === "away" || status === "out" ? status : "";
  return element(
    "li",
    { className: absence || status === "left" ? "absent" : "" },
    pieceIcon(player),
    element("bdi", { className: "name" }, name),
    element("span", { className: "note" }, [isMine && "you", absence].filter(Boolean).join(", ")),
    element("span", { className: "clock" }),
  );
}

/** @param {Element} row Unlike scrollIntoView, this leaves the page where it is. */
function scrollListTo(row) {
  const list = byId("seats");
  const [inner, outer] = [row.getBoundingClientRect(), list.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    list.scrollTop += inner.top - outer.top - inner.height;
}

/**
 * @param {Map<number, Seat>} taken
 * @param {{seats?: number, me?: number, turn: number, clockMs?: (player: number) => number | undefined}} table
 */
export function showSeats(taken, { seats, me = 0, turn, clockMs }) {
  const players = seats
    ? Array.from({ length: seats }, (_, index) => index + 1)
    : [...taken.keys()].filter((player, index) => index < SEATS_SHOWN_MAX || player === me);
  const items = players.map((player) => {
    const { name, status } = taken.get(player) ?? {
      name: "Free seat",
      status: /** @type {const} */ ("left"),
    };
    return { player, name, status, isMine: player === me };
  });
  showList(byId("seats"), items, buildSeat).forEach((row, index) => {
    const player = players[index];
    const leftMs = taken.has(player) ? clockMs?.(player) : undefined;
    if (player === turn && row.ariaCurrent !== "true") scrollListTo(row);
    row.ariaCurrent = String(player === turn);
    const clock = /** @type {Element} */ (row.lastElementChild);
    clock.textContent = leftMs === undefined ? "" : clockText(leftMs);
    clock.classList.toggle("low", leftMs !== undefined && leftMs < CLOCK_LOW_MS);
  });
}

/**
 * A line of the chat. One without a name is the room's own.
 * @typedef {{seq: number, ply: number, text: string, name?: string, player?: number | null}} Message
 */

/**
 * @param {RoomEvent} event
 * @param {Game} game With the event applied.
 * @returns {Message | null}
 */
export function messageOf(event, game) {
  const place = { seq: event.seq, ply: game.board.pieces.length };
  if (event.type === "chat")
    return { ...place, text: event.text, name: event.name, player: event.player };
  const text = describeEvent(event, game);
  return text ? { ...place, text } : null;
}

/** @param {Message} message */
function buildMessage({ name, player, text }) {
  if (name === undefined) return element("li", { className: "aside" }, text);
  const speaker = element("bdi", { className: "speaker" }, name);
  return element("li", {}, player ? pieceIcon(player) : "", speaker, element("bdi", {}, text));
}

/** @param {Message[]} messages */
export function showMessages(messages) {
  const list = byId("messages");
  // Only scrolling up stops it following: the list also shrinks when an offer appears above it.
  list.onscroll = () => {
    const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
    list.toggleAttribute("data-reading-back", !isAtEnd);
  };
  showList(list, messages.slice(-MESSAGES_SHOWN_MAX), buildMessage);
  if (!list.hasAttribute("data-reading-back")) list.scrollTop = list.scrollHeight;
}
