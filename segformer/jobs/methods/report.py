"""A comparison of segmenters as plain values, and as CSV."""

import csv
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from segformer.corpus.formats.parts.spreadsheet import escape_cell
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.measures.glossary import MEASURES
from segformer.corpus.measures.label_scores import NO_LABEL, LabelScores


@dataclass(frozen=True)
class Row:
    name: str
    figures: Mapping[str, Estimate]
    kind: Literal["method", "people", "baseline"] = "method"
    detail: str = ""
    """What exactly was measured, such as a checkpoint's hash and the settings."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One essay's boundaries as they were scored. Its sentences are counted without the excluded lines."""

    essay_id: int
    is_gold: bool
    sentences: int
    reference: tuple[int, ...]
    found: Mapping[str, tuple[int, ...]]
    """By segmenter."""


@dataclass(frozen=True, kw_only=True)
class Table:
    title: str
    note: str
    essays: int
    measures: tuple[str, ...]
    """Keys of `MEASURES`."""
    rows: tuple[Row, ...]
    findings: tuple[str, ...] = ()
    k: float | None = None
    """The mean window of Pk and WindowDiff."""
    outcomes: tuple[Outcome, ...] = ()
    labels: Mapping[str, LabelScores] = field(default_factory=dict)
    """By segmenter, for those that give labels."""


@dataclass(frozen=True, kw_only=True)
class Report:
    title: str
    project: str
    tables: tuple[Table, ...]

    @property
    def measures(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for table in self.tables for name in table.measures))


def finding(first: str, second: str, measure: str, difference: Estimate) -> str:
    """Says in words whether two rows differ. `difference` is the figure of `first` minus that of `second`."""
    title = MEASURES[measure].title
    if difference.value is None or difference.low is None or difference.high is None:
        return f"One essay is too few to compare “{first}” with “{second}”."
    if not difference.excludes_zero:
        return f"These essays show no clear difference in {title} between “{first}” and “{second}”."
    better, worse = (first, second) if (difference.value < 0) == MEASURES[measure].lower_is_better else (second, first)
    points = Estimate(abs(difference.value), *sorted((abs(difference.low), abs(difference.high))))
    return f"“{better}” beats “{worse}” on {title} by {points.text(1, 100)} points."


def as_csv(report: Report) -> bytes:
    """One line per figure, as fractions, in UTF-8 with a BOM for Excel."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("table", "essays", "k", "name", "kind", "detail", "measure", "value", "low", "high"))
    for table in report.tables:
        for row in table.rows:
            about = (
                table.title,
                table.essays,
                _rounded(table.k),
                escape_cell(row.name),
                row.kind,
                escape_cell(row.detail),
            )
            for measure in table.measures:
                figure = row.figures[measure]
                writer.writerow((*about, measure, *map(_rounded, (figure.value, figure.low, figure.high))))
        for name, scores in table.labels.items():
            for measure, label, figure in _label_figures(scores):
                of_label = (table.title, table.essays, None, escape_cell(name), "labels", escape_cell(label))
                writer.writerow((*of_label, measure, *map(_rounded, (figure.value, figure.low, figure.high))))
    return text.getvalue().encode("utf-8-sig")


def _label_figures(scores: LabelScores) -> Iterator[tuple[str, str, Estimate]]:
    """The measure, the labels that it is about, and its figure."""
    yield "label_accuracy", "", scores.accuracy
    yield from (("label_f1", each.label, Estimate(each.f1)) for each in scores.by_label)
    for each in scores.confusions:
        yield "segments", f"{each.true} labelled as {each.proposed or NO_LABEL}", Estimate(each.segments)


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 5)
