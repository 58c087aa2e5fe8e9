// Building elements. Text is only ever added as text nodes, so nothing that a user wrote is read as markup.

/**
 * `el("p.note", {title: "…", onclick}, "text", child)`. Attributes and children that are null or false are left out.
 * @param {string} name
 * @param {Record<string, any>} attributes
 * @returns {any} An element of the type that `name` gives.
 */
export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/**
 * Like `fill`, but leaves children that are already in the right place untouched.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const kept = new Set(children);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Fills an ARIA live region, unless its text is unchanged: a screen reader would announce it again. */
export function tell(region, ...children) {
  const next = el("span", {}, children);
  if (region.textContent !== next.textContent) region.replaceChildren(...next.childNodes);
  return region;
}

export const icon = (name) => el("span.sf-icon", { "aria-hidden": "true", translate: "no" }, name);

export const key = (name) => el("kbd.sf-key", {}, name);

/**
 * A button with an icon, a label or both. Without a label, `title` is its accessible name.
 * @param {{label?: string, symbol?: string, title?: string, look?: string, onclick: Function, disabled?: boolean}} _
 * @returns {HTMLButtonElement}
 */
export function button({ label, symbol, title, look, onclick, disabled }) {
  const attributes = { type: "button", title, "aria-label": label ? null : title, onclick, disabled };
  return el(`button.sf-button${look ? `.${look}` : ""}`, attributes, symbol && icon(symbol), label);
}

const NUMBERS = new Intl.NumberFormat("en");

/** @type {(number: number, noun: string, plural?: string) => string} */
export const counted = (number, noun, plural = `${noun}s`) =>
  `${NUMBERS.format(number)} ${number === 1 ? noun : plural}`;

const stylesheets = new Map();

/** Loads a stylesheet once. Resolves when it applies. */
export function stylesheet(url) {
  const href = String(url);
  if (!stylesheets.has(href)) {
    const load = (done) => document.head.append(el("link", { rel: "stylesheet", href, onload: done, onerror: done }));
    stylesheets.set(href, new Promise(load));
  }
  return stylesheets.get(href);
}
