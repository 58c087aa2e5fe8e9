"""A large campaign: its pages, and many annotators saving at once."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import Annotated

import typer
from playwright.sync_api import Locator, Page

from benchmarks.harness.browser import chromium, new_page
from benchmarks.harness.campaign import add_campaign, shuffled_samples
from benchmarks.harness.corpora import write_corpus
from benchmarks.harness.server import Server, Studio, new_studio
from benchmarks.harness.tables import Row, print_table
from benchmarks.harness.timing import SEGFORMER, print_waits, run_python, seconds, wait_row
from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.campaign.members import add_members
from segformer.annotations.campaign.queues import next_essay
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.marks import Edit
from segformer.annotations.editor.saving import save_edits
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.sessions import accept_invitation, signed_in_person
from segformer.annotations.library.projects import default_project
from segformer.corpus.values.record import Record

PASSWORD = "a simulated password"
IDLE = "[data-test-script-state=notRunning]"


def pages(essays: Annotated[int, typer.Option(min=20)] = 5000) -> None:
    """How long the library, the set-up and the dashboard take with many essays.

    Each step is timed in Chromium, from the key or click until its result is on the screen.
    """
    with new_studio() as studio, chromium() as browser:
        add_campaign(studio, essays)
        with studio.serve("--no-worker") as server:
            page = new_page(browser)
            page.goto(f"{server.url}/account")
            page.get_by_role("heading", name="Your account").wait_for()
            print_table([f"{essays:,} essays", "seconds"], _steps(page, essays))


def _steps(page: Page, essays: int) -> Iterator[Row]:
    everything = page.get_by_text(f"{essays:,} essays", exact=True)
    filtered = page.locator(".sf-selected").filter(has_not_text=f"{essays:,}")

    def step(name: str, action: Callable[[], object], result: Locator) -> Row:
        page.wait_for_selector(IDLE)
        return [name, f"{seconds(action) + seconds(result.wait_for):.2f}"]

    def choose(menu: str, option: str, result: Locator) -> Row:
        page.get_by_role("combobox", name=menu).click()
        return step(f"{menu}: {option}", page.get_by_role("option", name=option).first.click, result)

    def clear() -> None:
        page.get_by_role("button").filter(has_text="Clear").click()
        everything.wait_for()

    def open_from_menu(name: str, result: Locator) -> Row:
        page.get_by_test_id("stTopNavSection").filter(has_text="Campaign").click()
        return step(name, page.get_by_role("menuitem", name=name).click, result)

    yield step("Library", page.get_by_role("link", name="Library").click, everything)
    yield step("reloading the whole app there", lambda: page.reload(wait_until="commit"), everything)
    for words in ("nordsee FLUT", "的"):
        page.get_by_label("Search", exact=True).fill(words)
        yield step(f"Search: {words}", lambda: page.keyboard.press("Enter"), page.locator("mark").first)
        clear()
    page.get_by_role("button", name="Filters").click()
    for menu, option in (("State", "Gold"), ("Person", "simulated-1"), ("Label", "topic 0")):
        yield choose(menu, option, filtered)
        clear()
    yield choose("Metadata", "class", page.get_by_role("combobox", name="Value"))
    yield choose("Value", "3b", filtered)
    clear()
    yield choose("Order", "Last changed", page.locator(".sf-essay").first.filter(has_text=f" {essays - 1}"))
    yield open_from_menu("Set-up", page.get_by_text("Assign the essays"))
    fifth_chart = page.locator(".js-plotly-plot").nth(4)
    yield open_from_menu("Dashboard", fifth_chart)
    yield step("reloading the whole app there", lambda: page.reload(wait_until="commit"), fifth_chart)


def saves(
    annotators: Annotated[int, typer.Option(min=1)] = 20,
    essays: Annotated[int, typer.Option(min=1, help="How many essays are imported meanwhile.")] = 500,
    rate: Annotated[float, typer.Option(min=0.1, help="Edits a second by each annotator.")] = 3,
) -> None:
    """The wait for a save while many simulated annotators edit and essays are imported.

    Unlike the editor, they never send an edit again. The command fails if any edit is refused or lost.
    """
    with new_studio() as studio:
        after_many_edits = _save_after_many_edits()
        for essay in shuffled_samples(annotators, 149):
            studio.add(essay)
        add_account(studio.database, studio.me, "leader", PASSWORD)
        links = add_members(*studio.project, [f"simulated-{number}" for number in range(annotators)], "annotator")
        assign_essays(*studio.project)
        sessions = [accept_invitation(studio.database, link, PASSWORD) for link in links.values()]
        file = write_corpus((Record(essay=each) for each in shuffled_samples(essays, 150)), studio.home / "more.jsonl")
        project = default_project(studio.database, studio.me).name
        command = (*SEGFORMER, "import", file, "--project", project, "--no-propose")
        done = threading.Event()
        with studio.serve("--no-worker") as server, ThreadPoolExecutor(annotators) as threads:
            editing = [threads.submit(_edit_until, done, studio, server, session, rate) for session in sessions]
            try:
                taken = run_python(studio.home, *command, DATABASE_URL=studio.database_url).seconds
            finally:
                done.set()
            waits = [wait for each in editing for wait in each.result()]
    during_import = wait_row(f"a save, while {essays} essays are imported in {taken:.1f} s; no edit is lost", waits)
    print_waits([during_import, after_many_edits])


def _edit_until(done: threading.Event, studio: Studio, server: Server, session: str, rate: float) -> list[float]:
    """Edits as the person who is signed in with `session`, and returns how long each save took."""
    database, _, project_id = studio.project
    person = signed_in_person(database, session)
    essay_id = person and next_essay(database, person, project_id)
    assert person and essay_id
    offsets, random = open_essay(database, person, essay_id).essay.offsets[1:], Random(person.id)
    cookie = f"segformer_{database.identity}={session}"
    waits: list[float] = []
    meant: dict[int, bool] = {}
    while not done.wait(random.uniform(0, 2 / rate)):
        offset, value = random.choice(offsets), random.random() < 0.5
        meant[offset] = value
        edit = {"seq": len(waits) + 1, "kind": "boundary", "offset": offset, "value": value}
        waits.append(seconds(server.ask, "save", essay_id, cookie, client="tab", edits=[edit]))
    stored = open_essay(database, person, essay_id)
    assert (stored.revision, stored.marks["boundary"]) == (len(waits), meant), f"{person.name} lost an edit."
    return waits


def _save_after_many_edits() -> Row:
    (essay,), random = shuffled_samples(1, 5000), Random(0)
    offsets = essay.offsets[1:]
    edits = [Edit("tab", seq, "boundary", random.choice(offsets), random.random() < 0.2) for seq in range(1, 10_101)]
    with new_studio() as studio:
        where = (studio.database, studio.me, studio.add(essay), "tab")
        save_edits(*where, edits[:10_000])
        waits = [seconds(save_edits, *where, [edit]) for edit in edits[10_000:]]
    return wait_row("storing an edit, in 5,000 sentences after 10,000 edits", waits)
