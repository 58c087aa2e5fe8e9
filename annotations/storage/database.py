"""Opening the database, and its two kinds of transaction."""

import copy
import glob
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, Self, cast

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError
from sqlalchemy.util import LRUCache

from segformer.annotations.errors import DatabaseError, NoDatabaseError, NoSpaceError
from segformer.annotations.storage import migrations
from segformer.annotations.storage.tables import installation, new_identity, now
from segformer.corpus.errors import InputError
from segformer.corpus.home import home_folder, home_path, make_private
from segformer.corpus.scratch import remove_leftovers
from segformer.corpus.values.essay import Essay

Admission = Callable[[Essay], None]
Connection = sa.Connection
OLDEST_SQLITE = (3, 35)
"""The first version that supports RETURNING."""
BUSY_SECONDS = 30
TRIAL_WRITE_SECONDS = 1
"""How long a successful trial write is trusted. Anybody can call /health, and must not keep the disk busy that way."""
NO_SPACE_SECONDS = 30
"""How long /health reports a full disk after a write failed, unless an edit is saved in the meantime."""
IDENTITY_SECONDS = 2
"""How long a running server takes to notice that a backup of another installation was restored under it."""
_compiled: LRUCache[Any, Any] = LRUCache(500)
_copying_empty_database = threading.Lock()
_SQLITE_ERRORS = {
    sqlite3.SQLITE_BUSY: "is locked by another program",
    sqlite3.SQLITE_LOCKED: "is locked by another program",
    sqlite3.SQLITE_FULL: "cannot grow, because the space for it is full",
    sqlite3.SQLITE_CORRUPT: "is damaged",
    sqlite3.SQLITE_NOTADB: "is damaged, or is not a database",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check that its folder exists and may be written to",
    sqlite3.SQLITE_READONLY: "is read-only",
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk is full or faulty",
}
_NO_SPACE = (_SQLITE_ERRORS[sqlite3.SQLITE_FULL], _SQLITE_ERRORS[sqlite3.SQLITE_IOERR])
_POSTGRESQL_ERRORS = {
    "55P03": _SQLITE_ERRORS[sqlite3.SQLITE_BUSY],
    "53100": _SQLITE_ERRORS[sqlite3.SQLITE_FULL],
    "25006": _SQLITE_ERRORS[sqlite3.SQLITE_READONLY],
}


