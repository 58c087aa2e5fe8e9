// Edits on their way to the server. They wait in localStorage until the server says that it holds them, so a reload,
// a closed tab or a dead server loses none. Sending one twice is harmless: the server knows each by (client, seq).

import { call } from "../server.js";

const FIRST_PATIENCE_MS = 1500;
const LONGEST_PATIENCE_MS = 24000;
const RETRY_MS = 1500;
const LARGEST_BATCH = 500;
const GONE = 404;

const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Sends one person's edits, for any essay. Fires "answer" with what the server said, and "change" for the status. */
export class Outbox extends EventTarget {
  #client = randomId();
  #seq = 0;
  /** Actions, oldest first. One action is all the edits of one key press or click, which are saved whole or not at all. */
  #actions = [];
  #sending = false;
  #patience = FIRST_PATIENCE_MS;
  #retry = null;
  /** Why the last attempt failed, or null. */
  failure = null;

  /** `owner` names the database and the person. With null nothing is kept in the browser, as for a demo's visitor. */
  constructor(owner) {
    super();
    this.prefix = owner && `segformer:edits:${owner}:`;
    this.adoptLeftovers();
    addEventListener("online", () => this.#send());
    addEventListener("beforeunload", (event) => this.#actions.length && event.preventDefault());
  }

  get status() {
    if (this.failure) return "offline";
    return this.#actions.length ? "saving" : "saved";
  }

  /** The edits of one annotation that the server has not confirmed. */
  pending(target) {
    return this.#actions.filter((action) => sameTarget(action, target)).flatMap((action) => action.edits);
  }

  add({ essay, role }, edits) {
    const numbered = edits.map((edit) => ({ ...edit, seq: ++this.#seq }));
    const id = `${this.#client}:${this.#seq}`;
    const action = { id, essay, role, client: this.#client, at: Date.now(), edits: numbered };
    this.#actions.push(action);
    // One key an action: tabs then never read, change and write back the same key.
    this.#stored(() => localStorage.setItem(this.prefix + id, JSON.stringify(action)));
    this.#send();
    this.dispatchEvent(new Event("change"));
  }

  /** Takes on what other tabs, open or closed, have not had confirmed. */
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

  /** Asks for an annotation's state with an empty batch, which shows other tabs' edits and whether the server is up. */
  refresh(target) {
    if (!this.#actions.length) this.#send(target);
  }

  /** Resolves to true when nothing is pending, or to false when an attempt fails first. */
  async drained() {
    this.#send();
    while (this.#actions.length) {
      await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
      if (this.failure) return false;
    }
    return true;
  }

  async #send(idleTarget = null) {
    const first = this.#actions[0];
    if (this.#sending || !(first ?? idleTarget)) return;
    const { essay, role, client = this.#client } = first ?? idleTarget;
    // Only a run from the front, so that edits reach the server in the order in which they were made.
    const end = this.#actions.findIndex((action) => action.client !== client || !sameTarget(action, { essay, role }));
    const batch = this.#actions.slice(0, Math.min(end < 0 ? Infinity : end, LARGEST_BATCH));
    clearTimeout(this.#retry);
    this.#sending = true;
    let answer;
    try {
      const edits = batch.flatMap((action) => action.edits);
      answer = await call("editor/save", { essay, role, client, edits }, { timeout: this.#patience });
    } catch (error) {
      if (error.status === GONE) answer = { gone: error.message };
      else this.failure = error;
    }
    this.#sending = false;
    if (answer) {
      this.#forget(batch);
      this.failure = null;
      this.#patience = FIRST_PATIENCE_MS;
      this.dispatchEvent(new CustomEvent("answer", { detail: { essay, role, ...answer } }));
      this.#send();
    } else {
      // A server that is only slow must get the time to answer in the end.
      this.#patience = Math.min(this.#patience * 2, LONGEST_PATIENCE_MS);
      if (this.failure.status) this.#letOthersPass({ essay, role });
      this.#retry = setTimeout(() => this.#send(), RETRY_MS);
    }
    this.dispatchEvent(new Event("change"));
  }

  /** Edits that the server refuses for now, say of an essay given to someone else, must not hold up other essays. */
  #letOthersPass(target) {
    this.#actions.sort((one, other) => sameTarget(one, target) - sameTarget(other, target));
  }

  #forget(batch) {
    const done = new Set(batch);
    this.#actions = this.#actions.filter((action) => !done.has(action));
    for (const { id } of batch) this.#stored(() => localStorage.removeItem(this.prefix + id));
  }

  /** Storage can be full or switched off. Edits then wait in memory alone, and closing the tab still warns. */
  #stored(use) {
    try {
      return this.prefix ? use() : null;
    } catch {
      return null;
    }
  }
}

export const sameTarget = (one, other) => one.essay === other.essay && one.role === other.role;
