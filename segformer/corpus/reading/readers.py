"""Chooses a file's reader: the format that the user names, or else the one detected from the content."""

from collections.abc import Callable, Iterator

from segformer.corpus.errors import EmptyError, InputError
from segformer.corpus.limits import LimitError
from segformer.corpus.reading.projects import Project
from segformer.corpus.reading.recognition import detect_format, is_our_export
from segformer.corpus.source import NoEssaysError, Source, parsing
from segformer.corpus.values.record import Record

_ALIASES = {"txt": "text", "md": "markdown"}

FORMATS = (
    *("text", "markdown", "docx", "odt", "rtf", "pdf", "html", "srt", "vtt", "conllu", "csv", "tsv", "xlsx"),
    *("json", "jsonl", "label-studio", "uima-xmi", "uima-json", "webanno-tsv", "inception", "doccano"),
    *("wikisection", "ref", "wiki727", "spacy", "tei", "parquet"),
)


def checked_format(name: str) -> str:
    name = _ALIASES.get(name.lower(), name.lower())
    if name not in FORMATS:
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
            raise EmptyError("The file is empty.")
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error
    with parsing("file"):
        named = "inception" if isinstance(source, Project) else source.options.format
        name = source.format = checked_format(named or detect_format(source))
        records = _reader_for(name, source)(source)
        first = next(records, None)
        if first is None:
            raise NoEssaysError("The file is empty: it holds no essay.")
        yield first
        yield from records


def _reader_for(name: str, source: Source) -> Callable[[Source], Iterator[Record]]:
    """Imports only the reader that is needed, because most of them load a large library."""
    read: Callable[[Source], Iterator[Record]]
    match name:
        case "markdown" if is_our_export(source):
            from segformer.corpus.formats.marked_up.markdown_page import read
        case "text" | "markdown":
            from segformer.corpus.documents.text import read
        case "docx":
            from segformer.corpus.documents.office.word import read
        case "odt":
            from segformer.corpus.documents.office.odt import read
        case "rtf":
            from segformer.corpus.documents.office.rtf import read
        case "pdf":
            from segformer.corpus.documents.pdf.reader import read
        case "html" if is_our_export(source):
            from segformer.corpus.formats.marked_up.html_page import read
        case "html":
            from segformer.corpus.documents.web_page import read
        case "srt" | "vtt":
            from segformer.corpus.documents.subtitles import read
        case "conllu":
            from segformer.corpus.documents.conllu import read
        case "csv" | "tsv":
            from segformer.corpus.documents.tables.delimited import read
        case "xlsx":
            from segformer.corpus.documents.tables.xlsx import read
        case "json" | "jsonl" | "label-studio" | "doccano" | "wikisection":
            from segformer.corpus.reading.json_files import read
        case "uima-xmi":
            from segformer.corpus.formats.tools.uima.xmi import read
        case "uima-json":
            from segformer.corpus.formats.tools.uima.cas_json import read
        case "webanno-tsv":
            from segformer.corpus.formats.tools.uima.webanno_tsv import read
        case "inception":
            from segformer.corpus.reading.inception import read
        case "ref":
            from segformer.corpus.formats.research.ref import read
        case "wiki727":
            from segformer.corpus.formats.research.wiki727 import read
        case "spacy":
            from segformer.corpus.formats.tools.spacy_docbin import read
        case "tei":
            from segformer.corpus.documents.tei import read
        case "parquet":
            from segformer.corpus.formats.parquet import read
        case _:
            raise ValueError(f"The format {name!r} has no reader.")
    return read
