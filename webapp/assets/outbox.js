// The queue of pending edits: an annotator's, or a judge's verdicts. They stay in localStorage until the server
// confirms them, so a reload, a closed tab, an expired sign-in or a dead server loses none. Sending a batch twice is
// harmless, since an edit sets a value.

import { CallFailed, call, GONE } from "./server.js";

const FIRST_TIMEOUT_MS = 1500;
const LONGEST_TIMEOUT_MS = 12000;
/** The delay that lets the browser paint an edit first, since a server on the same machine competes for the CPU. */
const PAINT_MS = 25;
const RETRY_MS = 1500;
const LARGEST_BATCH = 500;
const REFUSED = [400, 403, 413, 422];

/**
 * @typedef {object} Channel
 * @property {string} name Its part of the localStorage keys.
 * @property {string} route Takes a target's fields, `client` and `edits`.
 * @property {string[]} fields The fields that identify a target: the piece of work that an edit belongs to.
 */

/** @type {Channel} */
export const EDITS = { name: "edits", route: "editor/save", fields: ["essay", "role"] };
/** @type {Channel} */
export const VERDICTS = { name: "verdicts", route: "judging/save", fields: ["project", "round", "essay"] };

const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Sends one person's edits, for any essay. Fires "answer" with what the server said, and "change" for the status. */
export class Outbox extends EventTarget {
  #client = randomId();
  #seq = 0;
  /** Actions, oldest first. One action is all the edits of one key press or click, which are saved whole or not at all. */
  #actions = [];
  #sending = false;
  #timeout = FIRST_TIMEOUT_MS;
  #retry = null;
  /** The error if the last attempt did not get through to the server, or null. */
  #failure = null;
  /** By target, why the server refuses its edits, say of a reassigned essay. Other targets' edits are still sent. */
  #refusals = new Map();

  /**
   * @param {Channel} channel
   * @param {string | null} owner The database and the person. With null nothing is kept in the browser, as in the demo.
   */
  constructor(channel, owner) {
    super();
    this.channel = channel;
    this.prefix = owner && `segformer:${channel.name}:${owner}:`;
    this.adoptLeftovers();
    addEventListener("online", () => this.#send());
    addEventListener("beforeunload", (event) => this.#sendable().length && event.preventDefault());
  }

  sameTarget(one, other) {
    return this.channel.fields.every((field) => one[field] === other[field]);
  }

  failureOf(target) {
    return this.#failure ?? this.#refusals.get(this.#nameOf(target)) ?? null;
  }

  statusOf(target) {
    if (this.failureOf(target)) return "offline";
    return this.#sendable().length ? "saving" : "saved";
  }

  /** The edits of one target that the server has not confirmed. */
  pending(target) {
    return this.#actions.filter((action) => this.sameTarget(action, target)).flatMap((action) => action.edits);
  }

  add(target, edits) {
    const numbered = edits.map((edit) => ({ ...edit, seq: ++this.#seq }));
    const id = `${this.#client}:${this.#seq}`;
    const action = { id, ...this.#targetOf(target), client: this.#client, at: Date.now(), edits: numbered };
    this.#actions.push(action);
    // One storage key for each action, so that two tabs never read, change and write back the same key.
    this.#stored(() => localStorage.setItem(this.prefix + id, JSON.stringify(action)));
    setTimeout(() => this.#send(target), PAINT_MS);
    this.dispatchEvent(new Event("change"));
  }

  /** Takes over the pending edits that other tabs, open or closed, have left in localStorage. */
  adoptLeftovers() {
    const known = new Set(this.#actions.map((action) => this.prefix + action.id));
    const leftovers = [];
    for (const name of this.#stored(() => Object.keys(localStorage)) ?? []) {
      if (!name.startsWith(this.prefix) || known.has(name)) continue;
      const action = this.#stored(() => JSON.parse(localStorage.getItem(name)));
      if (action?.edits?.length) leftovers.push(action);
    }
    leftovers.sort((one, other) => one.at - other.at || one.edits[0].seq - other.edits[0].seq);
    this.#actions.unshift(...leftovers);
    this.#send();
  }

  /** Polls a target with an empty batch. The response shows other tabs' edits, and that the server is up. */
  refresh(target) {
    this.#send(target);
  }

  /** Resolves to true when none of this target's edits is pending, or to false when an attempt fails first. */
  async drained(target) {
    if (this.pending(target).length) this.#send(target);
    while (this.pending(target).length) {
      await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
      if (this.failureOf(target)) return false;
    }
    return true;
  }

  #targetOf(holder) {
    return Object.fromEntries(this.channel.fields.map((field) => [field, holder[field]]));
  }

  #nameOf(holder) {
    return JSON.stringify(this.#targetOf(holder));
  }

  /** The pending actions that are worth sending. Refused edits are retried only while their essay is open. */
  #sendable(open) {
    return this.#actions.filter(
      (action) => !this.#refusals.has(this.#nameOf(action)) || (open && this.sameTarget(action, open)),
    );
  }

  async #send(open = null) {
    const waiting = this.#sendable(open);
    if (this.#sending || !(waiting[0] ?? open)) return;
    const client = waiting[0]?.client ?? this.#client;
    const target = this.#targetOf(waiting[0] ?? open);
    // Send only consecutive actions from the front of the queue, so that edits reach the server in order.
    const end = waiting.findIndex((action) => action.client !== client || !this.sameTarget(action, target));
    const batch = waiting.slice(0, Math.min(end < 0 ? Infinity : end, LARGEST_BATCH));
    const edits = batch.flatMap((action) => action.edits);
    clearTimeout(this.#retry);
    this.#sending = true;
    const answer = await call(this.channel.route, { ...target, client, edits }, { timeout: this.#timeout }).catch(
      (error) => (error.status === GONE ? { gone: error.message } : error),
    );
    this.#sending = false;
    // The server may just be slow, as while it loads the model, so retry with a longer timeout before giving up.
    if (answer.timedOut && this.#timeout < LONGEST_TIMEOUT_MS) {
      this.#timeout *= 2;
      return this.#send(open);
    }
    const failed = answer instanceof CallFailed;
    this.#failure = failed && !REFUSED.includes(answer.status) ? answer : null;
    if (!failed) {
      this.#timeout = FIRST_TIMEOUT_MS;
      this.#forget(batch);
      this.#refusals.delete(this.#nameOf(target));
      this.dispatchEvent(new CustomEvent("answer", { detail: { ...target, ...answer } }));
    } else if (!this.#failure) this.#refusals.set(this.#nameOf(target), answer);
    if (this.#failure) this.#retry = setTimeout(() => this.#send(), RETRY_MS);
    else this.#send();
    this.dispatchEvent(new Event("change"));
  }

  #forget(batch) {
    const done = new Set(batch);
    this.#actions = this.#actions.filter((action) => !done.has(action));
    for (const { id } of batch) this.#stored(() => localStorage.removeItem(this.prefix + id));
  }

  /**
   * Runs `use` on localStorage, which can be full or disabled. Edits then wait in memory, and closing the tab warns.
   */
  #stored(use) {
    try {
      return this.prefix ? use() : null;
    } catch {
      return null;
    }
  }
}
