"""A throw-away PostgreSQL server, and the fixtures that put a test on it."""

import atexit
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from functools import cache
from itertools import count
from pathlib import Path

import psycopg
import pytest

from segformer.annotations.storage.database import Database
from tests.jobs.waiting import eventually

# The server refuses to run as root.
_OWNER = {"user": "nobody"} if os.geteuid() == 0 else {}
_SETTINGS = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "shared_buffers=32MB"]


class Postgres:
    def __init__(self, programs):
        self.programs = programs
        self.password = secrets.token_hex(8)
        self.folder = Path(tempfile.mkdtemp(prefix="segformer-postgres-"))
        self._numbers = count(1)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        if _OWNER:
            shutil.chown(self.folder, **_OWNER)
        (self.folder / "password").write_text(self.password)
        options = ["-U", "studio", "--pwfile=password", "--auth=password", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(
            [programs / "initdb", "data", *options], cwd=self.folder, capture_output=True, check=True, **_OWNER
        )
        self.start()
        self.execute("CREATE DATABASE migrated")
        Database.open(self.url("migrated")).close()

    def url(self, name):
        return f"postgres://studio:{self.password}@127.0.0.1:{self.port}/{name}"

    def new_database(self, *, migrated=True, options=""):
        """The address of a new database: a copy of one that was opened once, or without any table."""
        name = f"studio_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {'migrated' if migrated else 'template0'} {options}")
        return self.url(name)

    def drop(self, url):
        self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def start(self):
        command = [self.programs / "postgres", "-D", "data", "-p", str(self.port), *(f"--{each}" for each in _SETTINGS)]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **_OWNER)
        eventually(self._answers)

    def stop(self):
        """As in a crash: connections are cut, and the next start has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            self.execute("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True


@cache
def shared_server():
    """Started by the first test that asks for it."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *map(str, debian)]))
    if initdb is None:
        give_up = pytest.fail if os.environ.get("SEGFORMER_TEST_POSTGRES") == "required" else pytest.skip
        give_up("PostgreSQL's server is not installed (on Debian: apt-get install postgresql).")
    server = Postgres(Path(initdb).resolve().parent)
    atexit.register(server.remove)
    return server


@pytest.fixture
def postgres():
    """A test that stops the server must start it again."""
    return shared_server()


@pytest.fixture
def postgres_url(postgres):
    url = postgres.new_database()
    yield url
    postgres.drop(url)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, home, monkeypatch):
    """Runs the test once on each back end, with DATABASE_URL set."""
    home.mkdir(exist_ok=True)
    url = f"sqlite:///{home}/studio.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")
    monkeypatch.setenv("DATABASE_URL", url)
    return url
