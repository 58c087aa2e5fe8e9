"""How soon an edit is visible and saved in Chromium, and how long "Suggest again", a step and a heatmap take."""

import argparse
import random
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, expect

from benchmarks.studio import Studio, chromium, new_page, studio
from segformer.annotations.library.projects import update_project
from segformer.corpus.reading import read_path
from segformer.corpus.values.essay import Essay
from tests.browser.editor import Editor
from tests.browser.server import Server

EDITS = 100
REPEATS = 20
HEADS = 12
SCHOOL_ESSAYS = Path(__file__).parents[1] / "model/training/school_essays/school-en.train.jsonl"

# Every clock starts at the key event's own time stamp, so a wait for a busy page is counted.
CLOCKS = """() => {
  window.times = {visible: [], saved: [], answered: [], drawn: []};
  const waiting = {saved: [], answered: [], drawn: []};
  const painted = (name, start) =>
    requestAnimationFrame(() => setTimeout(() => times[name].push(performance.now() - start)));
  const stop = (name) => waiting[name].splice(0).forEach((start) => painted(name, start));
  const watch = (selector, options, then) => {
    const element = document.querySelector(selector);
    new MutationObserver(() => then(element)).observe(element, options);
  };
  addEventListener("keydown", ({key, timeStamp}) => {
    if ("bdu[]".includes(key)) {
      painted("visible", timeStamp);
      if (document.querySelector(".sf-status").dataset.status !== "saved") waiting.saved.push(timeStamp);
    }
    if (key === "r") waiting.answered.push(timeStamp);
    if (key === "." || key === "ArrowDown") waiting.drawn.push(timeStamp);
  }, true);
  watch(".sf-status", {attributes: true}, ({dataset}) => dataset.status === "saved" && stop("saved"));
  watch(".sf-toast", {childList: true}, () => stop("answered"));
  watch(".sf-figures", {attributeFilter: ["data-drawn"]}, () => stop("drawn"));
}"""


def essay_of(sentence_count: int, first: int = 0) -> str:
    """The model-written school essays, one after another."""

    def sentences(essay: Essay) -> list[str]:
        starts = essay.paragraph_starts or ()
        return [("\n\n" if number in starts else " ") + each for number, each in enumerate(essay.sentences)]

    all_sentences = (each for record in read_path(SCHOOL_ESSAYS) for each in sentences(record.essay))
    return "".join(islice(cycle(all_sentences), first, first + sentence_count)).strip()


def opened(page: Page, server: Server, sentence_count: int, first: int = 0) -> Editor:
    editor = Editor(page).paste(server.url, essay_of(sentence_count, first)).figures_drawn()
    editor.choose(sentence_count // 2)
    page.wait_for_timeout(1500)
    page.evaluate(CLOCKS)
    return editor


def edit(editor: Editor, chance: random.Random, count: int = EDITS, keys: str = "bbdu") -> None:
    """Walks, sets, clears and moves boundaries at a quick typist's pace, with the figures following."""
    for _ in range(count):
        for key in (chance.choice("jk"), chance.choice(keys)):
            editor.press(key)
            editor.page.wait_for_timeout(chance.uniform(60, 350))
    editor.saved()


def redraw(editor: Editor, key: str, count: int) -> None:
    for number in range(1, count + 1):
        editor.page.wait_for_timeout(400)
        editor.press(key)
        editor.page.wait_for_function("(count) => times.drawn.length >= count", arg=number)


def taken(page: Page, clock: str) -> list[float]:
    """The clock's times since it was last read."""
    page.wait_for_timeout(200)
    return page.evaluate("(clock) => times[clock].splice(0)", clock)


def row(page: Page, what: str, sentence_count: int, clock: str) -> str:
    times = taken(page, clock)
    median, p95 = np.percentile(times, [50, 95])
    return f"| {what} | {sentence_count:,} | {len(times)} | {median:.0f} | {p95:.0f} |"


def flat(page: Page, server: Server, chance: random.Random) -> None:
    for sentence_count in (50, 5000):
        edit(opened(page, server, sentence_count), chance)
        print(row(page, "edit visible", sentence_count, "visible"))
        print(row(page, "edit saved", sentence_count, "saved"))
    editor = opened(page, server, 150)
    for number in range(1, REPEATS + 1):
        # A new boundary each time, so that no answer comes from a cache.
        editor.toggle(number * 7)
        page.wait_for_timeout(400)
        editor.press("r")
        page.wait_for_function("(count) => times.answered.length >= count", arg=number)
    print(row(page, '"Suggest again" shown', 150, "answered"))
    redraw(editor, ".", REPEATS)
    print(row(page, "next step drawn", 150, "drawn"))
    page.get_by_label("Attention head").focus()
    redraw(editor, "ArrowDown", HEADS)
    print(row(page, "next head's heatmaps drawn", 150, "drawn"))


def with_outline(page: Page, lab: Studio, chance: random.Random) -> None:
    """Levels are raised and lowered too."""
    update_project(*lab.project, levels=2)
    editor = opened(page, lab.server, 5000, first=1)
    expect(page.get_by_role("tree")).to_be_visible()
    edit(editor, chance, keys="bbdu[]")
    print(row(page, f"edit visible, {page.get_by_role('treeitem').count()} rows in the outline", 5000, "visible"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outline", action="store_true", help="only with two levels and the outline open")
    only_outline, chance = parser.parse_args().outline, random.Random(0)
    with chromium() as browser, studio(page := new_page(browser)) as lab:
        print("| from key press to | sentences | presses | median ms | p95 ms |\n| --- | ---: | ---: | ---: | ---: |")
        if not only_outline:
            flat(page, lab.server, chance)
        with_outline(page, lab, chance)


if __name__ == "__main__":
    main()
