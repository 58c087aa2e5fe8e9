// Calls to the routes under /ui.

const ROOT = new URL("../", import.meta.url);
export const GONE = 404;
export const CONFLICT = 409;
const WATCH_MS = 1500;
/** The statuses that mean the server is unreachable: no response at all, or a proxy's gateway error. */
const UNREACHABLE = [0, 502, 504];

export const routeUrl = (path) => new URL(path, ROOT);

export class CallFailed extends Error {
  /** `status` is 0 when no answer came. */
  constructor(message, status, timedOut = false) {
    super(message);
    this.timedOut = timedOut;
    this.status = status;
  }
}

/** @type {Promise<void> | null} */
let watching = null;

async function watch() {
  const isUp = () => fetch(routeUrl("../_stcore/health")).then((response) => response.ok);
  do await new Promise((resolve) => setTimeout(resolve, WATCH_MS));
  while (!(await isUp().catch(() => false)));
  watching = null;
}

/**
 * If a call failed because the server was unreachable, runs `then` once it is back.
 * @param {CallFailed} failure
 * @param {() => unknown} then
 */
export function whenBack(failure, then) {
  if (!UNREACHABLE.includes(failure.status)) return;
  watching ??= watch();
  watching.then(then);
}

/**
 * @param {string} path
 * @param {object} body
 * @param {{timeout?: number, signal?: AbortSignal, isFile?: boolean}} options `timeout` is in milliseconds.
 * @returns {Promise<any>} The answer's JSON, or a Blob with `isFile`.
 */
export async function call(path, body, { timeout, signal, isFile } = {}) {
  let response, answer;
  try {
    response = await fetch(routeUrl(path), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: timeout ? AbortSignal.timeout(timeout) : signal,
    });
    answer = await (isFile && response.ok ? response.blob() : response.json());
  } catch (error) {
    // A proxy's HTML error page is handled by its status, except 404, which would be taken for a deleted essay.
    const isErrorPage = error instanceof SyntaxError && !response.ok && response.status !== GONE;
    if (!isErrorPage) throw new CallFailed("The server cannot be reached.", 0, error.name === "TimeoutError");
  }
  if (!response.ok) throw new CallFailed(answer?.error ?? "Something went wrong on the server.", response.status);
  return answer;
}
