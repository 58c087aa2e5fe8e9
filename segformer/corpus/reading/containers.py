"""Opens folders, ZIP archives and compressed files, within the limits. Nothing is unpacked to disk."""

import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.formats import DATA_CARD, DATA_CARD_OPENING, LABELLING_CONFIG
from segformer.corpus.reading.doccano_users import options_for_files
from segformer.corpus.reading.projects import Project, with_projects
from segformer.corpus.source import ReadOptions, Source, raise_if_machine_fault

Opener = Callable[[], IO[bytes]]

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\0": lzma.open}
# Files that operating systems, office programs and our own exports leave beside the essays.
_CLUTTER = ("__MACOSX", "Thumbs.db", "desktop.ini", LABELLING_CONFIG)
_DAMAGE = (OSError, EOFError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, NotImplementedError, UnicodeError)


@dataclass
class _UnpackBudget:
    """The running totals of files and bytes unpacked from one archive, including nested archives."""

    most: int
    files: int = 0
    size: int = 0

    def spend(self, files: int, size: int) -> None:
        self.files += files
        self.size += size
        limits.check(self.files, limits.FILE_COUNT, "files", "The archive")
        limits.check(self.size, self.most, "bytes", "Unpacked, the archive")


def sources_of_paths(paths: Sequence[Path], options: ReadOptions) -> Iterator[Source]:
    # A pipe stays unread. Unlike Path's, this test never raises: a fault is reported when the file is read.
    files = [(path.name, _opener(path) if os.path.isfile(path) else io.BytesIO) for path in paths]  # noqa: PTH113
    for path, own in zip(paths, options_for_files(files, options), strict=True):
        yield from sources_of_path(path, own)


def sources_of_path(path: Path, options: ReadOptions) -> Iterator[Source]:
    """Yields a source for every file at or under the path. One that cannot be opened raises when it is read."""
    given = Source(
        name=_printable(path), path=PurePosixPath(_printable(path.name)), open=_opener(path), options=options
    )
    try:
        if path.is_dir():
            inner = {file: PurePosixPath(_printable(file.relative_to(path).as_posix())) for file in _files_under(path)}
            files = [replace(given, name=_printable(file), path=inner[file], open=_opener(file)) for file in inner]
            yield from _contents(given, files, _unpacked)
        elif path.exists() and not path.is_file():  # A pipe can be read only once.
            yield from sources_of_bytes(given.name, given.data(), options)
        else:
            yield from _unpacked(given)
    except (InputError, OSError) as error:
        yield _failed(given, error)


def sources_of_bytes(name: str, data: bytes, options: ReadOptions) -> Iterator[Source]:
    path = PurePosixPath(PurePosixPath(name.replace("\\", "/")).name or "essay")
    return _unpacked(Source(name=name, path=path, open=partial(io.BytesIO, data), options=options))


def _opener(path: Path) -> Opener:
    return lambda: path.open("rb")


def _printable(path: Path | str) -> str:
    """A file's name need not be valid Unicode, but an essay's id must."""
    return os.fsencode(path).decode(errors="replace")


def _files_under(folder: Path) -> list[Path]:
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _is_clutter(name)]
        files += [file for name in names if not _is_clutter(name) and (file := Path(parent, name)).is_file()]
        limits.check(len(files), limits.FILE_COUNT, "files", "The folder")
    if not files:
        raise InputError("The folder is empty.")
    return sorted(files)


def _is_clutter(name: str) -> bool:
    return (name.startswith((".", "~$")) and name != "..") or name.endswith(_CLUTTER)


def _is_companion(source: Source) -> bool:
    """Whether the file is an export's type system or data card. Checks the content, as an essay may have that name."""
    if source.path.suffix.lower() == ".xml":
        return b"<typeSystemDescription" in source.head()[:5000]
    return source.path.name.endswith(DATA_CARD) and DATA_CARD_OPENING.encode() in source.head()


