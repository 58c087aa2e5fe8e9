"""Which reader a file gets: the one that the user names, else the one that its content calls for."""

import importlib
from collections.abc import Iterator

from segformer.corpus.errors import InputError
from segformer.corpus.limits import LimitError
from segformer.corpus.reading.projects import Project
from segformer.corpus.reading.recognition import is_our_page, recognised
from segformer.corpus.source import NoEssaysError, Source, parsing
from segformer.corpus.values.record import Record

# Each is imported when it is needed, since most rest on a library of their own.
_READERS = {
    "text": "documents.plain",
    "markdown": "documents.markdown",
    "docx": "documents.office.word",
    "odt": "documents.office.odt",
    "rtf": "documents.office.rtf",
    "pdf": "documents.pdf.reader",
    "html": "documents.web_page",
    "srt": "documents.subtitles",
    "vtt": "documents.subtitles",
    "conllu": "documents.conllu",
    "csv": "documents.tables.delimited",
    "tsv": "documents.tables.delimited",
    "xlsx": "documents.tables.xlsx",
    "json": "reading.json_files",
    "jsonl": "reading.json_files",
    "label-studio": "reading.json_files",
    "uima-xmi": "formats.tools.uima.xmi",
    "uima-json": "formats.tools.uima.cas_json",
    "inception": "reading.inception",
    "doccano": "reading.json_files",
    "wikisection": "reading.json_files",
    "ref": "formats.research.ref",
    "wiki727": "formats.research.wiki727",
    "spacy": "formats.tools.spacy_docbin",
    "tei": "documents.tei",
    "parquet": "formats.parquet",
}
_OUR_PAGES = {"markdown": "formats.marked_up.markdown_page", "html": "formats.marked_up.html_page"}
_ALSO_CALLED = {"txt": "text", "md": "markdown"}

FORMATS = tuple(_READERS)
SUFFIXES = (
    *(".txt", ".md", ".markdown", ".docx", ".odt", ".rtf", ".pdf", ".html", ".htm", ".srt", ".vtt", ".conllu"),
    *(".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ref", ".spacy", ".xml", ".tei", ".xmi", ".parquet"),
    *(".zip", ".gz", ".xz"),
)


def checked_format(name: str) -> str:
    name = _ALSO_CALLED.get(name.lower(), name.lower())
    if name not in _READERS:
        raise InputError(f"{name!r} is not a format that can be read: choose from {', '.join(FORMATS)}.")
    return name


def read_source(source: Source) -> Iterator[Record]:
    """The records of one file. Its errors do not name the file."""
    try:
        yield from _records(source)
    except LimitError:
        source.too_large = True
        raise


def _records(source: Source) -> Iterator[Record]:
    try:
        if not isinstance(source, Project) and not source.head().strip():
            raise InputError("The file is empty.")
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error
    with parsing("file"):
        named = "inception" if isinstance(source, Project) else source.options.format
        name = source.format = checked_format(named or recognised(source))
        module = _OUR_PAGES[name] if name in _OUR_PAGES and is_our_page(source) else _READERS[name]
        records = importlib.import_module(f"segformer.corpus.{module}").read(source)
        first = next(records, None)
        if first is None:
            raise NoEssaysError("The file is empty: it holds no essay.")
        yield first
        yield from records
