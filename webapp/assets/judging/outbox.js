// Verdicts on their way to the server, in order. Each sets a value, so sending one again is harmless.

import { call } from "../server.js";

const RETRY_MS = 1500;
const pause = () => new Promise((done) => setTimeout(done, RETRY_MS));

export class Outbox {
  #pending = 0;
  #last = Promise.resolve();

  /** `onStatus` is told "saving", "saved", "offline" or "refused"; `onRefusal` is given the server's reason. */
  constructor(onStatus, onRefusal) {
    Object.assign(this, { onStatus, onRefusal });
    window.addEventListener("beforeunload", (event) => this.#pending && event.preventDefault());
  }

  /** Resolves to whether the server took the change. */
  send(change) {
    if (!this.#pending++) this.onStatus("saving");
    this.#last = this.#last.then(async () => {
      const taken = await this.#deliver(change);
      if (!--this.#pending) this.onStatus(taken ? "saved" : "refused");
      return taken;
    });
    return this.#last;
  }

  get sent() {
    return this.#last;
  }

  async #deliver(change) {
    for (;;) {
      try {
        await call("judging/save", change, { timeout: 10_000 });
        return true;
      } catch (error) {
        if (error.status >= 400 && error.status < 500) {
          this.onRefusal(error.message);
          return false;
        }
        this.onStatus("offline");
        await pause();
      }
    }
  }
}
