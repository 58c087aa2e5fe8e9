"""How long a visitor waits for the first page and for a result, in Chromium."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path
from time import perf_counter
from typing import Annotated

import typer
from playwright.sync_api import Locator, Page

from benchmarks.harness.browser import chromium, new_page, paste, shown_essay_id, wait_for_figures, wait_for_model
from benchmarks.harness.commands import Corpora, OtherModel
from benchmarks.harness.corpora import UnseenText
from benchmarks.harness.server import free_port, new_studio, serve, temporary_folder
from benchmarks.harness.timing import print_waits, wait_row
from segformer.annotations.library.selection import delete_essays
from segformer.webapp.samples import samples

Times = Annotated[int, typer.Option(min=1, help="How often each wait is timed.")]

# Runs from the click's own time stamp to the first frame that shows the proposal. It watches the caption of the steps,
# because a proposal may have no boundary to look for.
RESULT_CLOCK = """() => {
  window.result = new Promise((resolve) =>
    addEventListener("click", ({timeStamp}) => {
      const look = () => /^(Waiting|SegFormer)/.test(document.querySelector(".sf-steps .sf-caption")?.textContent)
        ? setTimeout(() => resolve((performance.now() - timeStamp) / 1000))
        : requestAnimationFrame(look);
      look();
    }, {capture: true, once: true}));
}"""


def start(times: Times = 4) -> None:
    """The wait from `segformer serve` to the first page.

    The very first time, the data folder is new and the browser's cache is empty.
    """
    starts = {"the very first time": (), "at a later start": (), "with `--demo`": ("--demo",)}
    waits = defaultdict(list)
    with chromium() as browser:
        for _ in range(times):
            with temporary_folder() as home, closing(new_page(browser)) as page:
                port = free_port()  # The browser caches files by address, so all three starts use one port.
                for name, flags in starts.items():
                    waits[name].append(_first_page(page, home, port, *flags))
    print_waits(wait_row(f"`segformer serve` to the first page, {name}", some) for name, some in waits.items())


def _first_page(page: Page, home: Path, port: int, *flags: str) -> float:
    page.goto("about:blank")
    page.wait_for_timeout(500)  # The browser's own start is not counted.
    began = perf_counter()
    with serve(home, *flags, port=port, PYTHONDONTWRITEBYTECODE="") as server:
        page.goto(server.url, wait_until="commit")
        page.wait_for_function("document.querySelector('textarea') && document.querySelector('.stButton button')")
        return perf_counter() - began


def click(
    corpora: Corpora,
    model: OtherModel = None,
    sentences: Annotated[int, typer.Option(min=2, help="The length of the pasted essays.")] = 60,
    times: Times = 4,
    demo: Annotated[bool, typer.Option("--demo", help="Start the server with --demo.")] = False,
) -> None:
    """The wait from the click to the result, for a sample and a pasted essay.

    Each visitor has a new browser profile. They try the first sample, and then paste two essays that the server has
    not seen. They click a second after pasting the one, and at once after pasting the other.
    """
    if demo and model:
        raise typer.BadParameter("the demo always uses the default model.", param_hint="--model")
    text, waits = UnseenText(corpora), defaultdict(list)
    with new_studio(model) as studio, studio.serve(*["--demo"] * demo) as server, chromium() as browser:
        for _ in range(times):
            with closing(new_page(browser)) as page:
                page.goto(server.url)
                wait_for_model(page)
                waits["the first sample"].append(_result(page, page.get_by_role("button", name=samples()[0].title), 1))
                sample_id = shown_essay_id(page)
                for when, pause in (("a second after pasting", 1), ("at once", 0)):
                    page.get_by_role("link", name="Segment", exact=True).click()
                    wait_for_model(page)
                    button = paste(page, text.essay(sentences).text)
                    waits[f"{sentences} new sentences, {when}"].append(_result(page, button, pause))
            if not demo:
                delete_essays(*studio.project, [sample_id])  # Or the next visitor would open the stored result.
    print_waits(wait_row(f"click to result, {name}", some) for name, some in waits.items())


def _result(page: Page, button: Locator, pause_seconds: float) -> float:
    page.wait_for_timeout(1000 * pause_seconds)
    page.evaluate(RESULT_CLOCK)
    button.click()
    wait = page.evaluate("result")
    wait_for_figures(page)
    return wait
