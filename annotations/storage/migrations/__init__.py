"""Bringing a database up to this release's schema. Each step is `versions/NNNN_what.py`, whose revision is NNNN."""

import sqlite3
import threading
import time
from pathlib import Path

import sqlalchemy as sa

from segformer.annotations.errors import DatabaseError
from segformer.annotations.storage.migrations.safety_copy import make_safety_copy

FOLDER = Path(__file__).parent
POSTGRESQL_LOCK = 0x5E6F
"""The advisory lock that every writer takes, and a migration too."""
_BUSY_SECONDS = 10
_alembic_lock = threading.Lock()  # Alembic keeps its connection in a global.


def revisions() -> list[str]:
    """All revisions, oldest first.

    They come from the file names, so that opening a database need not import Alembic.
    """
    return sorted(path.name[:4] for path in (FOLDER / "versions").glob("[0-9][0-9][0-9][0-9]_*.py"))


def is_set_up(engine: sa.Engine) -> bool:
    with engine.connect() as connection:
        return _revision(connection) is not None


def upgrade(engine: sa.Engine) -> Path | None:
    """Runs the missing steps in one transaction. Returns the path of the safety copy, if one was made."""
    with engine.connect() as connection:
        is_current = _revision(connection) == revisions()[-1]
        connection.rollback()
        _set_pragma(connection, "journal_mode = WAL")
        if is_current:
            return None
        # SQLite alters a table by dropping it and building it anew, which would delete every row that refers to it.
        _set_pragma(connection, "foreign_keys = OFF")
        with connection.execution_options(writing=True).begin():
            copy = _run_missing_steps(connection)
        _set_pragma(connection, "foreign_keys = ON")
    return copy


def _run_missing_steps(connection: sa.Connection) -> Path | None:
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(POSTGRESQL_LOCK)))
    # Check again: another process may have migrated while this one waited for the lock.
    revision = _revision(connection)
    if revision == revisions()[-1]:
        return None
    copy = make_safety_copy(connection, revision, run_steps) if revision else None
    run_steps(connection, "head")
    return copy


def run_steps(connection: sa.Connection, up_to: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    with _alembic_lock:
        command.upgrade(config, up_to)


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if revision is not None and revision not in revisions():
        raise DatabaseError(
            f"The database was written by a newer release (schema {revision}; this one knows up to {revisions()[-1]}) "
            "and was left untouched: upgrade SegFormer Studio."
        )
    return revision


def _set_pragma(connection: sa.Connection, setting: str) -> None:
    """Sets an SQLite pragma on the raw connection. SQLAlchemy would open a transaction, where it has no effect."""
    driver = connection.connection.driver_connection
    deadline = time.monotonic() + _BUSY_SECONDS
    while isinstance(driver, sqlite3.Connection):
        try:
            driver.execute(f"PRAGMA {setting}").close()
            return
        except sqlite3.OperationalError as error:
            # Of two processes that switch a new file to WAL at once, one is refused instead of being made to wait.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
