// Tells a person whether their work has reached the server, and if not, why.

import { el, icon, tell } from "./dom.js";

/** @import { Outbox } from "./outbox.js" */

const STATUSES = {
  saved: ["cloud_done", "Saved"],
  saving: ["cloud_sync", "Saving…"],
  offline: ["cloud_off", "Offline"],
};
const SIGNED_OUT = 401;

/**
 * @param {HTMLElement} element
 * @param {Outbox} outbox
 * @param {object} target
 */
export function drawStatus(element, outbox, target) {
  const [status, failure] = [outbox.statusOf(target), outbox.failureOf(target)];
  const [symbol, word] = STATUSES[status];
  // A server that refuses the edits is not offline, so show its reason.
  const text = failure?.status ? `Not saved: ${failure.message}` : word;
  const waiting = failure?.status === 0 && outbox.pending(target).length > 0 && ": edits wait in this browser";
  const signIn = failure?.status === SIGNED_OUT && el("a", { href: "sign-in", target: "_blank" }, "Sign in");
  element.dataset.status = status;
  tell(element, icon(symbol), text, waiting, signIn);
}
