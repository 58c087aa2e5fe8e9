"""Temporary folders for files being written. They can hold people's names, so they must not be left behind.

A folder is deleted when its block ends, and on SIGTERM or SIGHUP. After `kill -9` or a power cut, `remove_leftovers`
deletes it. It recognises a dead process's folder by its released lock.
"""

import os
import re
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".unfinished-segformer-"
_NAME = re.compile(r"\.unfinished-(segformer|backup)-[a-z0-9_]{8}")
"""Earlier releases left the folders with "backup", which have no lock."""
_LOCK = "lock"
_SECONDS_TO_LOCK = 60
_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty folder under `parent` that only this user can read. Leftovers in `parent` are deleted first."""
    from filelock import FileLock

    remove_leftovers(parent)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True) as folder,
        _deleted_on_signals(folder),
        FileLock(Path(folder, _LOCK)),
    ):
        (files := Path(folder, "files")).mkdir()
        yield files


def remove_leftovers(parent: Path) -> None:
    """Deletes the scratch folders in `parent` whose process has died. Those that are in use stay."""
    try:
        found = [each for each in parent.iterdir() if _NAME.fullmatch(each.name)]
    except OSError:
        return
    for folder in found:
        with suppress(OSError):  # It is in use, another user's, or gone already.
            _remove_unless_locked(folder)


def _remove_unless_locked(folder: Path) -> None:
    from filelock import FileLock

    if folder.is_symlink():
        return
    is_empty = all(each.name == _LOCK for each in folder.iterdir())
    if is_empty and time.time() - folder.stat().st_mtime < _SECONDS_TO_LOCK:
        return  # Its process may be about to lock it.
    with FileLock(folder / _LOCK, blocking=False):  # Raises TimeoutError, an OSError, if its process is alive.
        pass
    shutil.rmtree(folder)


@contextmanager
def _deleted_on_signals(folder: str) -> Iterator[None]:
    """Deletes the folder on SIGTERM and SIGHUP, which skip `finally`. Custom signal handlers are left alone."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    earlier = {number: signal.getsignal(number) for number in _SIGNALS if is_main_thread}
    fatal = {number: each for number, each in earlier.items() if each == signal.SIG_DFL or isinstance(each, _Deletion)}
    for number, handler in fatal.items():
        outer_folders = handler.folders if isinstance(handler, _Deletion) else ()
        signal.signal(number, _Deletion(*outer_folders, folder))
    try:
        yield
    finally:
        for number, handler in fatal.items():
            signal.signal(number, handler)


class _Deletion:
    """A signal handler that deletes folders, and then lets the signal end the process as usual."""

    def __init__(self, *folders: str) -> None:
        self.folders = folders
        self._owner = os.getpid()

    def __call__(self, number: int, _: object) -> None:
        if os.getpid() == self._owner:  # A forked child inherits the handler, but not the folders.
            for folder in self.folders:
                shutil.rmtree(folder, ignore_errors=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        os._exit(128 + number)  # The first process of a container is not ended by its own signal.
