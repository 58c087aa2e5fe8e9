// A click on Download blurs the field that was being typed in, and the download could start before that is saved. This
// delays the download until the server has every field as the page shows it.

const LINK = "a.sf-download";
let stored = {};
let refused = "";
let isWaiting = false;

const unspaced = (text) => text.replace(/\s/g, "");

function isSaved() {
  return Object.entries(stored).every(([name, text]) => {
    /** @type {HTMLInputElement | null} */
    const field = document.querySelector(`[class*="st-key-${name}-"] :is(input, textarea)`);
    return !field || unspaced(field.value) === unspaced(text);
  });
}

addEventListener("click", (event) => {
  if (!(event.target instanceof Element && event.target.closest(LINK))) return;
  isWaiting = !isSaved();
  if (isWaiting) event.preventDefault();
});

/** `stored` is each field's stored text by its name. `refused` changes when a field could not be saved. */
export function mount(_, props) {
  const wasRefused = props.refused.some(Boolean) && refused !== JSON.stringify(props.refused);
  [stored, refused] = [props.stored, JSON.stringify(props.refused)];
  if (wasRefused) isWaiting = false;
  if (isWaiting && isSaved()) /** @type {HTMLElement | null} */ (document.querySelector(LINK))?.click();
}
