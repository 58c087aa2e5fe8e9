"""How long the library takes to open, filter, sort and search, and the campaign's set-up to show, with 5,000 essays.

python -m benchmarks.library [--essays 5000] [--home FOLDER]

The essays are a simulated campaign on the four samples, shuffled and labelled. A hundred are imported, and the rest
are copies of their rows. Each step is timed from the key or click until its result is on the screen.
"""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import sqlalchemy as sa
from playwright.sync_api import Locator, Page

from benchmarks.dashboard import served_campaign
from benchmarks.simulated_campaign import simulate
from segformer.annotations.storage import tables
from segformer.annotations.storage.database import Database
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.webapp.samples import samples

IMPORTED = 100
SENTENCES = 60
_COPIED = ("essays", "texts", "search_texts", "proposals", "annotations", "assignments", "golds", "gold_sources")
_SHARED = ("project_id", "person_id", "restorer_id")


def originals() -> Iterator[Record]:
    chance = random.Random(0)
    split = [split_essay(each.text, id=each.title, language=each.language) for each in samples()]
    for number in range(IMPORTED):
        sample = split[number % len(split)]
        essay = Essay.from_sentences(
            chance.choices(sample.sentences, k=SENTENCES), id=f"{sample.id} {number}", language=sample.language
        )
        segmentation = Segmentation.of(SENTENCES, chance.sample(range(1, SENTENCES), 6))
        yield Record(essay=replace(essay, metadata={"class": f"{number % 10}b"}), segmentation=segmentation)


def fill(database: Database, essays: int) -> None:
    simulate(database, list(originals()))
    work = tables.annotations
    with database.writing() as connection:
        for row in connection.execute(sa.select(work.c.id, work.c.essay_id, work.c.marks)).all():
            labels = {"label": {"0": f"topic {row.essay_id % 20}"}}
            connection.execute(sa.update(work).filter_by(id=row.id).values(marks=row.marks | labels))
        for table in (tables.metadata.tables[name] for name in _COPIED):
            ids = [each for each in table.c if each.name.split("_")[-1] == "id" and each.name not in _SHARED]
            for shift in range(10_000, 10_000 * (essays // IMPORTED), 10_000):
                copies = sa.select(*(each + shift if each in set(ids) else each for each in table.c))
                connection.execute(sa.insert(table).from_select(table.c.keys(), copies.where(ids[0] < 10_000)))


def report(page: Page, name: str, action: Callable[[], object], shown: Locator) -> None:
    page.wait_for_selector("[data-test-script-state=notRunning]")
    start = time.perf_counter()
    action()
    shown.wait_for()
    print(f"{name}: {time.perf_counter() - start:.2f} s")


def main() -> None:
    with served_campaign(__doc__, fill) as (page, url, essays):

        def total(share: float) -> Locator:
            return page.get_by_text(f"{round(essays * share):,} essays", exact=True)

        def choose(menu: str, option: str, shown: Locator) -> None:
            page.get_by_role("combobox", name=menu).click()
            report(page, f"{menu}: {option}", page.get_by_role("option", name=option).first.click, shown)

        def clear() -> None:
            page.get_by_role("button").filter(has_text="Clear").click()
            total(1).wait_for()

        page.goto(f"{url}/account")
        page.get_by_role("heading", name="Your account").wait_for()
        report(page, "Opening", page.get_by_role("link", name="Library").click, total(1))
        report(page, "Reloading the whole app", lambda: page.reload(wait_until="commit"), total(1))
        for words in ("nordsee FLUT", "的"):
            page.get_by_label("Search", exact=True).fill(words)
            report(page, f"Search: {words}", lambda: page.keyboard.press("Enter"), page.locator("mark").first)
            clear()
        is_filtered = page.locator(".sf-selected").filter(has_not_text=f"{essays:,}")
        choose("State", "Corrected", is_filtered)
        clear()
        page.get_by_role("button", name="Filters").click()
        for menu, option in (("Person", "simulated-1"), ("Label", "topic 0"), ("Metadata", "class")):
            choose(menu, option, is_filtered if menu != "Metadata" else page.get_by_role("combobox", name="Value"))
            if menu == "Metadata":
                choose("Value", "3b", total(0.1))
            clear()
        choose("Order", "Last changed", page.locator(".sf-essay").first.filter(has_text=f" {IMPORTED - 1}"))
        page.get_by_test_id("stTopNavSection").filter(has_text="Campaign").click()
        set_up = page.get_by_role("menuitem", name="Set-up")
        report(page, "Set-up", set_up.click, page.get_by_text("Assign the essays"))


if __name__ == "__main__":
    main()
