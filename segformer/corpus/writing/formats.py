"""The formats that can be written."""

from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from segformer.corpus.errors import UserError
from segformer.corpus.formats import LABELLING_CONFIG, TYPE_SYSTEM


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    suffix: str
    purpose: str
    one_file_per_essay: bool = False
    """If true, the module has `render(essay, layer)`. Otherwise it has `write(entries, stream)`."""
    needs_boundaries: bool = False
    counts_characters: bool = False
    """If true, the format has character offsets, and `write` also takes their unit."""
    holds_columns: bool = True
    """Whether it has a place for imported columns, and for marks on excluded lines."""
    nests: bool = True
    """Whether it can hold levels."""
    is_table: bool = False
    """If true, `write` also takes the names of the imported columns."""
    shows_titles: bool = False
    """Whether it is for people to read, so that every segment needs a title."""
    needs_times: bool = False
    """If true, `render` also takes the minimum duration, and whether to write a plain list."""
    reads_back: bool = True
    """Whether importing it gives the essays again."""
    strict_names: bool = False
    """Whether its tool refuses file names with signs such as `%` and `&`."""
    companion: str | None = None
    """A file that sets the other tool up for the export. The module's `companion(labels)` gives its text."""

    @property
    def module(self) -> ModuleType:
        return _module_for(self.name)


def _per_essay_format(name: str, title: str, suffix: str, purpose: str, **abilities: Any) -> Format:
    return Format(name, title, suffix, purpose, one_file_per_essay=True, needs_boundaries=True, **abilities)


def _spans(name: str, title: str, suffix: str, purpose: str, *, nests: bool = True) -> Format:
    return Format(name, title, suffix, purpose, counts_characters=True, nests=nests)


def _uima(name: str, title: str, suffix: str, purpose: str) -> Format:
    return Format(name, title, suffix, purpose, one_file_per_essay=True, strict_names=True, companion=TYPE_SYSTEM)


def _segments(name: str, title: str, suffix: str, purpose: str) -> Format:
    return Format(name, title, suffix, purpose, needs_boundaries=True, is_table=True, reads_back=False)


def _chapters(name: str, title: str, suffix: str, purpose: str) -> Format:
    lacking = {"holds_columns": False, "nests": False, "reads_back": False}
    return _per_essay_format(name, title, suffix, purpose, shows_titles=True, needs_times=True, **lacking)


FORMATS = {
    each.name: each
    for each in (
        Format("jsonl", "JSONL", ".jsonl", "Our own record, with all that is known of each boundary."),
        Format("parquet", "Parquet", ".parquet", "For Hugging Face datasets and pandas. A row an essay."),
        Format("csv", "CSV", ".csv", "For Excel and R. A row a sentence.", is_table=True),
        _segments("segments", "Segments (CSV)", ".csv", "For R and pandas. A row a segment, with its label and text."),
        _segments("segments-xlsx", "Segments (Excel)", ".xlsx", "A row a segment, with its label and text."),
        replace(
            _spans("label-studio", "Label Studio", ".json", "Tasks, with their labelling config."),
            companion=LABELLING_CONFIG,
        ),
        _spans("doccano", "doccano", ".jsonl", "For a sequence labelling project."),
        _uima("uima-xmi", "UIMA XMI", ".xmi", "For INCEpTION and DKPro. A CAS an essay, with the type system."),
        _uima("uima-json", "UIMA JSON", ".json", "For INCEpTION and dkpro-cassis. A CAS an essay, as JSON."),
        Format("spacy", "spaCy", ".spacy", "A DocBin with sentence starts and a span a segment."),
        Format("tei", "TEI", ".xml", "XML for corpus tools, with a div a topic."),
        _spans("wikisection", "WikiSection", ".json", "For code written for the WikiSection data set.", nests=False),
        _per_essay_format(
            "ref", "REF", ".ref", "Choi's format. A file an essay, a sentence a line.", holds_columns=False, nests=False
        ),
        _per_essay_format(
            "wiki727", "Wiki-727K", ".txt", "For code written for Wiki-727K. A file an essay.", holds_columns=False
        ),
        Format(
            "segeval",
            "segeval",
            ".json",
            "Segment lengths for metrics, without text.",
            needs_boundaries=True,
            holds_columns=False,
            nests=False,
            reads_back=False,
        ),
        _per_essay_format("markdown", "Markdown", ".md", "For reading. A heading a segment.", shows_titles=True),
        _per_essay_format("html", "HTML", ".html", "For reading and printing. A heading a segment.", shows_titles=True),
        _chapters("chapters", "Chapters (WebVTT)", ".vtt", "For a video or audio player. A file a transcript."),
        _chapters("chapters-list", "Chapters (list)", ".txt", "Times and titles, to paste into a video's description."),
    )
}


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise UserError(f"{name!r} is not a format that can be written: choose from {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def _module_for(name: str) -> ModuleType:
    """Imports only the module that is needed, because several of them load a large library."""
    match name:
        case "jsonl":
            from segformer.corpus.formats import jsonl

            return jsonl
        case "parquet":
            from segformer.corpus.formats import parquet

            return parquet
        case "csv":
            from segformer.corpus.formats import sentence_table

            return sentence_table
        case "segments":
            from segformer.corpus.formats import segment_table

            return segment_table
        case "segments-xlsx":
            from segformer.corpus.formats import segment_workbook

            return segment_workbook
        case "label-studio":
            from segformer.corpus.formats.tools.label_studio import writing

            return writing
        case "doccano":
            from segformer.corpus.formats.tools import doccano

            return doccano
        case "uima-xmi":
            from segformer.corpus.formats.tools.uima import xmi

            return xmi
        case "uima-json":
            from segformer.corpus.formats.tools.uima import cas_json

            return cas_json
        case "spacy":
            from segformer.corpus.formats.tools import spacy_docbin

            return spacy_docbin
        case "tei":
            from segformer.corpus.formats.marked_up import tei

            return tei
        case "wikisection":
            from segformer.corpus.formats.research import wikisection

            return wikisection
        case "ref":
            from segformer.corpus.formats.research import ref

            return ref
        case "wiki727":
            from segformer.corpus.formats.research import wiki727

            return wiki727
        case "segeval":
            from segformer.corpus.formats.research import segeval

            return segeval
        case "markdown":
            from segformer.corpus.formats.marked_up import markdown_page

            return markdown_page
        case "html":
            from segformer.corpus.formats.marked_up import html_page

            return html_page
        case "chapters" | "chapters-list":
            from segformer.corpus.formats import chapters

            return chapters
    raise ValueError(f"The format {name!r} has no module.")
