// What the browser remembers. A ticket belongs to one tab, so that two tabs can play each other.
/** @import { Rules } from "./wire.js" */

/**
 * How this tab gets into a room, and back into it.
 * @typedef {object} Ticket
 * @property {string} room
 * @property {"form" | "quick"} [origin]
 * @property {boolean} [wantsSeat]
 * @property {Partial<Rules>} [rules]
 * @property {string} [password]
 * @property {string} [bot] The level of the computer to seat.
 * @property {string} [token]
 * @property {string} [record]
 */

/**
 * One stored value. Where the browser forbids storage, it lasts until the page is closed.
 * @template T
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string} name
 * @param {T} value What it is until it has been set.
 */
function stored(area, name, value) {
  const key = `connectn.${name}`;
  return {
    /** @returns {T} */
    get() {
      try {
        return JSON.parse(window[area].getItem(key) ?? "");
      } catch {
        return value;
      }
    },
    /** @param {T} changed */
    set(changed) {
      try {
        window[area].setItem(key, JSON.stringify(changed));
      } catch {
        value = changed;
      }
    },
  };
}

export const playerName = stored("localStorage", "name", "");
export const serverPassword = stored("sessionStorage", "password", "");
export const tabTicket = stored("sessionStorage", "ticket", /** @type {Ticket | null} */ (null));

/** @typedef {{record: string, player: number, token: string}} SpareToken */

const SPARE_TOKENS_MAX = 20;

/** The latest tokens of every tab, with which a seat can be taken back after its tab is closed. */
export const spareTokens = stored("localStorage", "tokens", /** @type {SpareToken[]} */ ([]));

/** @param {SpareToken} spare */
export function keepSpareToken(spare) {
  const others = spareTokens
    .get()
    .filter(({ record, player }) => record !== spare.record || player !== spare.player);
  spareTokens.set([spare, ...others].slice(0, SPARE_TOKENS_MAX));
}
