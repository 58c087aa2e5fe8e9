"""How long a person waits: for the first page, a result, and a save while the server is busy.

python -m benchmarks.responsiveness CORPORA [start] [click] [crowd] [work]
"""

import random
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from playwright.sync_api import Browser, Locator, Page, expect

from benchmarks.editor import CLOCKS, edit, taken
from benchmarks.markdown import print_table
from benchmarks.studio import Studio, Texts, chromium, new_page, studio
from segformer.annotations.jobs import current_job
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.selection import delete_essays
from segformer.cli.true_boundaries import segmented_essays
from segformer.jobs.queue import submit
from segformer.webapp.samples import samples
from tests.browser.editor import Editor
from tests.browser.server import Server
from tests.jobs.waiting import eventually
from tests.ledgers import finished

VISITORS = 5
CROWD, LONG = 100, 300
READING_MS = 1000
"""How long a visitor looks at the page before clicking."""
Row = list[str]
Part = StrEnum("Part", "start click crowd work")

# From the click's own time stamp to the first frame with the proposal, which may have no boundary to look for.
RESULT_CLOCK = """() => {
  window.result = new Promise((resolve) =>
    addEventListener("click", ({timeStamp}) => {
      const look = () => /^(Waiting|SegFormer)/.test(document.querySelector(".sf-steps .sf-caption")?.textContent)
        ? setTimeout(() => resolve(performance.now() - timeStamp))
        : requestAnimationFrame(look);
      look();
    }, {capture: true, once: true}));
}"""


def row(what: str, milliseconds: Sequence[float]) -> Row:
    return [what, str(len(milliseconds)), *(f"{each:,.0f}" for each in np.percentile(milliseconds, [50, 95]))]


def first_page(page: Page, server: Server) -> float:
    page.goto("about:blank")
    page.wait_for_timeout(500)  # The browser's own start is not counted.
    began = time.perf_counter()
    with server:
        page.goto(server.url, wait_until="commit")
        page.wait_for_function("document.querySelector('textarea') && document.querySelector('.stButton button')")
        return 1000 * (time.perf_counter() - began)


def starts(browser: Browser, times: int) -> Iterator[Row]:
    """The very first time, the data folder is new and the browser's cache empty. Python's bytecode is there."""

    def three_starts() -> list[float]:
        with tempfile.TemporaryDirectory() as folder, closing(new_page(browser)) as page:
            server = Server(Path(folder, "home"), PYTHONDONTWRITEBYTECODE="")
            waits = [first_page(page, server), first_page(page, server)]
            server.flags = ("--demo",)
            return [*waits, first_page(page, server)]

    first, later, demo = zip(*(three_starts() for _ in range(times)), strict=True)
    yield row("`segformer serve` to the first page, the very first time", first)
    yield row("the same, at a later start", later)
    yield row("the same, with `--demo`", demo)


def pasted(page: Page, texts: Texts) -> Locator:
    page.get_by_placeholder("Paste an essay here").fill(texts.essay(60).text)
    return page.get_by_role("button", name="Find the topics")


def result(page: Page, button: Locator, pause_ms: int = READING_MS) -> float:
    page.wait_for_timeout(pause_ms)
    page.evaluate(RESULT_CLOCK)
    button.click()
    return page.evaluate("result")


def arrive(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_text("The model is ready").wait_for()


def visits(browser: Browser, url: str, texts: Texts, times: int, forget: Callable[[int], object]) -> Iterator[Row]:
    """Each visitor has a new browser profile, and tries the sample and then two essays of their own."""

    def own(page: Page, pause_ms: int) -> float:
        Editor(page).figures_drawn()
        page.get_by_role("link", name="Segment", exact=True).click()
        page.get_by_text("The model is ready").wait_for()
        return result(page, pasted(page, texts), pause_ms)

    def visit() -> tuple[float, ...]:
        with closing(new_page(browser)) as page:
            arrive(page, url)
            sample = result(page, page.get_by_role("button", name=samples()[0].title))
            sample_id = page.evaluate("Number(new URL(location).searchParams.get('id'))")
            waits = sample, own(page, READING_MS), own(page, 0)
        forget(sample_id)
        return waits

    sample, after_a_look, at_once = zip(*(visit() for _ in range(times)), strict=True)
    yield row("click to result, the first sample", sample)
    yield row("click to result, 60 new sentences, a second after pasting", after_a_look)
    yield row("click to result, 60 new sentences, at once", at_once)


def clicks(browser: Browser, texts: Texts, times: int) -> Iterator[Row]:
    with closing(new_page(browser)) as page, studio(page) as served:
        yield from visits(browser, served.url, texts, times, lambda each: delete_essays(*served.project, [each]))
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "home"), "--demo") as demo:
        for what, *figures in visits(browser, demo.url, texts, times, lambda _: None):
            yield [f"{what}, with `--demo`", *figures]


