// The editor's questions. Each opens a modal dialog and resolves to the answer, or to null when it is dismissed.

import { button, el, key } from "../dom.js";
import { badge, KINDS } from "./divider.js";

/**
 * `content(answer)` builds the body; `submit` names the main button, whose answer is `read()`.
 * @param {HTMLElement} parent
 * @param {{title: string, content: Function, submit?: string, read?: () => unknown, wide?: boolean}} question
 */
export function ask(parent, { title, content, submit, read, wide }) {
  return new Promise((resolve) => {
    // Resolve at once, not on the "close" event, which would come after a fast typist's next keys.
    const answer = (value) => {
      dialog.close();
      dialog.remove();
      resolve(value);
    };
    const onsubmit = (event) => {
      event.preventDefault();
      answer(read());
    };
    const dialog = el(
      wide ? "dialog.sf-dialog.wide" : "dialog.sf-dialog",
      {
        "aria-label": title,
        onclose: () => answer(null),
        onmousedown: ({ target }) => target === dialog && answer(null),
      },
      el(
        "form",
        { onsubmit },
        el("h2", {}, title),
        content(answer),
        el(
          "footer",
          {},
          button({ label: submit ? "Cancel" : "Close", onclick: () => answer(null) }),
          submit && el("button.sf-button.primary", { autofocus: true }, submit),
        ),
      ),
    );
    dialog.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      answer(null);
    });
    parent.append(dialog);
    dialog.showModal();
    dialog.querySelector("input")?.select();
  });
}

function noteField(label, value = "") {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  const field = el("textarea", {
    "aria-label": label,
    rows: 4,
    maxlength: 2000,
    autofocus: true,
    dir: "auto",
    onkeydown,
  });
  field.value = value;
  return field;
}

export const way = (label, explanation, onclick) =>
  el("button.sf-way", { type: "button", onclick }, el("b", {}, label), explanation);

export const hint = (...parts) => el("p.sf-hint", {}, parts);

export function askNote(parent, current) {
  const field = noteField("Note", current);
  const content = () => [field, hint(key("Enter"), " keeps the note, ", key("Shift Enter"), " starts a new line.")];
  return ask(parent, { title: "Note on this segment", content, submit: "Keep note", read: () => field.value.trim() });
}

export function askSendBack(parent, opinions, gold) {
  const person = el(
    "select",
    { "aria-label": "Annotator" },
    opinions.map(({ name }) => el("option", { value: name }, name)),
  );
  const field = noteField("What should change");
  field.required = true;
  field.placeholder = "What should change?";
  const whose = gold?.own ? "your" : `${gold?.author}'s`;
  const warning = gold && el("p", {}, `This withdraws ${whose} gold. The essay has none until it is validated again.`);
  return ask(parent, {
    title: "Send the essay back",
    content: () => [person, field, warning],
    submit: gold ? "Withdraw the gold and send back" : "Send back",
    read: () => ({ annotator: person.value, note: field.value.trim() }),
  });
}

/**
 * Resolves to the role in which to copy somebody else's work. No button has the focus, so a stray key cannot choose.
 */
export function askBeginning(parent, { author, role }, mayAnnotate) {
  const isGold = role === "validator";
  const content = (answer) =>
    el(
      "div.sf-ways",
      { tabindex: -1, autofocus: true },
      isGold && way("Correct the gold", `Your version replaces ${author}'s when you press Done.`, () => answer(role)),
      mayAnnotate &&
        way(
          "Start my own annotation from it",
          `${isGold ? "The gold" : `${author}'s work`} stays as it is. You can then no longer validate this essay.`,
          () => answer("annotator"),
        ),
    );
  return ask(parent, { title: isGold ? `This is ${author}'s gold` : `This is ${author}'s work`, content });
}

const ACTS = {
  validated: "Validated by",
  corrected: "Corrected by",
  imported: "Imported, by",
  restored: "By",
  "set aside": "A draft by",
};
const DATE_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** Lists the golds that an essay has had, and resolves to the one to restore. */
export function askRestore(parent, decisions) {
  const row = (answer) => (decision) => {
    const { act, author, restorer, decided_at, boundaries, levels, stands } = decision;
    const place = (gap) => (levels[gap] ? `${gap} (level ${levels[gap]})` : gap);
    const places = boundaries.length ? `Boundaries after ${boundaries.map(place).join(", ")}` : "One topic";
    return el(
      "li",
      {},
      el(
        "span",
        {},
        el("b", {}, `${ACTS[act]} ${author}${restorer ? `, restored by ${restorer}` : ""}`),
        el("small", {}, `${DATE_FORMAT.format(new Date(decided_at))}  ·  ${places}`),
      ),
      stands ? el("i", {}, "The gold") : button({ label: "Restore…", onclick: () => answer(decision) }),
    );
  };
  const content = (answer) => el("ol.sf-history", { tabindex: -1, autofocus: true }, decisions.map(row(answer)));
  return ask(parent, { title: "History of the gold", content });
}

