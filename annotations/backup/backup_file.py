"""The backup file: a ZIP with `backup.json` and `studio.db`, an SQLite database in the schema of its release."""

import json
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import IO

from segformer.annotations.storage import migrations
from segformer.annotations.storage.tables import now
from segformer.corpus.errors import InputError
from segformer.corpus.outputs import BACKUP_MANIFEST, SQLITE_HEADER

FORMAT = "segformer-backup"
VERSION = 1
DATABASE = "studio.db"


def pack(snapshot: Path, stream: IO[bytes]) -> None:
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "schema": migrations.revisions()[-1],
        "made_at": now().isoformat(timespec="seconds"),
    }
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(BACKUP_MANIFEST, json.dumps(manifest, indent=1) + "\n")
        archive.write(snapshot, DATABASE)


def unpack(path: Path, snapshot: Path) -> None:
    """Writes the database in the backup at `path` to `snapshot`. A plain `studio.db` is accepted as a backup too."""
    if (path / DATABASE).is_file():  # Some browsers unpack a ZIP as they download it.
        path /= DATABASE
    try:
        with path.open("rb") as file:
            start = file.read(len(SQLITE_HEADER))
        if start == SQLITE_HEADER:
            _copy_database(path, snapshot)
        elif start.startswith(b"PK"):
            _extract(path, snapshot)
        else:
            raise _not_a_backup(path)
        _check(path, snapshot)
    except (OSError, sqlite3.OperationalError) as error:
        raise InputError(f"{path} cannot be unpacked ({getattr(error, 'strerror', None) or error}).") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, sqlite3.Error) as error:
        raise InputError(f"{path} is damaged, or was not copied in full.") from error


def _extract(path: Path, snapshot: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if BACKUP_MANIFEST not in archive.namelist():
            raise _not_a_backup(path)
        with archive.open(BACKUP_MANIFEST) as member:
            manifest = json.loads(member.read(100_000))
        if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
            raise _not_a_backup(path)
        if manifest.get("version") != VERSION:
            raise _too_new(path)
        if DATABASE not in archive.namelist():
            raise zipfile.BadZipFile
        # Reading a member to its end verifies its checksum.
        with archive.open(DATABASE) as member, snapshot.open("wb") as file:
            shutil.copyfileobj(member, file)


def _copy_database(path: Path, snapshot: Path) -> None:
    """Copies with SQLite's backup API, because the latest changes may still be in the write-ahead log."""
    with (
        closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as source,
        closing(sqlite3.connect(snapshot)) as copy,
    ):
        source.backup(copy)


def _check(path: Path, snapshot: Path) -> None:
    with closing(sqlite3.connect(snapshot)) as file:
        tables = {name for (name,) in file.execute("SELECT name FROM sqlite_master")}
        if not {"alembic_version", "installation", "essays"} <= tables:
            raise _not_a_backup(path)
        if file.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0] not in migrations.revisions():
            raise _too_new(path)
        if file.execute("PRAGMA integrity_check").fetchone() != ("ok",) or any(
            file.execute("PRAGMA foreign_key_check")
        ):
            raise sqlite3.DatabaseError


def _not_a_backup(path: Path) -> InputError:
    return InputError(f"{path} is not a backup of SegFormer Studio.")


def _too_new(path: Path) -> InputError:
    return InputError(f"{path} was written by a newer release: upgrade SegFormer Studio to restore it.")
