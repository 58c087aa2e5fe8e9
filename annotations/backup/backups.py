"""Backing up everything that is stored, and restoring it on either back end."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import sqlalchemy as sa

from segformer.annotations.backup import backup_file
from segformer.annotations.backup.copying import open_file, replace_rows, rows_of, take_snapshot
from segformer.annotations.backup.keeping_access import keep_access, read_access
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.accounts import any_account
from segformer.annotations.identity.people import Person
from segformer.annotations.jobs import end_claims
from segformer.annotations.library.projects import DEFAULT_NAME
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import edits, essays, model_archives, now, people, projects
from segformer.corpus.counting import counted
from segformer.corpus.errors import UserError
from segformer.corpus.home import home_folder
from segformer.corpus.outputs import check_output
from segformer.corpus.scratch import scratch_folder

ACCESS_FROM_BACKUP = (
    "Passwords, roles, links and tokens are those of the backup, because this database did not hold the same "
    "installation. If you have ended anybody's access since the backup was made, end it again."
)


@dataclass(frozen=True)
class ContentCounts:
    """How many projects, essays, edits, accounts and models a database has."""

    projects: int
    essays: int
    edits: int
    accounts: int
    models: int
    is_empty: bool
    """True if it has nothing but what the app creates on first start."""

    def __str__(self) -> str:
        parts = {"project": self.projects, "essay": self.essays, "edit": self.edits, "account": self.accounts}
        listed = ", ".join(counted(number, noun) for noun, number in parts.items())
        return f"{listed} and {counted(self.models, 'fine-tuned model')}"


@dataclass(frozen=True)
class Restored:
    contents: ContentCounts
    safety_copy: Path | None
    """A backup of what was overwritten."""
    notes: tuple[str, ...]
    """What an admin must know about people's access now."""


def backup_name(label: str = "segformer-backup") -> str:
    return f"{label}-{now():%Y-%m-%dT%H%M%SZ}.zip"


@needs("admin")
def count_contents(database: Database, actor: Person) -> ContentCounts:
    with database.reading() as connection:
        return _count_contents(connection)


@needs("admin")
def write_backup(database: Database, actor: Person, stream: IO[bytes]) -> ContentCounts:
    """Writes a consistent backup to `stream`. Other people can go on editing meanwhile."""
    if database.is_in_memory:
        raise UserError("This database is only in memory, and cannot be backed up.")
    with _scratch(home_folder()) as folder:
        return _write(database, stream, folder)


@needs("admin")
def save_backup(database: Database, actor: Person, path: Path, *, overwrite: bool = False) -> ContentCounts:
    """Writes a backup to `path` atomically. Only the file's owner can read it."""
    check_output(path, overwrite=overwrite, is_backup=True)
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a file: choose another path.")
    # Refuse an empty database. A scheduled job that rotates backups would soon have only empty ones.
    if count_contents(database, actor).is_empty:
        raise UserError(
            f"The database {database.name} holds nothing to back up: "
            "set SEGFORMER_HOME and DATABASE_URL as for the server."
        )
    return _save(database, path.resolve())


@needs("admin")
def restore_backup(database: Database, actor: Person, path: Path, *, overwrite: bool = False) -> Restored:
    """Replaces the database's contents with the backup's.

    This is one transaction, so a failure changes nothing and a running server never sees a partial restore. Accounts,
    roles, links and tokens stay as they are if the backup is of this same installation.
    """
    with _scratch(home_folder()) as folder:
        backup_file.unpack(path, file := folder / backup_file.DATABASE)
        with closing(open_file(file)) as snapshot, database.writing() as connection:
            before = _count_contents(connection)
            if not (before.is_empty or overwrite):
                raise UserError(
                    f"The database {database.name} already holds {before}: "
                    "restore into an empty one, or add --overwrite to replace all of it."
                )
            if connection.dialect.name == "postgresql":
                connection.execute(sa.text("SET LOCAL idle_in_transaction_session_timeout = 0"))
            # The safety copy is made while we hold the write lock, so that it has every edit.
            draft = None if before.is_empty else folder / backup_name("before-restore")
            if draft:
                _save(database, draft)
            notes = _replace_contents(connection, snapshot)
            # Moved into place last, so that a restore that fails or is killed leaves no copy of the database behind.
            safety_copy = draft.replace(home_folder() / draft.name) if draft else None
            return Restored(_count_contents(connection), safety_copy, tuple(notes))


def _replace_contents(connection: sa.Connection, snapshot: Database) -> list[str]:
    access = read_access(connection)
    with closing(rows_of(snapshot)) as batches:
        replace_rows(connection, batches)
    # Take running jobs from their workers, which would otherwise skip the essays that they did before the restore.
    end_claims(connection)
    if snapshot.identity == access.identity:
        return keep_access(connection, access)
    return [ACCESS_FROM_BACKUP] if any_account(connection) else []


def _save(source: Database, path: Path) -> ContentCounts:
    with _scratch(path.parent) as folder:
        draft = folder / "backup.zip"
        draft.touch(0o600)
        with draft.open("wb") as file:
            contents = _write(source, file, folder)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return contents


def _write(source: Database, stream: IO[bytes], folder: Path) -> ContentCounts:
    take_snapshot(source, file := folder / backup_file.DATABASE)
    with closing(open_file(file)) as snapshot, snapshot.reading() as connection:
        contents = _count_contents(connection)
    backup_file.pack(file, stream)
    return contents


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """A private temporary folder in `parent`. The system's temporary folder is often small or in memory."""
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(parent) as folder:
            yield folder
    except OSError as error:
        raise UserError(f"Nothing was changed, since {parent} cannot be written to ({error.strerror}).") from error


def _count_contents(connection: sa.Connection) -> ContentCounts:
    def count(table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
        return connection.execute(sa.select(sa.func.count()).select_from(table).where(*conditions)).scalar_one()

    counts = {"essays": count(essays), "edits": count(edits), "models": count(model_archives)}
    counts["accounts"] = count(people, people.c.password_hash.is_not(None))
    known = connection.execute(sa.select(projects.c.name, projects.c.guidelines, projects.c.labels)).all()
    is_set_up = any(tuple(project) != (DEFAULT_NAME, "", []) for project in known)
    return ContentCounts(projects=len(known), is_empty=not (is_set_up or any(counts.values())), **counts)
