"""Where an export goes. On disk it is written aside and moved into place, so a failure leaves nothing half-written."""

import gzip
import lzma
import os
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from corpus.errors import UserError
from corpus.writing.export import Export, Opener

_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}


@contextmanager
def into_stream(stream: IO[bytes], *, zipped: bool) -> Iterator[Opener]:
    if not zipped:
        yield lambda name: nullcontext(stream)
        return
    with zipfile.ZipFile(stream, "w") as archive:

        def open_member(name: str) -> IO[bytes]:
            member = zipfile.ZipInfo(name, time.localtime()[:6])
            member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            return archive.open(member, "w", force_zip64=True)

        yield open_member


@contextmanager
def into_path(path: Path, export: Export) -> Iterator[Opener]:
    """A ZIP if the path says so, else one file if the export has a main one, else a folder.

    What goes with a main file lies beside it, under its name. Other files in an existing folder are left alone.
    """
    zipped = path.suffix.lower() == ".zip" and not path.is_dir()
    is_folder = path.is_dir() or not (zipped or export.has_main_file)
    if path.exists() and not (path.is_dir() if is_folder else path.is_file()):
        raise UserError(f"{path} is not a {'folder' if is_folder else 'file'}: choose another path, or a .zip.")
    path = Path(os.path.realpath(path))
    folder = path if is_folder else path.parent

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".export-", dir=path if path.is_dir() else path.parent) as aside:
            staged = Path(aside, "files")
            staged.mkdir()

            def open_file(name: str) -> IO[bytes]:
                beside = path.name if name == export.main_file else f"{path.stem}-{name}"
                file = staged / (name if is_folder else beside)
                file.parent.mkdir(exist_ok=True)
                return _COMPRESSORS.get(file.suffix.lower(), open)(file, "wb")

            if zipped:
                with (staged / path.name).open("wb") as stream, into_stream(stream, zipped=True) as open_member:
                    yield open_member
            else:
                yield open_file
            _move_into(staged, folder)
    except OSError as error:
        raise UserError(f"{path} cannot be written ({error.strerror or error}).") from error


def _move_into(staged: Path, folder: Path) -> None:
    if not folder.exists():
        staged.rename(folder)
        return
    for each in list(staged.iterdir()):
        if each.is_dir():
            _move_into(each, folder / each.name)
        else:
            each.replace(folder / each.name)
