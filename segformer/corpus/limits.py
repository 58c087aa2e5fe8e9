"""Size limits for input. Each is well above real use, and is checked before the memory is allocated."""

import io
from collections.abc import Iterable
from dataclasses import dataclass

from segformer.corpus.errors import InputError

MB = 1_000_000

ESSAY_CHARACTERS = 10_000_000
ESSAY_SENTENCES = 100_000
MARKDOWN_CHARACTERS = 2_000_000
MARKDOWN_MARKS = 200_000
"""Each start and end of a block counts as a mark. The parser needs about 500 bytes for each."""
FILE_BYTES = 200 * MB
"""For a file, or the unpacked contents of an office document, that is read into memory whole."""
UNPACKED_BYTES = 2000 * MB
"""For the total contents of one archive, and for JSONL and CSV files, which are read line by line."""
FILE_COUNT = 50_000
ARCHIVE_DEPTH = 3
PDF_PAGES = 5000
PDF_PAGE_CHARACTERS = 200_000
PDF_STREAM_BYTES = 50 * MB
"""For one page's decompressed content. The whole PDF may have ten times as much."""
LINES = 5_000_000
"""Also applies to the rows of a table."""
LINE_CHARACTERS = 50_000_000
WORKBOOK_STYLE_BYTES = 15 * MB
NESTING = 100
"""The depth of nested lists and quotations."""

DEMO_BYTES = 5 * MB
"""In the demo, this replaces every larger limit on bytes, packed or unpacked."""
DEMO_MARKS = 100_000
DEMO_PDF_PAGES = 100
DEMO_CHARACTERS = 50_000
_DEMO_RAW_CHARACTERS = 200_000
"""Higher than `DEMO_CHARACTERS`, because the raw text still includes markup and white space."""


class LimitError(InputError):
    """The input exceeds a size limit."""


def check(amount: int, limit: int, unit: str, subject: str = "It") -> None:
    if amount > limit:
        most = f"{limit // MB:,} MB" if unit == "bytes" and limit >= MB else f"{limit:,} {unit}"
        raise LimitError(f"{subject} is too large: the limit is {most}. Divide it into smaller parts.")


def check_raw_length(characters: int, *, demo: bool) -> None:
    """For a text that has not been split yet. The error names the limit that the finished essay has to meet."""
    if not demo:
        check(characters, ESSAY_CHARACTERS, "characters", "The essay")
    elif characters > _DEMO_RAW_CHARACTERS:
        check(characters, DEMO_CHARACTERS, "characters", "For the demo, this essay")


def unpacked_bytes(*, demo: bool) -> int:
    return DEMO_BYTES if demo else UNPACKED_BYTES


@dataclass(frozen=True)
class Parser:
    """The input limits of one format's parser. Its memory use depends more on the marks (such as tags) than on size."""

    size: int
    marks: int = 0
    signs: bytes = b""
    """Each of these bytes begins a mark."""
    unit: str = "tags"


_TEXT = Parser(40 * MB)
_XML = Parser(60 * MB, 3_000_000, b"<")
_JSON = Parser(FILE_BYTES, 8_000_000, b",[", "values")
PARSERS = {
    **dict.fromkeys(("text", "markdown", "srt", "vtt"), _TEXT),
    **dict.fromkeys(("docx", "odt", "tei"), _XML),
    **dict.fromkeys(("json", "jsonl", "label-studio", "doccano", "wikisection"), _JSON),
    "webanno-tsv": Parser(60 * MB, 1_000_000, b"\n", "lines"),
    "html": Parser(40 * MB, 1_000_000, b"<"),
    "rtf": Parser(FILE_BYTES, 5_000_000, b"\\{", "control words"),
    "xlsx": Parser(FILE_BYTES, 12_000_000, b"<"),
}


class Meter:
    """Counts the bytes and marks fed to a parser, and raises LimitError at the format's limits."""

    def __init__(self, format: str | None, subject: str, *, demo: bool) -> None:
        self._parser = parser = PARSERS.get(format or "", Parser(FILE_BYTES))
        self._subject = subject
        self._most_size = min(parser.size, DEMO_BYTES if demo else FILE_BYTES)
        self._most_marks = DEMO_MARKS if demo else parser.marks
        self._size = self._marks = 0

    def add(self, chunk: bytes) -> bytes:
        self._size += len(chunk)
        self._marks += sum(map(chunk.count, self._parser.signs))
        check(self._size, self._most_size, "bytes", self._subject)
        check(self._marks, self._most_marks, self._parser.unit, self._subject)
        return chunk

    def gathered(self, chunks: Iterable[bytes]) -> bytes:
        whole = io.BytesIO()
        whole.writelines(map(self.add, chunks))
        return whole.getvalue()
