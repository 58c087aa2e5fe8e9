// Shows how far the model has loaded, prefetches the editor, and has the model read a text as soon as it is pasted. It
// polls a route, because rerunning the Streamlit page would race with the visitor's clicks.

import { el, fill, icon } from "./dom.js";
import { call, routeUrl } from "./server.js";

const PAUSE_MS = 700;
const SHORTEST_PASTED = 20;
const charts = el("link", { rel: "prefetch", as: "script", href: routeUrl("plotly.min.js") });

let projectId = null;
let longestPasted = 0;
let typedLength = 0;

addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLTextAreaElement && target.closest(".st-key-pasted-text"))) return;
  const text = target.value;
  const isPasted = Math.abs(text.length - typedLength) >= SHORTEST_PASTED;
  typedLength = text.length;
  if (isPasted && text.trim() && text.length <= longestPasted)
    call("editor/read-ahead", { project: projectId, text }).catch(() => {});
});

export async function mount(parent, { project, longest, first }) {
  [projectId, longestPasted, typedLength] = [project, longest, 0];
  if (parent.querySelector(".sf-warm-up")) return;
  const status = parent.appendChild(el("p.sf-warm-up", { role: "status" }));
  // The first state comes with the page. Polling at once would make the server import its routes while the page loads.
  let state = first;
  while (status.isConnected) {
    if (state) fill(status, describe(state));
    if (state?.finished) return fetchEditor();
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    state = await call("editor/progress/warm-up", {}).catch(() => null);
  }
}

async function fetchEditor() {
  await import("./editor/main.js").catch(() => {});
  if (!charts.isConnected) document.head.append(charts);
}

function describe({ activity, done, total, finished, failure }) {
  if (failure) return [icon("warning"), failure];
  if (finished) return [icon("check_circle"), "The model is ready"];
  if (!activity.startsWith("Downloading") || !total)
    return [icon("hourglass_top"), "Loading the model. No need to wait."];
  const advice = "Meanwhile you can paste an essay. If the download breaks off, it goes on where it stopped.";
  return [el("progress", { value: done, max: total }), `${activity}: ${Math.floor((100 * done) / total)}%. ${advice}`];
}
