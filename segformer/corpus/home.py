"""Where the application keeps its data."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from segformer.corpus.errors import UserError


def home_path() -> Path:
    """The path of the data folder, which may not exist yet."""
    return Path(os.environ.get("SEGFORMER_HOME") or user_data_path("segformer-studio", appauthor=False)).expanduser()


def home_folder() -> Path:
    """The folder for the database, fine-tuned models and caches. Creates it if needed, readable only by its owner."""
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
    """Removes group and other permissions, except from others' files and from shared folders such as /tmp."""
    with suppress(OSError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & 0o077 and not mode & stat.S_ISVTX:
            path.chmod(mode & ~0o077)


def cache_path(home: Callable[[], Path]) -> Path:
    """`home` is `home_path` or `home_folder`. It is called only if SEGFORMER_CACHE is not set."""
    return Path(os.environ.get("SEGFORMER_CACHE") or home() / "cache").expanduser()
