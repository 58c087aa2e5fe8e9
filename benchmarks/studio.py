"""A real server with its model, a browser, and real essays that it has not seen, for the benchmarks that time them."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import httpx
from playwright.sync_api import Browser, Page, expect, sync_playwright

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.reading import read_path
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from tests.browser.server import Server

PATIENCE_MS = 300_000


class Texts:
    """Consecutive sentences of English Wikipedia. None is given twice, so none is in a cache."""

    def __init__(self, corpora: Path) -> None:
        records = read_path(corpora / "wiki-en.train.jsonl.xz")
        self._sentences = (sentence for record in records for sentence in record.essay.sentences)

    def essay(self, sentences: int) -> Essay:
        some = list(islice(self._sentences, sentences))
        return Essay.from_sentences(some, id=some[0][:40], language="en", paragraph_starts=range(0, sentences, 4))


@contextmanager
def chromium() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    return page


class Studio:
    """The server as the editor's script sees it, and its database."""

    def __init__(self, server: Server, database: Database) -> None:
        self.server = server
        self.url = server.url
        me = local_person(database)
        self.project = (database, me, default_project(database, me).id)
        self._client = httpx.Client(
            base_url=f"{server.url}/ui/editor/",
            timeout=PATIENCE_MS / 1000,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            trust_env=False,
        )

    def add(self, essay: Essay) -> int:
        return add_records(*self.project, [Record(essay=essay)])[0].essay_id

    def ask(self, route: str, essay_id: int, **body: object) -> Any:
        answer = self._client.post(route, json={"essay": essay_id, "split_revision": 0, **body})
        return answer.raise_for_status().json()

    def segment(self, essay_id: int) -> None:
        """What the editor asks for when an essay is opened for the first time."""
        length = len(self.ask("open", essay_id)["sentences"])
        boundaries = self.ask("propose-first", essay_id)["boundaries"]
        self.ask("steps", essay_id)
        self.ask("pass", essay_id, step=0, head=None, first=0, end=min(length, 120))
        self.ask("describe", essay_id, levels=dict.fromkeys(boundaries, 1))


@contextmanager
def studio(page: Page) -> Iterator[Studio]:
    """Leaves `page` on the first screen, with the model loaded."""
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/studio.db"
        with Server(Path(folder, "home"), DATABASE_URL=url) as server, closing(Database.open(url)) as database:
            page.goto(server.url)
            page.get_by_text("The model is ready").wait_for()
            yield Studio(server, database)
