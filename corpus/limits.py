"""How much is read. Every limit lies well above real use and is checked before the memory is spent."""

from corpus.errors import InputError

MB = 1_000_000

ESSAY_CHARACTERS = 10_000_000
ESSAY_SENTENCES = 100_000
FILE_BYTES = 200 * MB
"""For what is read whole: a file, or the inside of an office document."""
UNPACKED_BYTES = 2000 * MB
"""For all that comes out of one archive, and for JSONL and CSV, which are read line by line."""
FILE_COUNT = 50_000
ARCHIVE_DEPTH = 3
PDF_PAGES = 5000
LINES = 5_000_000
"""Also the rows of a table."""
LINE_CHARACTERS = 50_000_000


class LimitError(InputError):
    """More than a limit allows."""


def check(amount: int, limit: int, unit: str, subject: str = "It") -> None:
    if amount > limit:
        most = f"{limit // MB:,} MB" if unit == "bytes" and limit >= MB else f"{limit:,} {unit}"
        raise LimitError(f"{subject} is too large: the limit is {most}. Divide it into smaller parts.")
