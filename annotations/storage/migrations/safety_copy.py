"""The copy that is made before a migration: an SQLite file of the old schema, which `segformer restore` reads."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from segformer.annotations.errors import DatabaseError
from segformer.annotations.storage.search_index import INDEX
from segformer.corpus.home import home_folder
from segformer.corpus.scratch import scratch_folder

Builder = Callable[[sa.Connection, str], None]
"""Brings a database to the schema of a revision."""


def make_safety_copy(connection: sa.Connection, revision: str, build: Builder) -> Path:
    """Copies the database atomically. The caller holds the write lock, so the copy has every edit."""
    url = connection.engine.url
    is_file = connection.dialect.name == "sqlite"
    stem = url.database if is_file else home_folder() / re.sub(r"[^\w.]", "-", f"postgresql-{url.host}-{url.database}")
    path = Path(f"{stem}.{revision}.backup")
    try:
        with scratch_folder(path.parent) as folder:
            (draft := folder / path.name).touch(0o600)
            if is_file:
                with closing(sqlite3.connect(str(url.database))) as source, closing(sqlite3.connect(draft)) as copy:
                    source.backup(copy)
            else:
                _copy_rows(connection, revision, build, draft)
            draft.replace(path)
    except (OSError, sqlite3.Error, sa.exc.OperationalError) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "orig", error)
        raise DatabaseError(
            f"The database was not migrated, because its copy {path} cannot be made first ({cause})."
        ) from error
    return path


def _copy_rows(source: sa.Connection, revision: str, build: Builder, path: Path) -> None:
    """Copies PostgreSQL's rows to an SQLite file.

    The tables are reflected, since `tables.py` has only the new schema.
    """
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), poolclass=sa.NullPool, hide_parameters=True)
    schema = sa.MetaData()
    sa.event.listen(schema, "column_reflect", _keep_nulls)
    with engine.begin() as copy:
        build(copy, revision)
        schema.reflect(copy, only=lambda name, _: not name.startswith(INDEX))
        for table in schema.tables.values():
            copy.execute(sa.delete(table))
            holds_files = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
            with source.execute(sa.select(table).execution_options(yield_per=1 if holds_files else 200)) as result:
                for rows in result.partitions():
                    copy.execute(sa.insert(table), [row._asdict() for row in rows])


def _keep_nulls(_: sa.Inspector, __: sa.Table, column: dict[str, object]) -> None:
    if isinstance(column["type"], sa.JSON):
        column["type"] = sa.JSON(none_as_null=True)
