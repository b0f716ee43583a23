// The dialog that makes a room.
/** @import { Ticket } from "./storage.js" */
/** @import { Rules } from "./wire.js" */
import { byId, showText } from "./dom.js";
import { LOBBY, roomRoute } from "./routes.js";
import { tabTicket } from "./storage.js";

const MOODS = [
  "amber",
  "bold",
  "calm",
  "eager",
  "jolly",
  "keen",
  "lucky",
  "merry",
  "quiet",
  "swift",
];
const ANIMALS = ["crane", "fox", "hare", "heron", "lynx", "mole", "newt", "otter", "owl", "wren"];

const dialog = byId("room-dialog", HTMLDialogElement);
const form = byId("room-form", HTMLFormElement);

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** @param {number} limit */
const randomBelow = (limit) => Math.floor(Math.random() * limit);

export function inventRoomName() {
  const [mood, animal] = [MOODS, ANIMALS].map((words) => words[randomBelow(words.length)]);
  return `${mood}-${animal}-${1000 + randomBelow(9000)}`;
}

/** @param {Ticket} ticket Goes to its room, and asks for a seat. */
export function goPlay(ticket) {
  tabTicket.set({ ...ticket, wantsSeat: true });
  location.hash = roomRoute(ticket.room);
}

/** @param {Partial<Rules>} board */
export function openRoomForm({ rows, cols }) {
  field("room").value = inventRoomName();
  field("rows").value = String(rows ?? "");
  field("cols").value = String(cols ?? "");
  showText(byId("room-error"), "");
  dialog.showModal();
}

/** @param {string} error Why the server refused what the form holds. */
export function reopenRoomForm(error) {
  showText(byId("room-error"), error);
  addEventListener("hashchange", () => dialog.showModal(), { once: true });
  location.replace(LOBBY);
}

/** @returns {Partial<Rules>} */
function readRules() {
  const number = (/** @type {string} */ name) => field(name).valueAsNumber || undefined;
  const diagonals = field("diagonals").checked;
  const board = { n: number("n"), rows: number("rows"), cols: number("cols"), diagonals };
  if (field("open").checked) return { ...board, mode: "open" };
  const clock = field("clock").value;
  return { ...board, seats: number("seats"), clock: clock ? JSON.parse(clock) : undefined };
}

field("open").onchange = () => {
  field("seats").disabled = field("clock").disabled = field("open").checked;
};
byId("room-cancel").onclick = () => dialog.close();
form.onsubmit = () => {
  const room = field("room").value.toLowerCase();
  goPlay({
    room,
    origin: "form",
    rules: readRules(),
    password: field("password").value || undefined,
  });
};
