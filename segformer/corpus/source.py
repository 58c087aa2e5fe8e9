"""An input file: its bytes and text, the user's read options, and callbacks for its warnings and errors."""

import errno
import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Literal

import chardet

from segformer.corpus import limits
from segformer.corpus.errors import EmptyError, InputError, MachineError, UserError
from segformer.corpus.splitting import Passage, Warn, report_pictures, split_essay, split_passages
from segformer.corpus.values.essay import Essay, FileName
from segformer.corpus.values.language import checked_language, detect_language, language_code

OffsetUnit = Literal["code-points", "utf-16"]

_HEAD = 1 << 20


class NoEssaysError(InputError):
    """A file or a sheet that was understood, but gave no essay."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Options left as None are detected from the file."""

    format: str | None = None
    language: str | None = None
    text_column: str | None = None
    encoding: str | None = None
    offsets: OffsetUnit | None = None
    keep_markup: bool = False
    """Whether Markdown stays as it is written, as it should in chunks."""
    skip_empty: bool = False
    """Whether an empty file or row gives a warning, and not an error."""
    demo: bool = False
    """Whether the lower limits of the public demo apply."""
    shares_texts: bool = False
    """Whether another file in this import starts with the same text, as doccano's per-user files do."""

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
    annotator: str | None = None
    """The annotator to whom the user attributes the file's boundaries."""
    options: ReadOptions = field(default_factory=ReadOptions)
    warn: Warn = lambda message: None
    refuse: Callable[[str], None] = _raise
    """Called for a line or row that cannot be read. If it does not raise, reading continues."""
    format: str | None = None
    """The detected format, set once reading has begun."""
    too_large: bool = False
    """Whether it, or a part of it, was refused for its size."""
    columns: tuple[str, ...] = ()
    text_column: str | None = None
    """For a table, once reading has begun: its columns, and the one that holds the essays."""
    _mentions: dict[str, bool] = field(default_factory=dict, init=False)

    @property
    def id(self) -> FileName:
        """The id of the essay, when the file holds one."""
        return FileName(self.path.with_suffix("") if self.path.suffix[1:2].isalpha() else self.path)

    def id_of(self, part: int | str) -> FileName:
        """The default id for a row or another part of the file."""
        return FileName(f"{self.id}-{part}")

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD)

    def chunks(self) -> Iterator[bytes]:
        with self.open() as stream:
            yield from iter(partial(stream.read, _HEAD), b"")

    def meter(self, subject: str = "The file") -> limits.Meter:
        return limits.Meter(self.format, subject, demo=self.options.demo)

    def data(self) -> bytes:
        """The whole file, within the limits of its format."""
        return self.meter().gathered(self.chunks())

    def text(self) -> str:
        data = self.data()
        with _decoding():
            return data.decode(self._encoding(data)).lstrip("\ufeff")

    def start_of_text(self) -> str:
        head = self.head()
        return head.decode(self._encoding(head), "ignore").lstrip("\ufeff")

    def mentions(self, words: str) -> bool:
        """Whether the words occur near the start of the file. The answer is cached, so that each row can ask."""
        if words not in self._mentions:
            self._mentions[words] = words in self.start_of_text()
        return self._mentions[words]

    def lines(self) -> Iterator[str]:
        """Streams the lines, with their line ends."""
        with io.TextIOWrapper(self.open(), self._encoding(self._sample()), newline="") as stream, _decoding():
            for number, line in enumerate(iter(lambda: stream.readline(limits.LINE_CHARACTERS + 1), ""), 1):
                limits.check(len(line), limits.LINE_CHARACTERS, "characters", f"Line {number}")
                limits.check(number, limits.LINES, "lines", "The file")
                yield line.lstrip("\ufeff")

    def _sample(self) -> bytes:
        """A sample for detecting the encoding: the first chunk that is not pure ASCII."""
        with suppress(InputError):  # The lines before the damage are still read.
            for chunk in self.chunks():
                if not chunk.isascii():
                    return chunk
        return self.head()

    def _encoding(self, data: bytes) -> str:
        name = self.options.encoding or chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
        if name is None:
            raise InputError("This is binary data, not text.")
        return name

    @contextmanager
    def part(self, where: str) -> Iterator[None]:
        """Prefixes warnings and errors with the line or row.

        An InputError goes to `refuse`, so reading can continue.
        """
        warn = self.warn
        self.warn = lambda message: warn(f"{where}: {message}")
        try:
            yield
        except InputError as error:
            self.too_large |= isinstance(error, limits.LimitError)
            (warn if self.skips(error) else self.refuse)(f"{where}: {error}")
        finally:
            self.warn = warn

    def skips(self, error: InputError) -> bool:
        return self.options.skip_empty and isinstance(error, EmptyError)

    def language(self, stated: object, text: str) -> str:
        """The user's choice, else what the file states, else what the text looks like."""
        return self.options.language or language_code(str(stated or "")) or detect_language(text)

    def essay(self, content: str | Iterable[Passage], title: str | None = None, *, pictures: int = 0) -> Essay:
        """Builds the essay of a single-essay file. `pictures` is the number of pictures that were left out."""
        language = self.options.language
        if isinstance(content, str):
            self.check_length(len(content))
            keep = self.options.keep_markup
            return split_essay(content, id=self.id, language=language, title=title, keep_markup=keep, warn=self.warn)
        passages = list(content)
        self.check_length(sum(len(passage.text) for passage in passages))
        if pictures and not any(passage.text.strip() for passage in passages):
            raise InputError("The file holds pictures but no text: run it through text recognition (OCR) first.")
        report_pictures(pictures, self.warn)
        return split_passages(passages, id=self.id, language=language, title=title, warn=self.warn)

    def check_length(self, characters: int) -> None:
        limits.check_raw_length(characters, demo=self.options.demo)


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
    """Turns any error from a parsing library into an InputError. They raise all kinds for a damaged file."""
    try:
        yield
    except (UserError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise_if_machine_fault(error)
        raise InputError(f"This is not a readable {kind}: it is damaged, cut short or of another kind.") from error


def raise_if_machine_fault(error: BaseException | None) -> None:
    """Raises a MachineError if the error, or its cause, came from the operating system and not from a file's content.

    Parsers raise OSError for damaged data too, but without an errno, or with EINVAL from a seek to a bad position.
    """
    while error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            # With a full disk, Python finds no usable temporary folder, and names all that it has tried.
            no_room = "usable temporary directory" in str(error)
            cause = "the temporary folder is full or cannot be written" if no_room else os.strerror(error.errno or 0)
            message = f"The file could not be read because of a fault of this machine: {cause}."
            raise MachineError(message, detail=str(error.filename or "")) from error
        error = error.__cause__