def open_editor(page: Page, texts: Texts) -> None:
    pasted(page, texts).click()
    Editor(page).figures_drawn()
    page.evaluate(CLOCKS)


def editing(page: Page, when: str) -> Iterator[Row]:
    editor = Editor(page)
    editor.choose(30)
    edit(editor, random.Random(0), 40)
    yield row(f"key to edit visible, {when}", taken(page, "visible"))
    yield row(f"key to edit saved, {when}", taken(page, "saved"))


def beside_visitors(page: Page, served: Studio, texts: Texts) -> Iterator[Row]:
    essays = [served.add(texts.essay(60)) for _ in range(100)]
    done, waits = threading.Event(), []

    def visit() -> None:
        while not done.is_set():
            began = time.perf_counter()
            served.segment(essays.pop())
            waits.append(1000 * (time.perf_counter() - began))

    with ThreadPoolExecutor(VISITORS) as pool:
        visits = [pool.submit(visit) for _ in range(VISITORS)]
        try:
            yield from editing(page, f"while {VISITORS} simulated visitors segment without pause")
        finally:
            done.set()
    for each in visits:
        each.result()
    yield row("one of those visitors' essays, with its figures", waits)


def beside_finetuning(page: Page, served: Studio, corpora: Path) -> Iterator[Row]:
    add_records(*served.project, finished(segmented_essays(corpora / "medquad.train.jsonl.xz")[:100], "validator"))
    submit(*served.project, "finetune", {"source": "gold"})
    eventually(lambda: current_job(*served.project, "finetune").progress.activity == "Reading sentences")
    yield from editing(page, "during a fine-tuning")
    assert current_job(*served.project, "finetune").state == "running", "The fine-tuning ended before the edits did."


def beside_work(browser: Browser, texts: Texts, corpora: Path) -> Iterator[Row]:
    with closing(new_page(browser)) as page, studio(page) as served:
        open_editor(page, texts)
        yield from editing(page, "alone")
        yield from beside_visitors(page, served, texts)
        yield from beside_finetuning(page, served, corpora)


def watch(served: Studio, essay_id: int, proposal: Future[object]) -> None:
    """Asks how far the work is, at the pace of `waitFor` in the editor's proposing.js."""
    place = 0
    while not wait([proposal], timeout=0.3 + 0.1 * place).done:
        place = (served.ask("progress", essay_id, ticket=str(essay_id)) or {}).get("place", 0)


def beside_a_crowd(browser: Browser, texts: Texts) -> Iterator[Row]:
    """The server is stopped while most of the crowd still waits, as a last visitor's page confirms."""
    with closing(new_page(browser)) as page, ThreadPoolExecutor(2 * CROWD) as pool, studio(page) as served:
        open_editor(page, texts)
        *crowd, last = (served.add(texts.essay(LONG)) for _ in range(CROWD + 1))
        for each in crowd:
            pool.submit(watch, served, each, pool.submit(served.ask, "propose-first", each, ticket=str(each)))
        yield from editing(page, f"while {CROWD} essays of {LONG} sentences are segmented or wait")
        Editor(page).open(served.url, last)
        expect(page.locator(".sf-progress")).to_contain_text(re.compile(r"You are number \d{2,} in the queue"))


def rows(corpora: Path, parts: Sequence[Part], times: int) -> Iterator[Row]:
    texts = Texts(corpora)
    with chromium() as browser:
        measures = {
            Part.start: starts(browser, times),
            Part.click: clicks(browser, texts, times),
            Part.crowd: beside_a_crowd(browser, texts),
            Part.work: beside_work(browser, texts, corpora),
        }
        for part in parts:
            yield from measures[part]


def main(
    corpora: Path,
    parts: Annotated[list[Part] | None, typer.Argument(help="By default, all.")] = None,
    times: Annotated[int, typer.Option(min=1, help="How often each start and click is timed.")] = 4,
) -> None:
    print_table(["from, to", "times", "median ms", "p95 ms"], rows(corpora, parts or list(Part), times))


if __name__ == "__main__":
    typer.run(main)
