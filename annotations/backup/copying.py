"""Copying all rows between two databases with the same schema, each on SQLite or PostgreSQL."""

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
from segformer.annotations.storage.tables import essays, metadata, segment_vectors, sign_in_attempts, tokens

Batch = tuple[sa.Table, list[dict[str, Any]]]

# A browser may have unsent edits of an essay that is not in the backup. A restore skips some essay ids, so that those
# edits cannot reach a new essay with the same id. How many is random, because the lost database may itself have been
# restored from the same backup.
_SKIPPED_ESSAY_IDS = range(100_000, 900_000)
_ROWS = 200
# Sessions are not copied, so a restore never revives one that has ended, and every open page has to reload.
# Segments' vectors are computed again when somebody needs them.
_LEFT_OUT = {tokens: tokens.c.purpose == "session", sign_in_attempts: sa.true(), segment_vectors: sa.true()}


def open_file(path: Path) -> Database:
    return Database.open(sa.URL.create("sqlite", database=str(path)))


def take_snapshot(source: Database, path: Path) -> None:
    """Writes a consistent copy of `source` to a new SQLite file."""
    if source.path is None:
        with closing(open_file(path)) as copy, copy.writing() as connection, closing(rows_of(source)) as batches:
            replace_rows(connection, batches)
        return
    # VACUUM INTO is ten times as fast as copying rows, and releases the GIL for the threads that save edits.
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
    """Yields all rows in batches, from one read transaction that blocks no writer."""
    with source.reading() as connection:
        for table in metadata.sorted_tables:
            holds_files = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
            query = sa.select(table).where(~_LEFT_OUT.get(table, sa.false())).order_by(*table.primary_key)
            with connection.execute(query.execution_options(yield_per=1 if holds_files else _ROWS)) as result:
                for rows in result.partitions():
                    yield table, [row._asdict() for row in rows]


def replace_rows(connection: sa.Connection, batches: Iterable[Batch]) -> None:
    """Replaces the rows of every table. Rows keep their ids, and rows added later get higher ones."""
    for table in reversed(metadata.sorted_tables):
        connection.execute(sa.delete(table))
    purge_index(connection)
    for table, rows in batches:
        connection.execute(sa.insert(table), rows)
    for table in metadata.sorted_tables:
        if table.autoincrement_column is not None:
            _advance_sequence(
                connection, table, connection.scalar(sa.select(sa.func.max(table.autoincrement_column))) or 0
            )


def _advance_sequence(connection: sa.Connection, table: sa.Table, highest: int) -> None:
    """Moves the table's id sequence past `highest`.

    It never moves back, so it does no harm that PostgreSQL's sequences are not rolled back with a transaction.
    """
    highest += random.choice(_SKIPPED_ESSAY_IDS) if table is essays else 0
    if connection.dialect.name == "postgresql":
        counter = sa.func.pg_get_serial_sequence(table.name, "id")
        connection.execute(sa.select(sa.func.setval(counter, sa.func.greatest(sa.func.nextval(counter), highest))))
    elif table is essays:  # SQLite advances the other tables' sequences by itself.
        counters = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))
        before = connection.scalar(sa.delete(counters).filter_by(name=table.name).returning(counters.c.seq))
        connection.execute(sa.insert(counters).values(name=table.name, seq=max(before or 0, highest)))