class Database:
    """Safe to share between threads. Get one from `open` or `in_memory`."""

    def __init__(self, engine: sa.Engine, admit: Admission | None = None) -> None:
        self.engine = engine
        self.admit = admit
        is_sqlite = engine.dialect.name == "sqlite"
        self.path = Path(engine.url.database) if is_sqlite and engine.url.database else None
        self.is_in_memory = is_sqlite and self.path is None
        self.name = "in memory" if self.is_in_memory else str(self.path or _without_credentials(engine.url))
        self.safety_copy: Path | None = None
        """The path of the copy from before the migration, if opening the database migrated it."""
        self._file: os.stat_result | None = None
        self._identity = ("", float("-inf"))
        self._write_check: Callable[[Connection], None] | None = None
        self._trial_written_at = float("-inf")
        self._no_space = ("", float("-inf"))
        # Waiting for SQLite's lock means polling, so the writers of one process queue on this lock instead.
        self._write_lock: AbstractContextManager[object] = threading.RLock() if is_sqlite else nullcontext()
        self._read_lock = self._write_lock if self.is_in_memory else nullcontext()
        if is_sqlite:
            sa.event.listen(engine, "connect", _configure_sqlite)
            sa.event.listen(engine, "begin", _begin_sqlite)

    @classmethod
    def open(cls, url: str | sa.URL | None = None, *, create: bool = True) -> Self:
        """Opens and migrates the database at `url`, or else at DATABASE_URL, or else in the data folder.

        With `create=False`, it must exist already.
        """
        database = cls(_engine(url or os.environ.get("DATABASE_URL"), home_folder if create else home_path))
        remove_leftovers(home_path())
        if database.path:
            remove_leftovers(database.path.parent)
            _protect_orphaned_log(database.path)
        try:
            with database._translating_errors():
                if not create:
                    database._check_existence()
                database.safety_copy = migrations.upgrade(database.engine)
        except BaseException:
            database.close()
            raise
        if database.path:
            database._file = database.path.stat()
            _make_files_private(database.path)
        return database

    @classmethod
    def in_memory(cls, max_bytes: int | None = None, admit: Admission | None = None, last_essay_id: int = 0) -> Self:
        """An empty database that is never written to disk, and is freed with its last reference.

        `admit` is called with each essay before it is added, and raises to refuse it. Essay ids start after
        `last_essay_id`.
        """
        connection = sqlite3.connect(":memory:", check_same_thread=False)
        with _copying_empty_database:
            _empty_database().backup(connection)
        connection.execute("PRAGMA temp_store = MEMORY")
        if max_bytes is not None:
            (page_size,) = connection.execute("PRAGMA page_size").fetchone()
            connection.execute(f"PRAGMA max_page_count = {max_bytes // page_size}")
        with connection:
            connection.execute("DELETE FROM sqlite_sequence WHERE name = 'essays'")
            connection.execute("INSERT INTO sqlite_sequence VALUES ('essays', ?)", (last_essay_id,))
        database = cls(_engine_on(connection), admit)
        with database.writing() as transaction:
            transaction.execute(sa.update(installation).values(identity=new_identity()))
        return database

    @property
    def identity(self) -> str:
        """The installation's random id, by which a browser tells this database from another at the same address."""
        identity, read_at = self._identity
        if time.monotonic() - read_at >= IDENTITY_SECONDS:
            with self.reading() as connection:
                identity = connection.execute(sa.select(installation.c.identity)).scalar_one()
            self._identity = (identity, time.monotonic())
        return identity

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A read transaction: a consistent view that blocks no writer. Transactions do not nest."""
        self._check_file()
        with self._translating_errors(), self._read_lock, self.engine.connect() as connection:
            if self.engine.dialect.name == "postgresql":
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self, *, one_essay: bool = False) -> Iterator[sa.Connection]:
        """A write transaction, committed to disk when the block ends. Keep it short: there is one writer at a time.

        On PostgreSQL, transactions with `one_essay` run concurrently. They must call `lock_essay` first.
        """
        self._check_file()
        with (
            self._remembering_a_full_disk(),
            self._translating_errors(),
            self._write_lock,
            self.engine.connect() as connection,
            connection.execution_options(writing=True).begin(),
        ):
            if self.engine.dialect.name == "postgresql":
                from segformer.annotations.storage.postgresql import acquire_write_lock

                acquire_write_lock(connection, BUSY_SECONDS, shared=one_essay)
            if self._write_check:
                self._write_check(connection)
            yield connection
        if one_essay:
            self._no_space = ("", float("-inf"))

    def with_write_check(self, check: Callable[[Connection], None]) -> Self:
        """The same database, in which `check` runs at the start of each write transaction and raises to refuse it."""
        checked = copy.copy(self)
        checked._write_check = check
        return checked

    def check_writable(self) -> None:
        """Raises the error that saving an edit would raise now, if any."""
        # On a nearly full disk, the small trial write can succeed while edits fail.
        message, failed_at = self._no_space
        if time.monotonic() - failed_at < NO_SPACE_SECONDS:
            raise NoSpaceError(message, detail=self.name)
        if time.monotonic() - self._trial_written_at >= TRIAL_WRITE_SECONDS:
            # Write through a copy, so that a failed trial is not remembered and the next can find that there is room.
            with copy.copy(self).writing(one_essay=True) as connection:
                connection.execute(sa.update(installation).values(checked_at=now()))
            self._trial_written_at = time.monotonic()

    def close(self) -> None:
        self.engine.dispose()

    def _check_existence(self) -> None:
        # Connecting would create an SQLite file.
        if (self.path and not self.path.exists()) or not migrations.is_set_up(self.engine):
            raise NoDatabaseError(
                f"There is no database at {self.name}: set SEGFORMER_HOME and DATABASE_URL as for the server."
            )

    def _check_file(self) -> None:
        # SQLite would go on writing to a deleted file, and report every edit as saved.
        if self.path is None:
            return
        try:
            file = self.path.stat()
        except OSError as error:
            raise DatabaseError(
                "The database is gone: it was moved or deleted while in use.", detail=self.name
            ) from error
        if self._file and not os.path.samestat(file, self._file):
            raise DatabaseError("The database was replaced by another file while in use: restart.", detail=self.name)

    @contextmanager
    def _remembering_a_full_disk(self) -> Iterator[None]:
        try:
            yield
        except NoSpaceError as error:
            self._no_space = (str(error), time.monotonic())
            raise

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except (DataError, UnicodeEncodeError, OverflowError) as error:
            raise InputError("A character or a number in this input cannot be stored.") from error
        except (DBAPIError, sqlite3.Error, sa.exc.TimeoutError) as error:
            problem = _describe(error)
            kind = NoSpaceError if problem in _NO_SPACE else DatabaseError
            raise kind(f"The database {problem}.", detail=f"{self.name}: {_driver_message(error)}") from error


def check_sqlite_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise DatabaseError(
            f"SegFormer Studio needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, but this Python has SQLite "
            f"{sqlite3.sqlite_version}: install it with a Python that has a newer one, such as conda-forge's or uv's."
        )


def _describe(error: Exception) -> str:
    if isinstance(error, sa.exc.TimeoutError):
        return "is too busy to answer"
    cause = getattr(error, "orig", error)
    if not hasattr(cause, "sqlstate"):
        return _SQLITE_ERRORS.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF, "cannot be used")
    is_away = cause.sqlstate is None or cause.sqlstate.startswith(("08", "57P"))
    return _POSTGRESQL_ERRORS.get(cause.sqlstate, "cannot be reached" if is_away else "cannot be used")


def _driver_message(error: Exception) -> str:
    """The first line of the driver's message. Further lines can quote the user's text."""
    first_line = str(getattr(error, "orig", error)).partition("\n")[0]
    return first_line.rpartition("failed: ")[2].removeprefix("FATAL:").strip()


def _without_credentials(url: sa.URL) -> sa.URL:
    return sa.URL.create("postgresql", host=url.host, port=url.port, database=url.database)


def _protect_orphaned_log(path: Path) -> None:
    """Raises if the database file is missing but its write-ahead log is not. SQLite would delete that log."""
    log = Path(f"{path}-wal")
    if log.exists() and log.stat().st_size and not path.exists():
        raise DatabaseError(
            f"The database is gone, but its latest changes are still in {log.name}: "
            "put it back, or delete that file to start with an empty database.",
            detail=str(path),
        )


def _make_files_private(path: Path) -> None:
    """Makes the database, its logs and its pre-migration copies private. SQLite gives a new log the database's mode."""
    for ending in ("", "-wal", "-shm", ".*.backup"):
        for file in path.parent.glob(glob.escape(path.name) + ending):
            make_private(file)


