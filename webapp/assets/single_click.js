// Prevents double submission: a button ignores the second click of a double click, and a plain form is not sent again
// while its response is pending.

const ACTING = "[data-testid=stButton] button, [data-testid=stFormSubmitButton] button";
const RESEND_MS = 5000;
let sentAt = -Infinity;

function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

function clicked(event) {
  if (event.detail > 1 && event.target.closest(ACTING)) drop(event);
}

function submitted(event) {
  if (event.target.method !== "post") return;
  if (performance.now() - sentAt < RESEND_MS) drop(event);
  else sentAt = performance.now();
}

addEventListener("click", clicked, { capture: true });
addEventListener("submit", submitted, { capture: true });

export function mount() {}
