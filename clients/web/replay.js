// The view of a record, with a slider through each of its games.
/** @import { GameRecord } from "./record.js" */
import { byId, fill } from "./dom.js";
import { copyLink, showHeading, showProblem } from "./notices.js";
import { showMessages, showSeats, showStatus } from "./panels.js";
import { loadRecord } from "./record.js";
import { linkTo, replayRoute } from "./routes.js";
import { Stage } from "./stage.js";
import { count, describeEnding, describeRules, sentence } from "./words.js";

const STEP_MS = 650;
/** A longer game plays several moves a step. */
const STEPS_MAX = 200;

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function showReplay(id, signal) {
  fill("view", "replay-view");
  byId("share").onclick = () => copyLink(linkTo(replayRoute(id)));
  try {
    const record = await loadRecord(id, signal);
    if (record) new ReplayView(record, signal);
    else showProblem("There is no such record", "Check that the link is whole.");
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (!signal.aborted)
      showProblem("The record did not load", `${sentence(message)} Reload to try again.`);
  }
}

class ReplayView {
  #slider = byId("slider", HTMLInputElement);
  #games = byId("games", HTMLSelectElement);
  #record;
  /** @type {Stage | null} */
  #stage = null;
  #playTimer = 0;
  #signal;

  /**
   * @param {GameRecord} record
   * @param {AbortSignal} signal
   */
  constructor(record, signal) {
    this.#record = record;
    this.#signal = signal;
    signal.addEventListener("abort", () => clearInterval(this.#playTimer));
    showHeading(record.room, `Replay · ${describeRules(record.rules)}`);

    record.rounds.forEach((_, index) => this.#games.add(new Option(`Game ${index + 1}`)));
    this.#games.selectedIndex = record.rounds.length - 1;
    this.#games.hidden = record.rounds.length === 1;
    this.#games.onchange = () => this.#stopAt(Infinity);
    this.#slider.oninput = () => this.#stopAt(this.#ply);
    byId("back").onclick = () => this.#stopAt(this.#ply - 1);
    byId("forward").onclick = () => this.#stopAt(this.#ply + 1);
    byId("play").onclick = () => (this.#playTimer ? this.#stopAt(this.#ply) : this.#play());
    this.#stopAt(Infinity);
  }

  get #round() {
    return this.#record.rounds[this.#games.selectedIndex];
  }

  get #ply() {
    return this.#slider.valueAsNumber;
  }

  #play() {
    const total = this.#round.board.pieces.length;
    const stride = Math.ceil(total / STEPS_MAX);
    if (this.#ply === total) this.#show(0);
    byId("play").textContent = "Pause";
    this.#playTimer = setInterval(() => {
      if (this.#ply + stride < total) this.#show(this.#ply + stride);
      else this.#stopAt(total);
    }, STEP_MS);
  }

  /** @param {number} ply */
  #stopAt(ply) {
    clearInterval(this.#playTimer);
    this.#playTimer = 0;
    byId("play").textContent = "Play";
    this.#show(ply);
  }

  /** @param {number} wanted */
  #show(wanted) {
    const { board, seats, ending, messages } = this.#round;
    const total = board.pieces.length;
    const ply = Math.max(Math.min(wanted, total), 0);
    const last = board.pieces[ply - 1];
    const nameOf = (/** @type {number} */ player) => seats.get(player)?.name ?? `Player ${player}`;

    Object.assign(this.#slider, { max: total, value: ply });
    byId("position").textContent = `${count(ply)} / ${count(total)}`;
    if (ending && ply === total)
      showStatus({ text: describeEnding(ending), player: ending.winner });
    else if (last)
      showStatus({ text: `${nameOf(last.player)} played column ${last.col}`, player: last.player });
    else showStatus({ text: "Before the first move" });
    showSeats(seats, { seats: this.#record.rules.seats, turn: last?.player ?? 0 });
    showMessages(messages.filter((message) => message.ply <= ply || ply === total));

    /** @type {import("./stage.js").Showing} */
    const showing = { board, ply, mover: 0, follow: "always", nameOf };
    this.#stage ??= new Stage(this.#record.rules, showing, () => {}, this.#signal);
    this.#stage.show(showing);
  }
}
