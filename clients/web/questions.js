// The dialog that asks for a password, or whether the user is sure.
import { byId, showText } from "./dom.js";
import { serverPassword } from "./storage.js";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} detail
 * @property {string} agree The label of the button that says yes.
 * @property {string} [error]
 * @property {boolean} [wantsPassword]
 * @property {boolean} [isRequired] There is nothing to go back to, so it has no Cancel.
 */

const dialog = byId("question-dialog", HTMLDialogElement);
const password = byId("password", HTMLInputElement);

byId("question-cancel").onclick = () => dialog.close();

/**
 * Resolves to whether the user agreed. If the view is left first, it never resolves.
 * @param {Question} question
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>}
 */
export function ask(question, signal) {
  byId("question").textContent = question.title;
  byId("question-detail").textContent = question.detail;
  byId("question-agree").textContent = question.agree;
  byId("question-cancel").hidden = Boolean(question.isRequired);
  showText(byId("question-error"), question.error ?? "");
  byId("password-field").hidden = password.disabled = !question.wantsPassword;
  password.value = dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (signal.aborted || dialog.open) return;
      const hasAgreed = dialog.returnValue === "yes";
      if (hasAgreed || !question.isRequired) resolve(hasAgreed);
      else dialog.showModal();
    };
  });
}

/**
 * Resolves to the password, or to "" if the user gives up.
 * @param {string} room
 * @param {string} error
 * @param {AbortSignal} signal
 */
export async function askRoomPassword(room, error, signal) {
  const title = "This room is private";
  const detail = `Whoever invited you to ${room} has its password.`;
  const hasAgreed = await ask(
    { title, detail, agree: "Enter", error, wantsPassword: true },
    signal,
  );
  return hasAgreed ? password.value : "";
}

/**
 * Asks for the server's password, and keeps it for this tab.
 * @param {string} error
 * @param {AbortSignal} signal
 */
export async function askServerPassword(error, signal) {
  const title = "This server is private";
  const detail = "Its host can give you the password.";
  await ask(
    { title, detail, agree: "Enter", error, wantsPassword: true, isRequired: true },
    signal,
  );
  serverPassword.set(password.value);
}
