"""How soon an edit is visible and saved in Chromium, on an idle server and on a busy one."""

import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from random import Random
from typing import Annotated

import typer
from playwright.sync_api import Page

from benchmarks.harness.browser import chromium, new_page, open_pasted
from benchmarks.harness.commands import Corpora, OtherModel
from benchmarks.harness.corpora import UnseenText, essays_and_truth
from benchmarks.harness.server import Server, Studio, new_studio
from benchmarks.harness.tables import Row
from benchmarks.harness.timing import print_waits, seconds, wait_row
from segformer.annotations.jobs import current_job
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import update_project
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.jobs.queue import submit

Edits = Annotated[int, typer.Option(min=5, help="How many edits are timed for each row.")]
VISITORS = 5

# Each clock starts at the key event's own time stamp, so a wait for a busy page is counted.
CLOCKS = """() => {
  window.times = {visible: [], saved: [], answered: [], drawn: []};
  const waiting = {saved: [], answered: [], drawn: []};
  const painted = (name, start) =>
    requestAnimationFrame(() => setTimeout(() => times[name].push((performance.now() - start) / 1000)));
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


def editor(
    corpora: Corpora,
    model: OtherModel = None,
    edits: Edits = 100,
    longest: Annotated[int, typer.Option(min=20, help="The sentences of the longest essay.")] = 5000,
) -> None:
    """The wait from a key press until an edit is visible and saved, or a figure is drawn."""
    text = UnseenText(corpora)
    with new_studio(model) as studio, studio.serve() as server, chromium() as browser:
        page = new_page(browser)

        def rows() -> Iterator[Row]:
            for length in sorted({min(50, longest), longest}):
                _open(page, server, text.essay(length))
                yield from _edit(page, edits, f"{length:,} sentences")
            _open(page, server, text.essay(length := min(150, longest)))
            repeats = edits // 5
            # A new boundary before each suggestion keeps the answer from coming from a cache.
            yield wait_row(f'"Suggest again", {length} sentences', _repeat(page, "jbr", "answered", repeats))
            yield wait_row("the next step", _repeat(page, ".", "drawn", repeats))
            page.get_by_label("Attention head").focus()
            yield wait_row("the next head's heatmaps", _repeat(page, ["ArrowDown"], "drawn", min(repeats, 4)))
            update_project(*studio.project, levels=2)
            _open(page, server, text.essay(longest))
            outline = f"an outline of {page.get_by_role('treeitem').count()} rows"
            yield from _edit(page, edits, f"{longest:,} sentences and {outline}", "bbdu[]")

        print_waits(rows())


def busy_server(
    corpora: Corpora,
    model: OtherModel = None,
    edits: Edits = 40,
    crowd: Annotated[int, typer.Option(min=3, help="How many long essays are sent at once.")] = 100,
) -> None:
    """The wait for an edit while others segment essays, or a model is fine-tuned."""
    text = UnseenText(corpora)

    def rows() -> Iterator[Row]:
        # Each load gets a new server, because the fine-tuning and the crowd are not waited for.
        for load in ("visitors", "fine-tuning", "crowd"):
            with (
                ThreadPoolExecutor(2 * crowd + VISITORS) as threads,
                new_studio(model) as studio,
                studio.serve() as server,
            ):
                _open(page, server, text.essay(60))
                if load == "visitors":
                    yield from _edit(page, edits, "alone")
                    yield from _beside_visitors(page, edits, studio, server, threads, text)
                elif load == "fine-tuning":
                    yield from _beside_finetuning(page, edits, studio, corpora)
                else:
                    essays = [studio.add(text.essay(300)) for _ in range(crowd + 1)]
                    yield from _beside_crowd(page, edits, server, threads, essays)

    with chromium() as browser:
        page = new_page(browser)
        print_waits(rows())


def _beside_visitors(
    page: Page, edits: int, studio: Studio, server: Server, threads: ThreadPoolExecutor, text: UnseenText
) -> Iterator[Row]:
    essays = [studio.add(text.essay(60)) for _ in range(5 * edits)]
    done, waits = threading.Event(), []

    def visit() -> None:
        while not done.is_set():
            waits.append(seconds(server.segment, essays.pop()))

    visits = [threads.submit(visit) for _ in range(VISITORS)]
    try:
        yield from _edit(page, edits, f"while {VISITORS} simulated visitors segment without pause")
    finally:
        done.set()
    for each in visits:
        each.result()
    yield wait_row("one of those visitors' essays, with its figures", waits)


def _beside_finetuning(page: Page, edits: int, studio: Studio, corpora: Path) -> Iterator[Row]:
    for essay, truth in zip(*essays_and_truth(corpora, "medquad.train", 100), strict=True):
        gold = Annotation(annotator="simulated", segmentation=truth, role="validator")
        add_records(*studio.project, [Record(essay=essay, annotations=(gold,))])
    submit(*studio.project, "finetune", {"source": "gold"})

    def activity() -> str | None:
        job = current_job(*studio.project, "finetune")
        assert job and job.state in ("queued", "running"), "The fine-tuning ended before the edits did."
        return job.progress.activity if job.progress else None

    while activity() != "Reading sentences":
        time.sleep(0.1)
    rows = list(_edit(page, edits, "during a fine-tuning"))
    activity()
    yield from rows


def _beside_crowd(
    page: Page, edits: int, server: Server, threads: ThreadPoolExecutor, essays: list[int]
) -> Iterator[Row]:
    def poll(essay_id: int, proposal: Future[object]) -> None:
        """Asks for progress as often as `waitFor` in the editor's proposing.js does."""
        place = 0
        while not wait([proposal], timeout=0.3 + 0.1 * place).done:
            place = (server.ask("progress", essay_id, ticket=str(essay_id)) or {}).get("place", 0)

    *crowd, last = essays
    for each in crowd:
        threads.submit(poll, each, threads.submit(server.ask, "propose-first", each, ticket=str(each)))
    yield from _edit(page, edits, f"while {len(crowd)} essays of 300 sentences are segmented or wait")
    page.goto(f"{server.url}/essay?id={last}")  # A last visitor confirms that there still is a queue.
    page.locator(".sf-progress").filter(has_text=re.compile(r"You are number \d+ in the queue")).wait_for(
        timeout=60_000
    )


def _open(page: Page, server: Server, essay: Essay) -> None:
    open_pasted(page, server.url, essay.text)
    page.locator(f'[data-sentence="{len(essay) // 2}"]').click()
    page.wait_for_timeout(1500)
    page.evaluate(CLOCKS)


def _edit(page: Page, count: int, when: str, keys: str = "bbdu") -> Iterator[Row]:
    """Moves the cursor, and sets, clears and moves boundaries, at a quick typist's pace."""
    random = Random(0)
    for _ in range(count):
        for key in (random.choice("jk"), random.choice(keys)):
            page.keyboard.press(key)
            page.wait_for_timeout(random.uniform(60, 350))
    page.wait_for_selector(".sf-status[data-status=saved]", state="attached")
    for clock in ("visible", "saved"):
        yield wait_row(f"key to edit {clock}, {when}", _read(page, clock))


def _repeat(page: Page, keys: str | list[str], clock: str, count: int) -> list[float]:
    for number in range(1, count + 1):
        for key in keys:
            page.wait_for_timeout(400)
            page.keyboard.press(key)
        page.wait_for_function("([clock, count]) => times[clock].length >= count", arg=[clock, number])
    return _read(page, clock)


def _read(page: Page, clock: str) -> list[float]:
    """The clock's times since it was last read."""
    page.wait_for_timeout(200)
    return page.evaluate("(clock) => times[clock].splice(0)", clock)
