// A shareable link with an essay, its settings and a step in the URL's fragment, which is never sent to a server.

import { routeUrl } from "./server.js";

const PREFIX = "#essay=";
/** Mail and chat programs truncate longer links. */
const LONGEST = 8000;

/** @type {{sentences: string[], settings: object, step: number | null} | null} */
let arrived = null;

const through = (bytes, stream) => new Response(new Blob([bytes]).stream().pipeThrough(stream));

/** Resolves to null when the essay is too long for a link. */
export async function linkTo(content) {
  const bytes = new Uint8Array(await through(JSON.stringify(content), new CompressionStream("deflate")).arrayBuffer());
  if (bytes.length > LONGEST) return null;
  const packed = btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_");
  const link = routeUrl(`../${PREFIX}${packed.replaceAll("=", "")}`).href;
  return link.length > LONGEST ? null : link;
}

async function unpacked(packed) {
  const text = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(text, (character) => character.charCodeAt(0));
  return through(bytes, new DecompressionStream("deflate")).json();
}

/** On the first screen: sends the essay in the URL to the page, which opens it or says that the link is damaged. */
export function mount(_parent, _props, send) {
  const follow = async () => {
    if (!location.hash.startsWith(PREFIX)) return;
    const packed = location.hash.slice(PREFIX.length, LONGEST);
    history.replaceState(history.state, "", location.pathname + location.search);
    arrived = await unpacked(packed).catch(() => null);
    send(JSON.stringify(arrived));
  };
  window.onhashchange = follow;
  follow();
}

/** Returns the settings and step of the link that these sentences came from, if any. It works only once. */
export function takeArrival(sentences) {
  const link = arrived;
  arrived = null;
  return JSON.stringify(link?.sentences) === JSON.stringify(sentences) ? link : null;
}
