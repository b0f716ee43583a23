// A room as its events tell it.
/** @import { Offer, Phase, RoomEvent, Rules, Seat } from "./wire.js" */
import { Board } from "./board.js";

/** @typedef {{winner: number, name: string, reason: string}} Ending A draw's winner is 0. */

export class Game {
  seq = 0;
  board = new Board();
  /** @type {Map<number, Seat>} */
  seats = new Map();
  /** Whose turn it is, or 0. */
  turn = 0;
  /** @type {{player: number, what: Offer}[]} Those that stand, oldest first. */
  offers = [];
  /** @type {Ending | null} */
  ending = null;
  isClosed = false;
  /** @type {number[]} */
  #clocks = [];
  #clocksReadAt = 0;

  /** @param {Rules} rules */
  constructor(rules) {
    this.rules = rules;
    /** @type {Phase} */
    this.phase = rules.mode === "open" ? "playing" : "waiting";
  }

  /** @param {RoomEvent} event */
  apply(event) {
    this.seq = event.seq;
    switch (event.type) {
      case "player":
        this.#changeSeat(event);
        break;
      case "start":
        this.board = new Board();
        this.ending = null;
        this.offers = [];
        this.#setTable("playing", event.players);
        break;
      case "synced":
        this.#setTable(event.phase, event.players);
        break;
      case "move":
        this.board.add(event);
        this.offers = [];
        break;
      case "undo":
        this.board.rewind(event.ply);
        this.offers = [];
        break;
      case "offer":
        this.offers.push({ player: event.player, what: event.what });
        break;
      case "end":
        this.#end(event.winner ?? 0, event.reason);
        break;
      case "closed":
        this.isClosed = true;
        this.#passTurn(0);
        break;
    }
    if (event.next) this.#passTurn(event.next, event.clocks);
  }

  /** @param {number} player */
  nameOf(player) {
    return this.seats.get(player)?.name ?? `Player ${player}`;
  }

  /** @param {number} player */
  isInPlay(player) {
    const seat = this.seats.get(player);
    return (
      this.phase === "playing" && !this.isClosed && seat !== undefined && seat.status !== "out"
    );
  }

  /**
   * The player's time left, or undefined without a clock.
   * @param {number} player
   */
  clockMs(player) {
    const clockMs = this.#clocks.at(player - 1);
    if (clockMs === undefined || player !== this.turn) return clockMs;
    return Math.max(clockMs - (performance.now() - this.#clocksReadAt), 0);
  }

  /**
   * @param {number} turn
   * @param {number[]} [clocks] Without them, the clocks stop where they are.
   */
  #passTurn(turn, clocks) {
    this.#clocks = clocks ?? this.#clocks.map((_, index) => this.clockMs(index + 1) ?? 0);
    this.#clocksReadAt = performance.now();
    this.turn = turn;
  }

  /**
   * @param {Phase} phase
   * @param {Seat[]} seats
   */
  #setTable(phase, seats) {
    this.phase = phase;
    this.seats = new Map(seats.map((seat) => [seat.player, seat]));
  }

  /** @param {Seat} seat */
  #changeSeat({ player, name, status }) {
    if (status === "left") this.seats.delete(player);
    else if (this.seats.get(player)?.status !== "out")
      this.seats.set(player, { player, name, status });
    if (status !== "left" && status !== "out") return;

    // An undo is of its first offerer's move, so it goes when they do.
    const voidsUndo = this.offers.find(({ what }) => what === "undo")?.player === player;
    this.offers = this.offers.filter(
      (offer) => offer.player !== player && !(voidsUndo && offer.what === "undo"),
    );
  }

  /**
   * @param {number} winner
   * @param {string} reason
   */
  #end(winner, reason) {
    this.phase = "over";
    this.ending = { winner, name: this.nameOf(winner), reason };
    this.offers = [];
    this.#passTurn(0);
  }
}

/**
 * Whether a room seems worth asking for a seat.
 * @param {Rules} rules
 * @param {Phase} phase
 * @param {number} taken
 */
export function hasFreeSeat(rules, phase, taken) {
  return rules.seats ? phase !== "playing" && taken < rules.seats : phase === "playing";
}
