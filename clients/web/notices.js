// What the page says outside any one view: its heading, passing messages and dead ends.
import { byId, fill, showText } from "./dom.js";
import { replayRoute } from "./routes.js";

const TOAST_MS = 4000;
let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  showText(byId("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => showText(byId("toast"), ""), TOAST_MS);
}

/** @param {string} text It stays until it is replaced, or cleared with "". */
export function showBanner(text) {
  showText(byId("banner"), text);
}

export function showHeading(heading = "", subheading = "") {
  byId("heading").textContent = heading;
  byId("subheading").textContent = subheading;
  document.title = heading ? `${heading} · ConnectN` : "ConnectN";
}

/**
 * Replaces the view with the reason why it cannot be shown.
 * @param {string} problem
 * @param {string} detail
 * @param {string} [record] One whose replay is worth offering.
 */
export function showProblem(problem, detail, record) {
  showHeading();
  fill("view", "problem-view");
  byId("problem").textContent = problem;
  byId("detail").textContent = detail;
  if (record) Object.assign(byId("replay"), { hidden: false, href: replayRoute(record) });
}

/** @param {string} link */
export async function copyLink(link) {
  try {
    await navigator.clipboard.writeText(link);
  } catch {
    // Plain HTTP from another machine has no clipboard object, but still has the older command.
    const supply = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", link);
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    if (!isCopied) return toast("Copy the link from the address bar.");
  }
  toast("Link copied.");
}
