// This tab's place in one room, kept through reloads, lost connections and restarts.
/** @import { Ticket } from "./storage.js" */
/** @import { Joined, Refusal, RoomEvent } from "./wire.js" */
import { Connection } from "./connection.js";
import { Game, hasFreeSeat } from "./game.js";
import { toast } from "./notices.js";
import { askRoomPassword } from "./questions.js";
import { keepSpareToken, playerName, spareTokens, tabTicket } from "./storage.js";
import { sentence } from "./words.js";

const PASSING_REFUSALS = ["unavailable", "rate_limited", "shutting_down"];

/**
 * @typedef {object} Listener
 * @property {() => void} began The room is about to be told from the start of its game.
 * @property {(event: RoomEvent, game: Game) => void} applied
 * @property {() => void} changed
 * @property {(refusal: Refusal) => void} refused There is no way into the room.
 */

export class Membership {
  /** @type {Game | null} */
  game = null;
  /** 0 for a spectator. */
  player = 0;
  /** Whether `game` is up to date, and requests can be made. */
  isLive = false;
  /** @type {{col: number, after: number} | null} A move whose answer has not come. */
  #unanswered = null;
  #connection;
  #listener;
  #signal;

  /**
   * @param {Ticket} ticket
   * @param {Listener} listener
   * @param {AbortSignal} signal
   */
  constructor(ticket, listener, signal) {
    this.ticket = ticket;
    this.#listener = listener;
    this.#signal = signal;
    this.#connection = new Connection(
      {
        ready: () => this.#join(),
        lost: () => this.#setLive(false),
        event: (event) => this.#apply(event),
        replaced: () => this.#yieldSeat(),
      },
      signal,
    );
    // Going elsewhere in mid-game does not resign: the server holds the seat for a while.
    signal.addEventListener("abort", () => this.isInPlay || this.leave());
  }

  get isInPlay() {
    return this.game?.isInPlay(this.player) ?? false;
  }

  get canSit() {
    const { game } = this;
    if (!game || game.isClosed || this.player) return false;
    return hasFreeSeat(game.rules, game.phase, game.seats.size);
  }

  /** The token of a seat here that a closed tab of this browser has left empty. */
  get spareToken() {
    if (this.player) return undefined;
    return spareTokens.get().find(({ record, player }) => {
      return record === this.ticket.record && this.game?.seats.get(player)?.status === "away";
    })?.token;
  }

  /**
   * Makes a request of the room, and shows any refusal. Resolves to whether it was granted.
   * @param {string} type
   * @param {object} [fields]
   */
  async request(type, fields) {
    if (!this.isLive) {
      toast("Not connected just now. Try again in a moment.");
      return false;
    }
    const reply = await this.#connection.request(type, fields);
    if (reply.type === "error") toast(sentence(reply.message));
    return reply.type !== "error";
  }

  /** @param {number} col */
  async insert(col) {
    if (this.game?.rules.mode !== "match" || !this.isLive)
      return void this.request("insert", { col });
    if (this.#unanswered) return;
    this.#unanswered = { col, after: this.game.seq };
    await this.request("insert", this.#unanswered);
    this.#unanswered = null;
  }

  /** @param {string} [token] Takes back that seat, and not a free one. */
  sit(token) {
    if (!this.isLive) return;
    this.#amendTicket({ token, wantsSeat: !token, rules: this.game?.rules, origin: undefined });
    this.#setLive(false);
    this.#connection.request("leave").then(() => this.#join());
  }

  leave() {
    if (this.isLive) this.#connection.request("leave");
    this.isLive = false;
    // The next view's ticket may be there already. The password stays, for coming back to watch.
    if (JSON.stringify(tabTicket.get()) !== JSON.stringify(this.ticket)) return;
    this.#amendTicket({ token: undefined, wantsSeat: false });
  }

  /** @param {Partial<Ticket>} changes */
  #amendTicket(changes) {
    this.ticket = { ...this.ticket, ...changes };
    tabTicket.set(this.ticket);
  }

  /** @param {boolean} isLive */
  #setLive(isLive) {
    this.isLive = isLive;
    this.#listener.changed();
  }

  #joinFields() {
    const { room, origin, wantsSeat, rules, password, token } = this.ticket;
    const name = playerName.get() || null;
    const since = this.game?.seq;
    if (token) return { room, token, since };
    if (wantsSeat) return { room: origin === "quick" ? null : room, name, rules, password };
    return { room, name, password, since, spectate: true };
  }

  async #join() {
    if (this.game?.isClosed) return;
    const fields = this.#joinFields();
    const reply = await this.#connection.request("join", fields);
    if (reply.type === "joined") this.#enter(reply, fields.since !== undefined);
    else if (reply.type === "error") this.#tryAnotherWay(reply);
  }

  /**
   * @param {Joined} joined
   * @param {boolean} isResuming
   */
  #enter({ room, record, rules, player = 0, token }, isResuming) {
    if (isResuming && record !== this.ticket.record) {
      return this.#listener.refused({ type: "error", code: "no_such_room", message: "" });
    }

    this.player = player;
    this.#amendTicket({ room, record, token });
    if (token) keepSpareToken({ record, player, token });
    if (!isResuming) {
      this.game = new Game(rules);
      this.#listener.began();
    }
    // If it landed before the connection was lost, `after` makes the server refuse it as stale.
    if (this.#unanswered && token) this.#connection.request("insert", this.#unanswered);
    this.#unanswered = null;
  }

  /** @param {Refusal} refusal */
  async #tryAnotherWay(refusal) {
    const { code, message } = refusal;
    const { room, origin, password, token, record } = this.ticket;
    if (PASSING_REFUSALS.includes(code)) return this.#connection.restart(sentence(message));

    if (token) {
      this.#amendTicket({ token: undefined });
    } else if (origin === "form" && !record) {
      return this.#listener.refused(refusal);
    } else if (code === "room_full") {
      toast("Every seat is taken, so you are watching.");
      this.game = null;
      this.#amendTicket({ wantsSeat: false });
    } else if (code === "bad_password") {
      const given = await askRoomPassword(room, password ? sentence(message) : "", this.#signal);
      if (!given) return this.#listener.refused(refusal);
      this.#amendTicket({ password: given });
    } else {
      return this.#listener.refused(refusal);
    }
    this.#join();
  }

  #yieldSeat() {
    toast("Your seat has moved to another tab, so you are watching.");
    this.#amendTicket({ token: undefined, wantsSeat: false });
    this.#setLive(false);
    this.#join();
  }

  /** @param {RoomEvent} event */
  #apply(event) {
    const { game } = this;
    if (!game) return;
    game.apply(event);
    if (event.type === "synced") {
      this.isLive = true;
      const level = this.ticket.bot;
      if (level && this.player && game.phase === "waiting") this.request("bot", { level });
    }
    // A lost seat is asked for again only before play: later, that would start another game.
    if (this.isLive && this.ticket.token && this.ticket.wantsSeat && game.phase !== "waiting") {
      this.#amendTicket({ wantsSeat: false, bot: undefined });
    }
    this.#listener.applied(event, game);
    if (this.isLive) this.#listener.changed();
  }
}
