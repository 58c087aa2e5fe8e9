"""The rule for every path that a user names for us to write to: nothing is destroyed unasked."""

import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from segformer.corpus.errors import UserError
from segformer.corpus.home import cache_path, home_path

SQLITE_HEADER = b"SQLite format 3\0"
BACKUP_MANIFEST = "backup.json"
_BESIDE_A_DATABASE = ("-wal", "-shm", "-journal")


def check_output(path: Path, *, overwrite: bool, is_backup: bool = False) -> None:
    """Refuses a file or a folder that holds anything, unless told to overwrite, and stored data in any case.

    Only a backup may take the place of a backup.
    """
    real = _real(path)
    if _is_stored_data(real):
        raise UserError(f"{path} is a database or other stored data, which is never overwritten: choose another path.")
    if not is_backup and _is_backup(real):
        raise UserError(f"{path} is a backup, which only another backup may overwrite: choose another path.")
    if overwrite or not real.exists():
        return
    if real.is_dir() and any(each.name != ".DS_Store" for each in real.iterdir()):
        raise UserError(f"{path} is not empty: choose another folder, or add --overwrite.")
    if real.is_file() and real.stat().st_size:
        raise UserError(f"{path} exists already: choose another path, or add --overwrite.")


@contextmanager
def written_aside(folder: Path, *, overwrite: bool, earlier: Iterable[Path] = ()) -> Iterator[Path]:
    """An empty folder of the same name, whose files move into `folder` only when the block ends well.

    The `earlier` files, which the new ones succeed, are then deleted. Nothing else in `folder` is touched.
    """
    folder = _real(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=folder if folder.is_dir() else folder.parent) as aside:
        draft = Path(aside, folder.name or "files")
        draft.mkdir()
        yield draft
        if not folder.exists():
            draft.rename(folder)
            return
        moves = {folder / each.relative_to(draft): each for each in draft.rglob("*") if each.is_file()}
        outdated = [each for each in earlier if each.is_file() and each not in moves]
        for target in (*moves, *outdated):
            if target.is_dir() or target.parent.is_file():
                raise UserError(f"{target if target.is_dir() else target.parent} is in the way: choose another path.")
            check_output(target, overwrite=overwrite)
        for file in outdated:
            file.unlink()
        for target, file in moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
        for emptied in {file.parent for file in outdated} - {folder}:
            if not any(emptied.iterdir()):
                emptied.rmdir()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_stored_data(path: Path) -> bool:
    """A database counts wherever it lies, since it may be that of another data folder."""
    home = _real(home_path())
    cache = _real(cache_path(home_path))
    databases = {path.parent / path.name.removesuffix(ending) for ending in _BESIDE_A_DATABASE}
    return any(map(path.is_relative_to, (home / "models", cache))) or any(
        each == home / "studio.db" or _is_database(each) for each in databases
    )


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER


def _is_backup(path: Path) -> bool:
    try:
        return path.is_file() and zipfile.Path(path, BACKUP_MANIFEST).exists()
    except zipfile.BadZipFile:
        return False