export function confirm(parent, title, explanation, submit) {
  return ask(parent, { title, content: () => el("p", {}, explanation), submit, read: () => true });
}

/** Resolves to the number of code points before the place at which the sentence should be split. */
export function askSplit(parent, sentence) {
  // Scripts without spaces can be cut between any two characters.
  const pieces = sentence.match(
    /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]\p{P}*\s*|[^\s\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]+\s*|\s+/gu,
  );
  if (pieces.length < 2) return Promise.resolve(undefined);
  const before = (piece) => [...pieces.slice(0, piece).join("")].length;
  const content = (answer) => {
    const words = pieces.map((piece, index) => {
      return index
        ? el("button", { type: "button", onclick: () => answer(before(index)) }, piece)
        : el("span", {}, piece);
    });
    const likeliest = pieces.findIndex((_, index) => index && /[.!?;:。！？；…]\p{P}*\s*$/u.test(pieces[index - 1]));
    words[likeliest > 0 ? likeliest : Math.floor(pieces.length / 2)].autofocus = true;
    const onkeydown = ({ key: pressed, target }) => {
      if (pressed === "ArrowRight") target.nextSibling?.focus();
      if (pressed === "ArrowLeft") target.previousSibling.focus();
    };
    return [
      el("p.sf-words", { dir: "auto", onkeydown }, words),
      hint(
        "Choose the word that starts the second sentence: click it, or use ",
        key("←"),
        " ",
        key("→"),
        " and ",
        key("Enter"),
        ".",
      ),
    ];
  };
  return ask(parent, { title: "Split this sentence", content });
}

/** Resolves to one of the `ways`, each with a `label` and maybe an `explanation`. `about` is a sentence to quote. */
export function askWay(parent, title, ways, about) {
  const onkeydown = ({ key: pressed, target }) => {
    if (pressed === "ArrowDown") target.nextSibling?.focus();
    if (pressed === "ArrowUp") target.previousSibling?.focus();
  };
  const content = (answer) => [
    about && el("p.sf-quoted", { dir: "auto" }, about),
    el(
      about ? "div.sf-ways.compact" : "div.sf-ways",
      { onkeydown },
      ways.map((each) => way(each.label, each.explanation, () => answer(each))),
    ),
  ];
  return ask(parent, { title, content });
}

export function askFigure(parent) {
  const formats = { svg: "SVG, for slides and the web", pdf: "PDF, for a paper", png: "PNG, a picture" };
  const option = ([value, words]) => el("option", { value }, words);
  const format = el("select", { "aria-label": "Format" }, Object.entries(formats).map(option));
  const sentences = el("input", { type: "checkbox" });
  const content = () => [
    hint("Both heatmaps, with the step, the head and the sentences that the panel shows."),
    format,
    el("label.sf-check", {}, sentences, "Print the sentences beneath"),
  ];
  const read = () => ({ format: format.value, sentences: sentences.checked });
  return ask(parent, { title: "Save figure", content, submit: "Save", read });
}

export function showLink(parent, link) {
  const content = () => el("input", { "aria-label": "Link", value: link, readonly: true, autofocus: true });
  return ask(parent, { title: "Copy this link", content });
}

export function showKeys(parent, commands) {
  const groups = Map.groupBy(
    commands.filter((command) => command.group),
    (command) => command.group,
  );
  const row = ({ shown, says }) => [el("dt", {}, shown.map(key)), el("dd", {}, says)];
  const looks = Object.entries(KINDS)
    .filter(([, { meaning }]) => meaning)
    .map(([kind, { meaning }]) => {
      return el(
        "div.sf-divider",
        { "data-kind": kind },
        el("div.sf-rule", {}, badge(kind, meaning), el("span.sf-line")),
      );
    });
  const content = () =>
    el(
      "div.sf-keys",
      { tabindex: -1, autofocus: true },
      [...groups].map(([group, members]) => el("section", {}, el("h3", {}, group), el("dl", {}, members.map(row)))),
      el("section", {}, el("h3", {}, "What the lines mean"), looks),
    );
  return ask(parent, { title: "Keys", content, wide: true });
}
