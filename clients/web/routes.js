// The page's addresses. They live in the fragment, and never hold a token or a password.

export const LOBBY = "#/";

/** @param {string} room Empty while the server has yet to choose one. */
export const roomRoute = (room) => `#/room/${room}`;

/** @param {string} record */
export const replayRoute = (record) => `#/replay/${record}`;

/** @param {string} route */
export const linkTo = (route) => new URL(route, location.origin + location.pathname).href;

export function currentRoute() {
  const [, view = "", subject = ""] = location.hash.split("/");
  return { view, subject };
}
