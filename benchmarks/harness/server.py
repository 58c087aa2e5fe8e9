"""Runs `segformer serve` on data of its own."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx

from benchmarks.harness.timing import SEGFORMER, environment
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.model_versions import activate_version, add_version
from segformer.annotations.storage.database import Database
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.model.checkpoints.archive import pack
from segformer.model.checkpoints.checkpoint import Checkpoint

TIMEOUT_SECONDS = 900


class Server:
    """A running server, with the requests that the editor sends to it."""

    def __init__(self, url: str, pid: int) -> None:
        self.url, self.pid = url, pid
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        self.client = httpx.Client(base_url=url, timeout=TIMEOUT_SECONDS, limits=limits, trust_env=False)

    def ask(self, route: str, essay_id: int, cookie: str = "", **body: object) -> Any:
        body |= {"essay": essay_id, "split_revision": 0}
        return self.client.post(f"/ui/editor/{route}", json=body, headers={"Cookie": cookie}).raise_for_status().json()

    def segment(self, essay_id: int) -> None:
        """Sends the editor's requests for an essay that is opened for the first time."""
        length = len(self.ask("open", essay_id)["sentences"])
        boundaries = self.ask("propose-first", essay_id)["boundaries"]
        self.ask("steps", essay_id)
        self.ask("pass", essay_id, step=0, head=None, first=0, end=min(length, 120))
        self.ask("describe", essay_id, levels=dict.fromkeys(boundaries, 1))

    def is_up(self) -> bool:
        with suppress(httpx.TransportError):
            return self.client.get("/_stcore/health").is_success
        return False


@contextmanager
def serve(home: Path, *flags: str, port: int | None = None, **variables: str) -> Iterator[Server]:
    port = port or free_port()
    command = [sys.executable, *SEGFORMER, "serve", "--port", str(port), *flags]
    log = home / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, env=environment(home) | variables, stdout=output, stderr=output)
    try:
        server = Server(f"http://127.0.0.1:{port}", process.pid)
        while not server.is_up():
            if process.poll() is not None:
                sys.exit(f"Error: the server did not start.\n{log.read_text()}")
            time.sleep(0.02)
        yield server
    finally:
        process.kill()
        process.wait()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Studio:
    """A data folder with a database, which a benchmark can fill before it starts the server and while that runs."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.database_url = f"sqlite:///{home}/benchmark.db"
        self.database = Database.open(self.database_url)
        self.me = local_person(self.database)
        self.project = (self.database, self.me, default_project(self.database, self.me).id)
        """The first three arguments of most functions in `segformer.annotations`."""

    def add(self, essay: Essay) -> int:
        return add_records(*self.project, [Record(essay=essay)])[0].essay_id

    def use_model(self, model: str) -> None:
        checkpoint = Checkpoint.open(model)
        version = add_version(*self.project, archive=pack(checkpoint.folder), hash=checkpoint.hash, languages=("en",))
        activate_version(*self.project, version.number)

    @contextmanager
    def serve(self, *flags: str) -> Iterator[Server]:
        with serve(self.home, *flags, DATABASE_URL=self.database_url) as server:
            yield server


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def new_studio(model: str | None = None) -> Iterator[Studio]:
    with temporary_folder() as home, closing((studio := Studio(home)).database):
        if model:
            studio.use_model(model)
        yield studio
