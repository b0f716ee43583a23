// A WebSocket to the server that logs in, notices silence, and connects again by itself.
/** @import { Refusal, Reply, RoomEvent } from "./wire.js" */
import { showBanner } from "./notices.js";
import { askServerPassword } from "./questions.js";
import { serverPassword } from "./storage.js";
import { sentence } from "./words.js";

const RETRY_MS_MIN = 250;
const RETRY_MS_MAX = 4000;
const PING_MS = 8000;
// A hidden tab's timers may fire only once a minute, and that must not cost it its seat.
const SERVER_PATIENCE_SECONDS = 90;
const LOST = "Connection lost.";

/**
 * @typedef {object} Listener
 * @property {() => void} ready Requests can be made, for the first time or once more.
 * @property {() => void} [lost]
 * @property {(event: RoomEvent) => void} [event]
 * @property {() => void} [replaced] Another connection has taken this one's seat.
 */

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, (reply: Reply) => void>} */
  #awaited = new Map();
  #lastId = 0;
  #silentBeats = 0;
  #retryMs = RETRY_MS_MIN;
  #retryTimer = 0;
  #listener;
  #signal;

  /**
   * @param {Listener} listener
   * @param {AbortSignal} signal Closes it for good.
   */
  constructor(listener, signal) {
    this.#listener = listener;
    this.#signal = signal;
    const heart = setInterval(() => this.#beat(), PING_MS);
    addEventListener("offline", () => this.restart("You are offline."), { signal });
    addEventListener("online", () => this.#retryTimer && this.#connect(), { signal });
    signal.addEventListener("abort", () => {
      clearInterval(heart);
      clearTimeout(this.#retryTimer);
      showBanner("");
      // Later, so that whoever else hears of the abort can still say goodbye.
      queueMicrotask(() => this.#hangUp());
    });
    this.#connect();
  }

  /**
   * Resolves to the reply. If the connection is lost first, it never resolves: `ready` follows.
   * @param {string} type
   * @param {object} [fields]
   * @returns {Promise<Reply>}
   */
  request(type, fields) {
    return new Promise((resolve) => {
      if (this.#socket?.readyState !== WebSocket.OPEN) return;
      this.#awaited.set(++this.#lastId, resolve);
      this.#socket.send(JSON.stringify({ type, id: this.#lastId, ...fields }));
    });
  }

  /** @param {string} reason Shown until the next connection is ready. */
  restart(reason) {
    if (!this.#socket) return;
    this.#hangUp();
    showBanner(`${reason} Reconnecting…`);
    this.#listener.lost?.();
    // The jitter keeps a restarted server from meeting every page at once.
    this.#retryTimer = setTimeout(() => this.#connect(), this.#retryMs * (0.5 + Math.random()));
    this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS_MAX);
  }

  #connect() {
    clearTimeout(this.#retryTimer);
    this.#retryTimer = this.#silentBeats = 0;
    const url = new URL("ws", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.#socket = new WebSocket(url);
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = () => this.restart(LOST);
  }

  #hangUp() {
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
    this.#awaited.clear();
  }

  #beat() {
    if (this.#silentBeats++) return this.restart(LOST);
    this.request("ping").then(() => (this.#retryMs = RETRY_MS_MIN));
  }

  /** @param {{id?: number} & (Reply | RoomEvent | {type: "welcome", needs_password?: true})} line */
  #receive(line) {
    this.#silentBeats = 0;
    if (line.id) {
      this.#awaited.get(line.id)?.(/** @type {Reply} */ (line));
      this.#awaited.delete(line.id);
    } else if (line.type === "welcome") {
      this.#greet(Boolean(line.needs_password));
    } else if (line.type === "error") {
      this.#takeError(line);
    } else if ("seq" in line) {
      this.#listener.event?.(line);
    }
  }

  /** @param {Refusal} error One that answers no request. */
  #takeError({ code, message }) {
    if (code === "replaced") this.#listener.replaced?.();
    else this.restart(code === "shutting_down" ? "The server has stopped." : sentence(message));
  }

  /** @param {boolean} needsPassword */
  async #greet(needsPassword) {
    const password = needsPassword ? serverPassword.get() : null;
    if (password === "") return this.#logInAgain("");
    const reply = await this.request("hello", { password, timeout: SERVER_PATIENCE_SECONDS });
    if (reply.type !== "error") {
      showBanner("");
      this.#listener.ready();
    } else if (reply.code === "unauthorized" || reply.code === "bad_request") {
      this.#logInAgain(sentence(reply.message));
    } else {
      this.#takeError(reply);
    }
  }

  /** @param {string} error */
  async #logInAgain(error) {
    // The server does not wait long for a password, and a person may.
    this.#hangUp();
    showBanner("");
    await askServerPassword(error, this.#signal);
    this.#connect();
  }
}