def _contents(whole: Source, files: list[Source], unpack: Callable[[Source], Iterator[Source]]) -> Iterator[Source]:
    options = options_for_files(((file.path.name, file.open) for file in files), whole.options)
    files = [replace(file, options=own) for file, own in zip(files, options, strict=True)]
    for source in with_projects(whole, files, unpack):
        yield from [source] if isinstance(source, Project) else unpack(source)


def _unpacked(source: Source, budget: _UnpackBudget | None = None, depth: int = 0) -> Iterator[Source]:
    budget = budget or _UnpackBudget(limits.unpacked_bytes(demo=source.options.demo))
    try:
        with source.open() as stream:
            magic = stream.read(6)
        decompress = next((each for start, each in _DECOMPRESSORS.items() if magic.startswith(start)), None)
        if not decompress and not magic.startswith((b"PK\3\4", b"PK\5\6")):
            if not _is_companion(source):
                yield source
            return
        if decompress:
            limits.check(depth + 1, limits.ARCHIVE_DEPTH, "archives within one another", "The nesting")
            path = source.path.with_suffix("") if source.path.suffix.lower() in (".gz", ".xz") else source.path
            opened = _LimitedStream.opener(source.open, decompress, budget)
            yield from _unpacked(replace(source, path=path, open=opened), budget, depth + 1)
        else:
            yield from _members(source, budget, depth)
    except (InputError, *_DAMAGE) as error:
        if isinstance(error, limits.LimitError) and depth:
            raise
        yield _failed(source, error)


def _members(source: Source, budget: _UnpackBudget, depth: int) -> Iterator[Source]:
    with source.open() if depth == 0 else io.BytesIO(source.data()) as stream, zipfile.ZipFile(stream) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # An office document.
            yield source
            return
        limits.check(depth + 1, limits.ARCHIVE_DEPTH, "archives within one another", "The nesting")
        # zipfile never gives more than a member declares, so the declared sizes can be trusted.
        budget.spend(len(archive.infolist()), sum(member.file_size for member in archive.infolist()))
        paths = {member: PurePosixPath(member.filename.replace("\\", "/")) for member in archive.infolist()}
        members = [each for each, path in paths.items() if not (each.is_dir() or any(map(_is_clutter, path.parts)))]
        if not members:
            raise InputError("The archive is empty.")
        if any(member.flag_bits & 1 for member in members):
            raise InputError("The archive is protected by a password: unpack it first.")
        files = []
        for member in sorted(members, key=lambda each: each.filename):
            opened = _LimitedStream.opener(partial(archive.open, member), None, _UnpackBudget(limits.UNPACKED_BYTES))
            path = paths[member] if paths[member].name else PurePosixPath("essay")
            files.append(replace(source, name=f"{source.name}/{path}", path=path, open=opened, in_archive=True))
        yield from _contents(source, files, partial(_unpacked, budget=budget, depth=depth + 1))


class _LimitedStream(io.RawIOBase):
    """A decompressing stream that enforces the size limit, and raises InputError for damaged data."""

    def __init__(self, packed: IO[bytes], decompress: Callable[..., Any] | None, budget: _UnpackBudget) -> None:
        self._packed, self._size, self._most = packed, budget.size, budget.most
        self._unpacked = decompress(packed) if decompress else packed

    @classmethod
    def opener(cls, opener: Opener, decompress: Callable[..., Any] | None, budget: _UnpackBudget) -> Opener:
        return lambda: io.BufferedReader(cls(opener(), decompress, budget))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = self._unpacked.read(len(buffer))
        except _DAMAGE as error:
            raise_if_machine_fault(error)
            raise InputError("The compressed data is damaged or cut short.") from error
        self._size += len(chunk)
        limits.check(self._size, self._most, "bytes", "Unpacked, the file")
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def close(self) -> None:
        self._unpacked.close()
        self._packed.close()
        super().close()


def _failed(source: Source, error: Exception) -> Source:
    def fail() -> IO[bytes]:
        if isinstance(error, InputError):
            raise error
        cause = error.strerror if isinstance(error, OSError) else None
        raise InputError(f"{cause or 'The archive is damaged or cut short'}.") from error

    return replace(source, open=fail)
