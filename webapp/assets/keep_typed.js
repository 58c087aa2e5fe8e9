// Streamlit sends a text area's value only when it loses focus. This also sends it at each pause in typing, and when
// the page is closed or reloaded. Streamlit may drop a value sent just before a reload, so the new page enters it
// again.

const PAUSE_MS = 400;
const CARRIED = "sf-typed";
const CARRIED_MS = 60_000;
let timer = null;
let selectors = { pause: [], leaving: [] };
/** The focused area's value when it got the focus, and the values sent since. The server has one of these. */
let earlier = [];
const MOST_EARLIER = 10;

const textOf = (area) => /** @type {HTMLTextAreaElement} */ (area).value;

function send(among) {
  const area = document.activeElement;
  if (!among.some((selector) => area.matches(selector))) return;
  earlier = [...earlier, textOf(area)].slice(-MOST_EARLIER);
  area.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true, cancelable: true }));
}

addEventListener("focusin", ({ target }) => {
  earlier = [textOf(target)];
});
addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(() => send(selectors.pause), PAUSE_MS);
});
addEventListener("beforeunload", () => {
  const selector = selectors.leaving.find((each) => document.activeElement.matches(each));
  if (!selector) return;
  send([selector]);
  const value = textOf(document.activeElement);
  sessionStorage.setItem(CARRIED, JSON.stringify({ selector, value, earlier, until: Date.now() + CARRIED_MS }));
});

function typeAgain(carried) {
  const { selector, value, until } = carried;
  if (Date.now() > until) return;
  const area = document.querySelector(selector);
  if (!area) return setTimeout(() => typeAgain(carried), 50);
  // Any other value means that somebody changed it elsewhere, and that must not be overwritten.
  if (area.value === value || !carried.earlier?.includes(area.value)) return;
  area.focus();
  area.select();
  document.execCommand(value ? "insertText" : "delete", false, value);
  setTimeout(() => send([selector]));
}

/** `pause` names the fields to send at a pause in typing, and `leaving` those to send when the page closes. */
export function mount(_, { pause, leaving }) {
  const selector = (name) => `[class*="st-key-${name}-"] textarea`;
  selectors = { pause: pause.map(selector), leaving: leaving.map(selector) };
  const carried = sessionStorage.getItem(CARRIED);
  sessionStorage.removeItem(CARRIED);
  if (carried) typeAgain(JSON.parse(carried));
}
