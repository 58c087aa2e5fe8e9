// Streamlit sends what is typed in a text area only when the area is left. This sends it at each pause, and when the
// page is closed or reloaded. Streamlit may drop what comes just before a reload, so the reloaded page types it again.

const PAUSE_MS = 400;
const CARRIED = "sf-typed";
const CARRIED_MS = 60_000;
let timer = null;
let selectors = { pause: [], leaving: [] };
/** What the focused area held when it was entered, and what it has sent since. The server has one of these. */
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
  // Any other text is a change from elsewhere, which must not be typed over.
  if (area.value === value || !carried.earlier?.includes(area.value)) return;
  area.focus();
  area.select();
  document.execCommand(value ? "insertText" : "delete", false, value);
  setTimeout(() => send([selector]));
}

/** `pause` and `leaving` are the names of the fields to send at those moments. */
export function mount(_, { pause, leaving }) {
  const selector = (name) => `[class*="st-key-${name}-"] textarea`;
  selectors = { pause: pause.map(selector), leaving: leaving.map(selector) };
  const carried = sessionStorage.getItem(CARRIED);
  sessionStorage.removeItem(CARRIED);
  if (carried) typeAgain(JSON.parse(carried));
}
