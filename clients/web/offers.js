// Draws, undos and rematches: the buttons that offer them, and the offers that stand.
/** @import { Game } from "./game.js" */
/** @import { Offer } from "./wire.js" */
import { byId, element, showList } from "./dom.js";

/** @type {Record<Offer, string>} */
const WISHES = { draw: "a draw", undo: "an undo", rematch: "a rematch" };
const OFFERS = /** @type {Offer[]} */ (Object.keys(WISHES));

/**
 * @param {Game} game
 * @param {number} me
 * @param {Offer} what
 */
function hasSay(game, me, what) {
  if (game.rules.mode !== "match" || game.isClosed || !me) return false;
  if (what !== "rematch") return game.isInPlay(me);
  return game.phase === "over" && game.seats.size === game.rules.seats;
}

/**
 * @param {Game} game
 * @param {number} me
 * @param {(what: Offer) => void} offer
 */
export function showOffers(game, me, offer) {
  const standing = OFFERS.flatMap((what) => {
    const players = game.offers.filter((made) => made.what === what).map((made) => made.player);
    const isMine = players.includes(me);
    const hidden = !hasSay(game, me, what);
    Object.assign(byId(what), { hidden, disabled: isMine, onclick: () => offer(what) });
    if (players.length === 0) return [];

    const text = isMine
      ? `You asked for ${WISHES[what]}. Waiting for an answer.`
      : `${game.nameOf(players[0])} asks for ${WISHES[what]}.`;
    return [{ what, text, canAccept: !hidden && !isMine }];
  });
  showList(byId("offers"), standing, ({ what, text, canAccept }) => {
    const accept = element(
      "button",
      { className: "primary", onclick: () => offer(what) },
      "Accept",
    );
    return element("p", { className: "request" }, text, canAccept ? accept : "");
  });
}
