"""One file on its way in: its bytes, its text, the user's choices, and where its problems are reported."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO, Literal

import chardet

from corpus import limits
from corpus.errors import InputError, UserError
from corpus.essay import Essay
from corpus.language import checked_language, detect_language, language_code
from corpus.splitting import Passage, Warn, split_essay, split_passages

OffsetUnit = Literal["code-points", "utf-16"]

_HEAD = 1 << 20


class NoEssaysError(InputError):
    """A file or a sheet that was understood, but gave no essay."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Whatever is None is found out from the file."""

    format: str | None = None
    language: str | None = None
    text_column: str | None = None
    encoding: str | None = None
    offsets: OffsetUnit | None = None

    def __post_init__(self) -> None:
        if self.language:
            object.__setattr__(self, "language", checked_language(self.language))
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"{self.encoding!r} is not an encoding: try utf-8 or windows-1252.") from None


def _raise(message: str) -> None:
    raise InputError(message)


@dataclass(kw_only=True)
class Source:
    name: str
    """The path that messages show, through any archives."""
    path: PurePosixPath
    """The path within the folder or archive that the user gave, without `.gz` or `.xz`."""
    open: Callable[[], IO[bytes]]
    in_archive: bool = False
    options: ReadOptions = field(default_factory=ReadOptions)
    warn: Warn = lambda message: None
    refuse: Callable[[str], None] = _raise
    """Told of a line or row that cannot be read. Unless it raises, the others are read all the same."""
    format: str | None = None
    """What the file was taken for, once reading has begun."""
    columns: tuple[str, ...] = ()
    text_column: str | None = None
    """For a table, once reading has begun: its columns, and the one that holds the essays."""

    @property
    def id(self) -> str:
        """The id of the essay, when the file holds one."""
        return str(self.path.with_suffix("") if self.path.suffix[1:2].isalpha() else self.path)

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD)

    def data(self, limit: int | None = None) -> bytes:
        limit = limit or limits.FILE_BYTES
        whole = io.BytesIO()
        with self.open() as stream:
            while chunk := stream.read(_HEAD):
                limits.check(whole.tell() + len(chunk), limit, "bytes", "The file")
                whole.write(chunk)
        return whole.getvalue()

    def text(self, limit: int | None = None) -> str:
        data = self.data(limit)
        with _decoding():
            return data.decode(self.options.encoding or encoding_of(data)).lstrip("\ufeff")

    def start_of_text(self) -> str:
        head = self.head()
        return head.decode(self.options.encoding or encoding_of(head), "ignore").lstrip("\ufeff")

    def lines(self) -> Iterator[str]:
        """The lines with their ends, in flat memory."""
        encoding = self.options.encoding or encoding_of(self.head())
        with io.TextIOWrapper(self.open(), encoding, newline="") as stream, _decoding():
            for number, line in enumerate(iter(lambda: stream.readline(limits.LINE_CHARACTERS + 1), ""), 1):
                limits.check(len(line), limits.LINE_CHARACTERS, "characters", f"Line {number}")
                limits.check(number, limits.LINES, "lines", "The file")
                yield line.lstrip("\ufeff")

    @contextmanager
    def part(self, where: str) -> Iterator[None]:
        """Names the line or row in what is said about it, and lets the rest of the file outlive its failure."""
        warn = self.warn
        self.warn = lambda message: warn(f"{where}: {message}")
        try:
            yield
        except InputError as error:
            self.refuse(f"{where}: {error}")
        finally:
            self.warn = warn

    def language(self, stated: object, text: str) -> str:
        """The user's choice, else what the file states, else what the text looks like."""
        return self.options.language or language_code(str(stated or "")) or detect_language(text)

    def essay(self, content: str | Iterable[Passage], title: str | None = None) -> Essay:
        """The one essay of this file."""
        language = self.options.language
        if isinstance(content, str):
            return split_essay(content, id=self.id, language=language, title=title, warn=self.warn)
        return split_passages(content, id=self.id, language=language, title=title, warn=self.warn)


def encoding_of(data: bytes) -> str:
    """The encoding of a file, or of its start."""
    with suppress(UnicodeDecodeError):
        if "\0" not in codecs.getincrementaldecoder("utf-8")().decode(data, final=len(data) != _HEAD):
            return "utf-8"
    encoding = chardet.detect(data, max_bytes=4 * _HEAD, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError("This is binary data, not text.")
    return encoding


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            "The file is not in one encoding throughout: save it as UTF-8, or name its encoding."
        ) from error


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Around a library that parses a user's file: these raise errors of every type for a damaged one."""
    try:
        yield
    except (UserError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise InputError(f"This is not a readable {kind}: it is damaged, cut short or of another kind.") from error
