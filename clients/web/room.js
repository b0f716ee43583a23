// The view of a live room, for a player or a spectator.
/** @import { Game } from "./game.js" */
/** @import { Message } from "./panels.js" */
/** @import { Refusal, RoomEvent } from "./wire.js" */
import { byId, fill } from "./dom.js";
import { Membership } from "./membership.js";
import { copyLink, showHeading, showProblem, toast } from "./notices.js";
import { showOffers } from "./offers.js";
import { messageOf, MESSAGES_SHOWN_MAX, showMessages, showSeats, showStatus } from "./panels.js";
import { ask } from "./questions.js";
import { reopenRoomForm } from "./room-form.js";
import { linkTo, LOBBY, replayRoute, roomRoute } from "./routes.js";
import { Stage } from "./stage.js";
import { playerName, tabTicket } from "./storage.js";
import { describeRules, describeState, sentence } from "./words.js";

/** Events that arrive within this time share one update of the page. */
const UPDATE_MS = 16;
const CLOCK_TICK_MS = 200;

/**
 * @param {string} room
 * @param {AbortSignal} signal
 */
export function showRoom(room, signal) {
  const kept = tabTicket.get();
  if (kept?.room === room.toLowerCase()) new RoomView(kept, signal);
  else if (room) new RoomView({ room }, signal);
  else location.replace(LOBBY);
}

class RoomView {
  #membership;
  /** @type {Stage | null} */
  #stage = null;
  /** @type {Message[]} */
  #messages = [];
  #updateTimer = 0;
  #wasInPlay = false;
  #refusal = new AbortController();
  #signal;

