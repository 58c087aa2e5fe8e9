"""Copying everything from one database into another of the same schema, whichever back end each is on."""

import errno
import random
import sqlite3
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, cast

import sqlalchemy as sa

from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import purge_index
from segformer.annotations.storage.tables import essays, metadata, sign_in_attempts, tokens

Batch = tuple[sa.Table, list[dict[str, Any]]]

# A browser may hold edits of an essay that the backup lacks, and they must not land on another with its id. The
# number of ids to skip is drawn, since the lost database may have been restored from the same backup.
_SKIPPED_ESSAY_IDS = range(100_000, 900_000)
_ROWS = 200
# Without sessions, restoring brings back none that has ended, and every open page has to be loaded anew.
_LEFT_OUT = {tokens: tokens.c.purpose == "session", sign_in_attempts: sa.true()}


def open_file(path: Path) -> Database:
    return Database.open(sa.URL.create("sqlite", database=str(path)))


def take_snapshot(source: Database, path: Path) -> None:
    """Writes a new SQLite file that holds what `source` does at one moment."""
    if source.path is None:
        with closing(open_file(path)) as copy, copy.writing() as connection, closing(rows_of(source)) as batches:
            replace_rows(connection, batches)
        return
    # SQLite's own copy is ten times as fast, and leaves Python to those who are editing.
    with source.reading() as connection:
        try:
            cast(sqlite3.Connection, connection.connection.driver_connection).execute("VACUUM INTO ?", [str(path)])
        except sqlite3.OperationalError as error:
            raise OSError(errno.EIO, "the disk is full or faulty") from error
    with closing(open_file(path)) as copy, copy.writing() as connection:
        connection.execute(sa.text("PRAGMA secure_delete = ON"))
        for table, condition in _LEFT_OUT.items():
            connection.execute(sa.delete(table).where(condition))


def rows_of(source: Database) -> Generator[Batch, None, None]:
    """All rows as they were at one moment, a few at a time. Writers are not held up."""
    with source.reading() as connection:
        for table in metadata.sorted_tables:
            holds_files = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
            query = sa.select(table).where(~_LEFT_OUT.get(table, sa.false())).order_by(*table.primary_key)
            with connection.execute(query.execution_options(yield_per=1 if holds_files else _ROWS)) as result:
                for rows in result.partitions():
                    yield table, [row._asdict() for row in rows]


def replace_rows(connection: sa.Connection, batches: Iterable[Batch]) -> None:
    """Rows keep their ids, and those that are added later get higher ones."""
    for table in reversed(metadata.sorted_tables):
        connection.execute(sa.delete(table))
    purge_index(connection)
    for table, rows in batches:
        connection.execute(sa.insert(table), rows)
    for table in metadata.sorted_tables:
        if table.autoincrement_column is not None:
            _count_on(connection, table, connection.scalar(sa.select(sa.func.max(table.autoincrement_column))) or 0)


def _count_on(connection: sa.Connection, table: sa.Table, highest: int) -> None:
    """A counter is never set back, which also makes it harmless that PostgreSQL's are outside the transaction."""
    highest += random.choice(_SKIPPED_ESSAY_IDS) if table is essays else 0
    if connection.dialect.name == "postgresql":
        counter = sa.func.pg_get_serial_sequence(table.name, "id")
        connection.execute(sa.select(sa.func.setval(counter, sa.func.greatest(sa.func.nextval(counter), highest))))
    elif table is essays:  # SQLite keeps the other counters above the ids by itself.
        counters = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))
        before = connection.scalar(sa.delete(counters).filter_by(name=table.name).returning(counters.c.seq))
        connection.execute(sa.insert(counters).values(name=table.name, seq=max(before or 0, highest)))
