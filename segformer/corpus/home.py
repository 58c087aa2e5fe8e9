"""Where the application keeps its data."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from segformer.corpus.errors import UserError


def home_path() -> Path:
    """Where the data folder is or would be."""
    return Path(os.environ.get("SEGFORMER_HOME") or user_data_path("segformer-studio", appauthor=False)).expanduser()


def home_folder() -> Path:
    """The folder for the database, fine-tuned models and caches: created when missing, and its owner's alone."""
    folder = home_path()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            "The data folder cannot be created: set SEGFORMER_HOME to another.", detail=f"{folder}: {error.strerror}"
        ) from error
    make_private(folder)
    return folder


def make_private(path: Path) -> None:
    """Takes all rights from the group and from others. What is not ours, or is everybody's like /tmp, stays."""
    with suppress(OSError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & 0o077 and not mode & stat.S_ISVTX:
            path.chmod(mode & ~0o077)


def cache_path(home: Callable[[], Path]) -> Path:
    """`home` is `home_path` or `home_folder`, and is asked only when SEGFORMER_CACHE names no other place."""
    return Path(os.environ.get("SEGFORMER_CACHE") or home() / "cache").expanduser()
