"""How long the dashboard takes to open, from the click in the navigation to the last chart drawn.

python -m benchmarks.dashboard [--essays 5000] [--home FOLDER]
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.simulated_campaign import made_up_essays, simulate
from benchmarks.studio import chromium, new_page
from segformer.annotations.storage.database import Database
from tests.browser.server import Server

CHARTS = 5


def simulate_essays(database: Database, essays: int) -> None:
    simulate(database, made_up_essays(essays))


@contextmanager
def served_campaign(
    description: str, fill: Callable[[Database, int], None] = simulate_essays
) -> Iterator[tuple[Page, str, int]]:
    """A new browser, the address of a new server, and the number of essays that the command line asks for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--essays", type=int, default=5000)
    parser.add_argument("--home", type=Path, help="keeps the campaign there, and uses it again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        home = arguments.home or Path(folder, "home")
        if not home.exists():
            os.environ["SEGFORMER_HOME"] = str(home)
            os.environ.pop("DATABASE_URL", None)
            with closing(Database.open()) as database:
                fill(database, arguments.essays)
        with Server(home, "--no-worker") as server:
            yield new_page(browser), server.url, arguments.essays


def time_until_drawn(page: Page, start: float, name: str) -> None:
    page.wait_for_selector(".sf-card", state="attached")
    figures = time.perf_counter() - start
    page.wait_for_function(f"document.querySelectorAll('.js-plotly-plot').length >= {CHARTS}")
    print(f"{name}: first figures {figures:.2f} s, all {CHARTS} charts {time.perf_counter() - start:.2f} s")


def click_through(page: Page, name: str) -> None:
    page.get_by_role("link", name="Library").click()
    page.wait_for_selector(".sf-card", state="detached")
    page.get_by_role("heading", name="Library").wait_for()
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.get_by_test_id("stTopNavSection").filter(has_text="Campaign").click()
    link = page.get_by_role("menuitem", name="Dashboard")
    link.hover()
    start = time.perf_counter()
    link.click()
    time_until_drawn(page, start, name)


def main() -> None:
    with served_campaign(__doc__) as (page, url, _):
        page.goto(f"{url}/library")
        click_through(page, "First time on a new server, empty browser cache")
        click_through(page, "Again")
        start = time.perf_counter()
        page.reload(wait_until="commit")
        time_until_drawn(page, start, "Reloading the whole app")


if __name__ == "__main__":
    main()
