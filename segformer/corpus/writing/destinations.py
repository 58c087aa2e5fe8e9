"""Export destinations. Files are written to a draft and moved into place, so a failure leaves nothing partial."""

import glob
import gzip
import lzma
import os
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from segformer.corpus.errors import UserError
from segformer.corpus.formats import DATA_CARD, LABELLING_CONFIG
from segformer.corpus.outputs import check_output, staging_folder
from segformer.corpus.values.partition import SUBSETS
from segformer.corpus.writing.export import Export, Opener
from segformer.corpus.writing.formats import FORMATS
from segformer.corpus.writing.options import ExportOptions

_FILE_LIST = ".segformer-export"
_VARIANTS = {("segments", ".xlsx"): "segments-xlsx", ("chapters", ".txt"): "chapters-list"}
_ONLY_BY_NAME = ("segments", "chapters-list")
_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}


def format_for(path: Path, option: str, named: str | None = None, *, is_split: bool = False) -> str:
    """The format that was `named`, else the one for the path's suffix. Error messages suggest the flag `option`."""
    suffix = Path(path.name.lower().removesuffix(".gz").removesuffix(".xz")).suffix
    if named:
        return _VARIANTS.get((named.lower(), suffix), named)
    # A plain .csv has a row for each sentence, and a plain .txt is Wiki-727K.
    fitting = [name for name, each in FORMATS.items() if each.suffix == suffix and name not in _ONLY_BY_NAME]
    is_folder = path.is_dir() or (is_split and not fitting)
    if is_folder or not suffix[1:2].isalpha() or suffix in (".zip", ".jsonl", ".ndjson"):
        return ExportOptions.format
    if not fitting:
        known = ", ".join(sorted({each.suffix for each in FORMATS.values()}))
        raise UserError(f"No format that can be written ends in {suffix}: use {known}, or name one with {option}.")
    if len(fitting) > 1:
        raise UserError(f"Several formats end in {suffix}: name one of {', '.join(fitting)} with {option}.")
    return fitting[0]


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
def into_path(path: Path, export: Export, *, overwrite: bool = False) -> Iterator[Opener]:
    """A ZIP if the path says so, else one file if the export has a main one, else a folder.

    `overwrite` replaces the earlier export whole, and touches nothing else.
    """
    zipped = path.suffix.lower() == ".zip" and not path.is_dir()
    is_folder = path.is_dir() or not (zipped or export.has_main_file)
    try:
        check_output(path, overwrite=overwrite)
        if path.exists() and not (path.is_dir() if is_folder else path.is_file()):
            raise UserError(f"{path} is not a {'folder' if is_folder else 'file'}: choose another path, or a .zip.")
        into = _into_folder if is_folder else _into_zip if zipped else _into_file
        with into(Path(os.path.realpath(path)), export, overwrite) as open_file:
            yield open_file
    except OSError as error:
        raise UserError(f"{path} cannot be written ({error.strerror or error}).") from error


@contextmanager
def _into_zip(path: Path, _: Export, overwrite: bool) -> Iterator[Opener]:
    with (
        staging_folder(path.parent, overwrite=overwrite) as draft,
        (draft / path.name).open("wb") as stream,
        into_stream(stream, zipped=True) as open_member,
    ):
        yield open_member


@contextmanager
def _into_file(path: Path, export: Export, overwrite: bool) -> Iterator[Opener]:
    """Writes one main file. The data card and labelling config go beside it, prefixed with its name."""
    beside = {name: f"{path.stem}-{name}" for name in (DATA_CARD, LABELLING_CONFIG)}
    # If both a.csv and a.jsonl exist, a-DATA_CARD.md could belong to either.
    is_sole_owner = list(path.parent.glob(f"{glob.escape(path.stem)}.*")) in ([], [path])
    earlier = [path.parent / name for name in beside.values() if overwrite and path.exists() and is_sole_owner]
    with staging_folder(path.parent, overwrite=overwrite, earlier=earlier) as draft:
        yield lambda name: _open(draft / (path.name if name == export.main_file else beside[name]))


@contextmanager
def _into_folder(folder: Path, export: Export, overwrite: bool) -> Iterator[Opener]:
    """Writes a folder, with a hidden list of its files so that the next export can tell them from the user's."""
    has_list = (folder / _FILE_LIST).is_file()
    listed = (folder / _FILE_LIST).read_bytes().splitlines() if has_list else []
    files = (folder / os.fsdecode(name) for name in listed)
    # Only what lies in the folder can be deleted, whatever the list says.
    earlier = [file for file in files if file.is_file() and file.resolve() == file and file.is_relative_to(folder)]
    with staging_folder(folder, overwrite=overwrite, earlier=earlier) as draft:
        yield lambda name: _open(draft / name)
        written = sorted(each.relative_to(draft).as_posix() for each in draft.rglob("*") if each.is_file())
        if not has_list:
            _refuse_mixing(folder, written, export.format.suffix)
        (draft / _FILE_LIST).write_bytes(b"".join(os.fsencode(name) + b"\n" for name in written))


def _refuse_mixing(folder: Path, written: Iterable[str], suffix: str) -> None:
    """Refuses a folder with other files named like a subset's, because they would be read as part of it."""
    places = (f"{subset}{part}{suffix}" for subset in SUBSETS for part in ("", "/*"))
    found = {file.relative_to(folder).as_posix() for place in places for file in folder.glob(place)}
    if mixing := sorted(found.difference(written)):
        raise UserError(
            f"{folder} holds {mixing[0]}, which would mix with this export and may be a file of yours: "
            "empty the folder, or choose another."
        )


def _open(file: Path) -> IO[bytes]:
    file.parent.mkdir(exist_ok=True)
    return _COMPRESSORS.get(file.suffix.lower(), open)(file, "wb")
