// Puts the editor on the page. It is created once and survives Streamlit's remounts, with its focus and pending edits.

import { stylesheet } from "../dom.js";
import { EDITS, Outbox } from "../outbox.js";
import { commandFor } from "./commands.js";
import { Editor } from "./editor.js";

const REFRESH_MS = 2500;
const STYLES = ["frame", "prose", "side", "dialogs", "phone", "outline"].map((name) =>
  stylesheet(new URL(`${name}.css`, import.meta.url)),
);

/** @type {Editor | null} */
let editor = null;
let shown = null;
let scrollTop = 0;

export async function mount(parent, { owner }) {
  await Promise.all(STYLES);
  editor ??= start(owner);
  const returns = editor.element.parentNode !== parent;
  if (returns) {
    parent.append(editor.element);
    editor.prose.element.scrollTop = scrollTop;
    editor.focusIfLost();
  }
  const isOpen = showAddress();
  // The guidelines or the annotators' work may have changed while another page was shown.
  if (returns && isOpen) editor.reload().catch(() => {});
  // Hide the previous essay while another is fetched, so that nobody tries to edit it.
  else if (returns && !editor.annotation) editor.element.replaceChildren();
}

/**
 * Opens the essay in the URL, and returns whether it was open already. The URL decides, not Streamlit, because "Done,
 * next essay" changes it without a rerun of the page.
 */
function showAddress() {
  const query = new URLSearchParams(location.search);
  const target = { essay: Number(query.get("id")), role: query.get("role") ?? "annotator" };
  if (!editor.element.isConnected || !query.has("id")) return false;
  if (shown && editor.outbox.sameTarget(shown, target) && editor.annotation) {
    goToPlace();
    return true;
  }
  shown = target;
  editor.open(target).then(goToPlace);
  return false;
}

/** Puts the cursor at the character that the URL names, as a link from a list of segments does. */
function goToPlace() {
  const address = new URL(location.href);
  const at = address.searchParams.get("at");
  if (at === null || !editor.annotation) return;
  // Otherwise the cursor would jump back there at every remount.
  address.searchParams.delete("at");
  history.replaceState({}, "", address);
  editor.choose(editor.annotation.sentenceAround(Number(at) || 0));
}

function addressOf(target) {
  const address = new URL(location.href);
  address.searchParams.set("id", target.essay);
  if (target.role === "validator") address.searchParams.set("role", target.role);
  return address;
}

function navigate(target) {
  history.pushState({}, "", addressOf(target));
  shown = target;
  return editor.open(target);
}

function readdress(target) {
  history.replaceState({}, "", addressOf(target));
  shown = target;
}

function start(owner) {
  const made = new Editor(new Outbox(EDITS, owner), navigate, readdress);
  const refresh = () => {
    if (made.element.isConnected && made.annotation && !document.hidden) made.outbox.refresh(made.annotation.target);
  };
  setInterval(refresh, REFRESH_MS);
  addEventListener("focus", refresh);
  addEventListener("popstate", showAddress);
  // Capture the keys before Streamlit's own shortcuts, which would rerun the page on "r".
  addEventListener("keydown", pressed, { capture: true });
  made.prose.element.addEventListener("scroll", ({ target }) => {
    if (target.isConnected) scrollTop = target.scrollTop;
  });
  new MutationObserver(dismissConnectionDialog).observe(document.body, { childList: true });
  made.element.addEventListener(
    "pointerdown",
    ({ target }) => (made.typing = made.prose.element.contains(target) && !target.dataset.sentence),
  );
  // After a click on a button, return the focus to the text.
  made.element.addEventListener("click", ({ target, detail }) => {
    if (detail && !target.closest("dialog, select, input[type=number]") && !made.isAsking) made.focus();
  });
  return made;
}

/** Closes the dialog with which Streamlit covers the page when the server is unreachable. The editor works offline. */
function dismissConnectionDialog() {
  if (!editor.element.isConnected) return;
  /** @type {HTMLElement | null} */
  const close = document.querySelector('body > [data-testid="stDialog"] button[aria-label="Close"]');
  close?.click();
  editor.focusIfLost();
}

function pressed(event) {
  if (!editor.element.isConnected) return;
  const { target } = event;
  const typing = target.matches?.("textarea, select, input:not([type=checkbox], [type=range])");
  const controlsOwn =
    target.matches?.("button, a, input, [role=menuitem]") && /^( |Enter|Arrow.*|Home|End)$/.test(event.key);
  if (typing && event.key === "Enter" && editor.proposing.controls.contains(target)) editor.focus();
  if (typing || controlsOwn || editor.isAsking) return;
  editor.typing = true;
  if (editor.outline.pressed(event)) return event.preventDefault();
  const name = commandFor(event);
  // A held Ctrl+Enter must not finish essay after essay unread.
  if (!name || (event.repeat && name === "finish")) return;
  event.preventDefault();
  if (name !== "leaveSteps") event.stopPropagation();
  editor.run(name, undefined, event.key);
}
