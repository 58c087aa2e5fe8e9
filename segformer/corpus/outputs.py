"""Writes to paths that a user names, without destroying anything unless they ask for it."""

import errno
import os
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from segformer.corpus.errors import MachineError, UserError
from segformer.corpus.home import cache_path, home_path
from segformer.corpus.limits import MB
from segformer.corpus.scratch import remove_leftovers, scratch_folder

SQLITE_HEADER = b"SQLite format 3\0"
BACKUP_MANIFEST = "backup.json"
_BESIDE_A_DATABASE = ("-wal", "-shm", "-journal")
_ROOM_FOR_A_DRAFT = 2000 * MB


def check_output(path: Path, *, overwrite: bool, is_backup: bool = False) -> None:
    """Refuses a non-empty file or folder unless `overwrite` is set, and always refuses the application's own data.

    A backup can be overwritten only by another backup.
    """
    real = _real(path)
    if _is_stored_data(real):
        raise UserError(f"{path} is a database or other stored data, which is never overwritten: choose another path.")
    if not is_backup and _is_backup(real):
        raise UserError(f"{path} is a backup, which only another backup may overwrite: choose another path.")
    if overwrite or not real.exists():
        return
    if real.is_dir():
        _remove_old_drafts(real)
    if real.is_dir() and any(each.name != ".DS_Store" for each in real.iterdir()):
        raise UserError(f"{path} is not empty: choose another folder, or add --overwrite.")
    if real.is_file() and real.stat().st_size:
        raise UserError(f"{path} exists already: choose another path, or add --overwrite.")


@contextmanager
def staging_folder(folder: Path, *, overwrite: bool, earlier: Iterable[Path] = ()) -> Iterator[Path]:
    """Yields an empty draft folder, whose files move into `folder` only if the block succeeds.

    The `earlier` files, which the new ones replace, are then deleted. No other file of the user's is touched. The draft
    is outside `folder`, so that a killed process leaves nothing in a folder that may get published.
    """
    folder = _real(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    _remove_old_drafts(folder)
    destination = folder if folder.is_dir() else folder.parent
    place = _private_place(destination) or _place_near(folder)
    can_rename = _can_rename(place, destination)
    with ExitStack() as scratch:
        draft = scratch.enter_context(scratch_folder(place)) / (folder.name or "files")
        draft.mkdir()
        try:
            yield draft
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT) or can_rename:
                raise
            raise MachineError(f"The output is prepared in {place}, which is full: make room there.") from error
        if not can_rename:
            # The copy is complete before anything is replaced, in case the disk is too full for it.
            copy = scratch.enter_context(scratch_folder(_place_near(folder))) / draft.name
            _copy_files(draft, copy)
            draft = copy
        _move_files(draft, folder, overwrite, earlier)


def _remove_old_drafts(folder: Path) -> None:
    for place in (folder, folder.parent):
        remove_leftovers(place)
        # Earlier releases left drafts without a lock, as .unfinished-XXXXXXXX/<the folder's name>/.
        for old in place.glob(f".unfinished-{'[a-z0-9_]' * 8}"):
            with suppress(OSError):
                if [each.name for each in old.iterdir()] == [folder.name]:
                    shutil.rmtree(old)


def _private_place(destination: Path) -> Path | None:
    """A place for the draft: the data folder or the temp folder. None if both are nearly full and on another disk."""
    for find in (home_path, tempfile.gettempdir):
        with suppress(OSError):
            place = Path(find())
            is_same_disk = place.stat().st_dev == destination.stat().st_dev
            if (is_same_disk or shutil.disk_usage(place).free >= _ROOM_FOR_A_DRAFT) and os.access(place, os.W_OK):
                return place
    return None


def _place_near(folder: Path) -> Path:
    """A place from which a draft can be renamed into `folder`: its parent if possible, else `folder` itself."""
    if not folder.is_dir() or (os.access(folder.parent, os.W_OK) and _can_rename(folder.parent, folder)):
        return folder.parent
    return folder


def _can_rename(source: Path, target: Path) -> bool:
    """Tests a rename with an empty file, which must also get the group and permissions of a new file in `target`."""
    with scratch_folder(source) as here, scratch_folder(target) as there:
        if _rights_of_a_new_file(here / "trial") != _rights_of_a_new_file(there / "trial"):
            return False
        try:
            (here / "trial").replace(there / "trial")
        except OSError:
            return False
        return True


def _rights_of_a_new_file(file: Path) -> object:
    file.touch()
    attributes = {}
    if sys.platform == "linux":  # Access control lists and SELinux labels.
        with suppress(OSError):
            attributes = {name: os.getxattr(file, name) for name in os.listxattr(file)}
    return file.stat().st_gid, file.stat().st_mode, attributes


def _copy_files(source: Path, target: Path) -> None:
    """Unlike `shutil.copytree`, this gives the copies default permissions, and raises the original OSError."""
    target.mkdir()
    for each in source.iterdir():
        (_copy_files if each.is_dir() else shutil.copyfile)(each, target / each.name)


def _move_files(draft: Path, folder: Path, overwrite: bool, earlier: Iterable[Path]) -> None:
    if not folder.exists():
        draft.rename(folder)
        return
    # Move an export's hidden file list first, so that the next export can clean up if this process is killed.
    files = sorted(filter(Path.is_file, draft.rglob("*")), key=lambda file: not file.name.startswith("."))
    moves = {folder / file.relative_to(draft): file for file in files}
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
    """Whether the path is our data. Any SQLite database counts, since it may belong to another data folder."""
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
