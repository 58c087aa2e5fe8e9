"""The formats that can be written. Each one's module is imported only when it is used."""

import importlib
from dataclasses import dataclass, replace
from typing import Any

from segformer.corpus.errors import UserError
from segformer.corpus.formats import LABELLING_CONFIG, TYPE_SYSTEM


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    suffix: str
    module_name: str
    purpose: str
    file_an_essay: bool = False
    """Then the module has `render(essay, layer)`. Otherwise it has `write(entries, stream)`."""
    needs_boundaries: bool = False
    counts_characters: bool = False
    """Then `write` also takes the unit of its offsets."""
    holds_columns: bool = True
    """Whether it has a place for imported columns, and for marks on excluded lines."""
    nests: bool = True
    """Whether it can hold levels."""
    strict_names: bool = False
    """Whether its tool refuses file names with signs such as `%` and `&`."""
    companion: str | None = None
    """A file that sets the other tool up for the export. The module's `companion(labels)` gives its text."""

    @property
    def module(self) -> Any:
        return importlib.import_module(f"segformer.corpus.formats.{self.module_name}")


def _file_an_essay(name: str, title: str, suffix: str, module_name: str, purpose: str, **abilities: Any) -> Format:
    return Format(name, title, suffix, module_name, purpose, file_an_essay=True, needs_boundaries=True, **abilities)


def _spans(name: str, title: str, suffix: str, module_name: str, purpose: str, *, nests: bool = True) -> Format:
    return Format(name, title, suffix, module_name, purpose, counts_characters=True, nests=nests)


def _uima(name: str, title: str, suffix: str, module_name: str, purpose: str) -> Format:
    return Format(
        name, title, suffix, module_name, purpose, file_an_essay=True, strict_names=True, companion=TYPE_SYSTEM
    )


FORMATS = {
    each.name: each
    for each in (
        Format("jsonl", "JSONL", ".jsonl", "jsonl", "Our own record, with all that is known of each boundary."),
        Format("parquet", "Parquet", ".parquet", "parquet", "For Hugging Face datasets and pandas. A row an essay."),
        Format("csv", "CSV", ".csv", "sentence_table", "For Excel and R. A row a sentence."),
        replace(
            _spans(
                "label-studio",
                "Label Studio",
                ".json",
                "tools.label_studio.writing",
                "Tasks, with their labelling config.",
            ),
            companion=LABELLING_CONFIG,
        ),
        _spans("doccano", "doccano", ".jsonl", "tools.doccano", "For a sequence labelling project."),
        _uima(
            "uima-xmi",
            "UIMA XMI",
            ".xmi",
            "tools.uima.xmi",
            "For INCEpTION and DKPro. A CAS an essay, with the type system.",
        ),
        _uima(
            "uima-json",
            "UIMA JSON",
            ".json",
            "tools.uima.cas_json",
            "For INCEpTION and dkpro-cassis. A CAS an essay, as JSON.",
        ),
        Format("spacy", "spaCy", ".spacy", "tools.spacy_docbin", "A DocBin with sentence starts and a span a segment."),
        Format("tei", "TEI", ".xml", "marked_up.tei", "XML for corpus tools, with a div a topic."),
        _spans(
            "wikisection",
            "WikiSection",
            ".json",
            "research.wikisection",
            "For code written for the WikiSection data set.",
            nests=False,
        ),
        _file_an_essay(
            "ref",
            "REF",
            ".ref",
            "research.ref",
            "Choi's format. A file an essay, a sentence a line.",
            holds_columns=False,
            nests=False,
        ),
        _file_an_essay(
            "wiki727",
            "Wiki-727K",
            ".txt",
            "research.wiki727",
            "For code written for Wiki-727K. A file an essay.",
            holds_columns=False,
        ),
        Format(
            "segeval",
            "segeval",
            ".json",
            "research.segeval",
            "Segment lengths for metrics, without text.",
            needs_boundaries=True,
            holds_columns=False,
            nests=False,
        ),
        _file_an_essay("markdown", "Markdown", ".md", "marked_up.markdown_page", "For reading. A heading a segment."),
        _file_an_essay(
            "html", "HTML", ".html", "marked_up.html_page", "For reading and printing. A heading a segment."
        ),
    )
}


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise UserError(f"{name!r} is not a format that can be written: choose from {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]