  /**
   * @param {import("./storage.js").Ticket} ticket
   * @param {AbortSignal} signal
   */
  constructor(ticket, signal) {
    fill("view", "room-view");
    signal.addEventListener("abort", () => this.#refusal.abort());
    this.#signal = this.#refusal.signal;
    this.#membership = new Membership(
      ticket,
      {
        began: () => this.#begin(),
        applied: (event, game) => this.#noteEvent(event, game),
        changed: () => (this.#updateTimer ||= setTimeout(() => this.#update(), UPDATE_MS)),
        refused: (refusal) => this.#giveUp(refusal),
      },
      this.#signal,
    );
    const ticker = setInterval(() => this.#tick(), CLOCK_TICK_MS);
    this.#signal.addEventListener("abort", () => {
      clearInterval(ticker);
      clearTimeout(this.#updateTimer);
    });
    this.#takeButtons();
    this.#takeForms();
  }

  #takeButtons() {
    const membership = this.#membership;
    const share = () => copyLink(linkTo(roomRoute(membership.ticket.room)));
    byId("share").onclick = byId("copy-invitation").onclick = share;
    byId("link").onfocus = () => byId("link", HTMLInputElement).select();
    byId("add-computer").onclick = () => membership.request("bot");
    byId("reclaim").onclick = () => membership.sit(membership.spareToken);
    byId("resign").onclick = async () => {
      const question = {
        title: "Resign this game?",
        detail: "You can stay to watch.",
        agree: "Resign",
      };
      if (await ask(question, this.#signal)) membership.request("resign");
    };
    byId("leave").onclick = async () => {
      const question = { title: "Leave this game?", detail: "Leaving resigns it.", agree: "Leave" };
      const resigns = membership.isInPlay && membership.game?.rules.mode === "match";
      if (resigns && !(await ask(question, this.#signal))) return;
      membership.leave();
      location.hash = LOBBY;
    };
  }

  #takeForms() {
    const name = byId("name", HTMLInputElement);
    name.value = playerName.get();
    byId("door").onsubmit = (event) => {
      event.preventDefault();
      playerName.set(name.value.trim());
      this.#membership.sit();
    };
    const field = byId("text", HTMLInputElement);
    byId("say").onsubmit = async (event) => {
      event.preventDefault();
      const text = field.value;
      field.value = "";
      if (!(await this.#membership.request("chat", { text }))) field.value ||= text;
    };
  }

  #begin() {
    const { room, record = "", password } = this.#membership.ticket;
    history.replaceState(null, "", roomRoute(room));
    this.#messages = [];
    byId("link", HTMLInputElement).value = linkTo(roomRoute(room));
    byId("command").textContent = `join ${room}${password ? " password=…" : ""}`;
    byId("private-note").hidden = !password;
    byId("replay", HTMLAnchorElement).href = replayRoute(record);
  }

  /**
   * @param {RoomEvent} event
   * @param {Game} game
   */
  #noteEvent(event, game) {
    const message = messageOf(event, game);
    if (message && this.#messages.push(message) > MESSAGES_SHOWN_MAX) this.#messages.shift();
  }

  /** @param {number} col */
  #drop(col) {
    if (this.#membership.player) this.#membership.insert(col);
    else toast("You are watching this game.");
  }

  #update() {
    this.#updateTimer = 0;
    const { game, player, ticket, isLive, isInPlay, canSit, spareToken } = this.#membership;
    if (!game) return;
    const isWaiting = game.phase === "waiting";
    const isMatch = game.rules.mode === "match";
    const state = describeState(game, player);

    showHeading(ticket.room, `${player ? "" : "Watching · "}${describeRules(game.rules)}`);
    if (player && player === game.turn) document.title = `Your turn · ${document.title}`;
    showStatus(isLive ? state : { text: player ? "Getting back to your seat…" : "Joining…" });
    byId("table").classList.toggle("waiting", isWaiting);
    byId("invitation").hidden = !(isWaiting && player && !ticket.bot);
    byId("door").hidden = !canSit;
    byId("reclaim").hidden = !spareToken;
    byId("resign").hidden = !(isInPlay && isMatch);
    byId("replay").hidden = isWaiting || (isInPlay && isMatch);
    showOffers(game, player, (what) => this.#membership.request("offer", { what }));
    showMessages(this.#messages);
    this.#showSeats(game);
    if (isLive || this.#stage) this.#showBoard(game);
  }

  /** @param {Game} game */
  #showBoard(game) {
    const { player, isLive, isInPlay } = this.#membership;
    const isMatch = game.rules.mode === "match";
    /** @type {import("./stage.js").Showing} */
    const showing = {
      board: game.board,
      ply: game.board.pieces.length,
      mover: isLive && isInPlay && (!isMatch || game.turn === player) ? player : 0,
      follow: isMatch ? "nearby" : "never",
      nameOf: (mover) => game.nameOf(mover),
    };
    this.#stage ??= new Stage(game.rules, showing, (col) => this.#drop(col), this.#signal);
    this.#stage.show(showing);
    if (isInPlay && !this.#wasInPlay && document.activeElement !== byId("text"))
      this.#stage.focus();
    this.#wasInPlay = isInPlay;
  }

  #tick() {
    const { game, isLive } = this.#membership;
    if (isLive && game?.turn && game.rules.clock) this.#showSeats(game);
  }

  /** @param {Game} game */
  #showSeats(game) {
    showSeats(game.seats, {
      seats: game.rules.seats,
      me: this.#membership.player,
      turn: game.turn,
      clockMs: (player) => game.clockMs(player),
    });
  }

  /** @param {Refusal} refusal */
  #giveUp({ code, message }) {
    const { room, origin, record } = this.#membership.ticket;
    this.#refusal.abort();
    if (origin === "form" && !record) {
      reopenRoomForm(sentence(message));
    } else if (code !== "no_such_room") {
      showProblem("You cannot enter this room", sentence(message));
    } else if (record) {
      showProblem("This room has closed", `Everyone has left ${room}.`, record);
    } else {
      showProblem("There is no such room", `Either ${room} has closed, or the link is not whole.`);
    }
  }
}
