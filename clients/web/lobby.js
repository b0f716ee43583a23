// The first view: the ways to start a game, and the public rooms.
/** @import { Listing } from "./wire.js" */
import { Connection } from "./connection.js";
import { byId, element, fill, showList } from "./dom.js";
import { hasFreeSeat } from "./game.js";
import { showPoster } from "./poster.js";
import { goPlay, inventRoomName, openRoomForm } from "./room-form.js";
import { roomRoute } from "./routes.js";
import { playerName, tabTicket } from "./storage.js";
import { describeRules } from "./words.js";

const REFRESH_MS = 2000;
const ROOMS_A_PAGE = 30;
const NAMES_SHOWN_MAX = 4;
const PHASES = { waiting: "Waiting", playing: "Playing", over: "Finished" };

/** @param {AbortSignal} signal */
export function showLobby(signal) {
  fill("view", "lobby-view");
  showPoster(byId("poster", HTMLCanvasElement), signal);
  offerWaysToPlay();
  listRooms(signal);
}

/** @param {string} group */
function chosen(group) {
  return /** @type {HTMLInputElement} */ (document.querySelector(`[name=${group}]:checked`)).value;
}

function offerWaysToPlay() {
  const name = byId("name", HTMLInputElement);
  name.value = playerName.get();
  name.oninput = () => playerName.set(name.value.trim());

  const board = () => (chosen("board") === "classic" ? { rows: 6, cols: 7 } : {});
  byId("quick").onclick = () => goPlay({ room: "", origin: "quick", rules: board() });
  byId("computer").onclick = () =>
    goPlay({ room: inventRoomName(), rules: board(), bot: chosen("level") });
  byId("make").onclick = () => openRoomForm(board());

  const held = tabTicket.get();
  byId("held").hidden = !held?.token;
  byId("return", HTMLAnchorElement).href = roomRoute(held?.room ?? "");
}

/** @param {AbortSignal} signal */
function listRooms(signal) {
  /** @type {string[]} The last room of each page before this one. */
  const pageEnds = [];
  const connection = new Connection({ ready: refresh }, signal);
  const timer = setInterval(() => document.hidden || refresh(), REFRESH_MS);
  signal.addEventListener("abort", () => clearInterval(timer));

  async function refresh() {
    const reply = await connection.request("rooms", {
      after: pageEnds.at(-1),
      limit: ROOMS_A_PAGE,
    });
    if (reply.type !== "rooms") return;
    const { rooms, more } = reply;
    if (rooms.length === 0 && pageEnds.pop()) return refresh();

    const waitingFirst = ["waiting", "playing", "over"].flatMap((phase) => {
      return rooms.filter((listing) => listing.phase === phase);
    });
    showList(byId("rooms"), waitingFirst, buildRoom);
    byId("no-rooms").hidden = rooms.length > 0;
    byId("earlier-rooms").hidden = pageEnds.length === 0;
    byId("earlier-rooms").onclick = () => pageEnds.pop() && refresh();
    byId("later-rooms").hidden = !more;
    byId("later-rooms").onclick = () => pageEnds.push(rooms[rooms.length - 1].room) && refresh();
  }
}

/** @param {Listing} listing */
function buildRoom({ room, rules, phase, players }) {
  const names = players.slice(0, NAMES_SHOWN_MAX).map(({ name }) => name);
  if (players.length > names.length) names.push(`${players.length - names.length} more`);
  const about = element(
    "div",
    { className: "about" },
    element("div", {}, element("strong", {}, room), element("bdi", {}, names.join(", "))),
    element("span", {}, describeRules(rules)),
  );
  const isMine = tabTicket.get()?.token && tabTicket.get()?.room === room;
  const enter = isMine ? "Return" : "Watch";
  const join = {
    className: "primary",
    ariaLabel: `Join ${room}`,
    onclick: () => goPlay({ room, rules }),
  };
  return element(
    "li",
    {},
    about,
    element("span", { className: `phase ${phase}` }, PHASES[phase]),
    !isMine && hasFreeSeat(rules, phase, players.length) ? element("button", join, "Join") : "",
    element(
      "a",
      { className: "button", href: roomRoute(room), ariaLabel: `${enter} ${room}` },
      enter,
    ),
  );
}