def _engine(address: str | sa.URL | None, home: Callable[[], Path] = home_folder) -> sa.Engine:
    try:
        url = sa.make_url(address) if address else sa.URL.create("sqlite", database=str(home() / "studio.db"))
    except (ArgumentError, ValueError) as error:
        raise DatabaseError("DATABASE_URL is not an address such as sqlite:///studio.db or postgres://...") from error
    if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
        from segformer.annotations.storage.postgresql import engine_for

        return engine_for(url)
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:"):
        raise DatabaseError("DATABASE_URL must name an SQLite file or a PostgreSQL database.")
    url = url.set(database=str(Path(str(url.database)).absolute()))
    return _sqlite_engine(url, connect_args={"timeout": BUSY_SECONDS}, max_overflow=-1)


def _engine_on(connection: sqlite3.Connection) -> sa.Engine:
    return _sqlite_engine("sqlite://", creator=lambda: connection, poolclass=sa.StaticPool)


def _sqlite_engine(url: str | sa.URL, **options: Any) -> sa.Engine:
    """An SQLite engine. All share one statement cache, so that statements are not compiled for each demo visitor."""
    check_sqlite_version()
    engine = sa.create_engine(url, hide_parameters=True, execution_options={"compiled_cache": _compiled}, **options)
    engine.dialect = _sqlite_dialect()  # the cache key includes the dialect object
    return engine


@cache
def _sqlite_dialect() -> sa.Dialect:
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).connect() as connection:
        return connection.dialect


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")


def _begin_sqlite(connection: sa.Connection) -> None:
    driver = cast(sqlite3.Connection, connection.connection.driver_connection)
    if not connection.get_execution_options().get("writing"):
        driver.execute("BEGIN")
        return
    # Poll ourselves: SQLite backs off to 100 ms, and so misses the gaps between another process's transactions.
    deadline = time.monotonic() + BUSY_SECONDS
    driver.execute("PRAGMA busy_timeout = 1")
    try:
        while not driver.in_transaction:
            try:
                # IMMEDIATE, because a transaction that reads first and writes later fails instead of waiting for the
                # lock.
                driver.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
    finally:
        driver.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")


@cache
def _empty_database() -> sqlite3.Connection:
    """A migrated, empty database. It is built once per process, and `in_memory` copies it."""
    connection = sqlite3.connect(":memory:")
    database = Database(_engine_on(connection))
    migrations.upgrade(database.engine)
    connection.backup(image := sqlite3.connect(":memory:", check_same_thread=False))
    database.close()
    return image
