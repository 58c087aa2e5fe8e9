"""Labels by a column: how often, how long and where they occur, and which follows which."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import streamlit as st

from segformer.corpus.counting import counted
from segformer.corpus.findings.label_use import (
    END,
    START,
    Figure,
    LabelUse,
    Outline,
    Transition,
    label_use,
    transitions,
)
from segformer.corpus.formats.parts.spreadsheet import Cell
from segformer.corpus.measures.bootstrap import FEWEST_ESSAYS, Estimate
from segformer.webapp.parts import figures
from segformer.webapp.parts.templates import render
from segformer.webapp.parts.widgets import empty_state, plain
from segformer.webapp.screens.findings import address
from segformer.webapp.screens.findings.corpus import COLOURS, Corpus, cells, dots, headers, matrix, show_finding


class _Measure(NamedTuple):
    choice: str
    title: str
    axis: str
    column: str
    is_share: bool = True

    def text(self, estimate: Estimate) -> tuple[str, str]:
        """The value and its interval."""
        if estimate.value is None:
            return "–", ""
        form = ".0%" if self.is_share else ".1f"
        interval = "" if estimate.low is None else f"{estimate.low:{form}}".rstrip("%") + f" to {estimate.high:{form}}"
        return f"{estimate.value:{form}}", interval


_MEASURES: dict[Figure, _Measure] = {
    "share": _Measure(
        "Share of the text",
        "How much of an essay has each label",
        "Mean share of an essay’s sentences",
        "share_of_essay",
    ),
    "present": _Measure(
        "Essays that have it", "How many essays have each label", "Share of the essays", "share_of_essays_with_label"
    ),
    "count": _Measure("How often", "How often each label occurs", "Segments per essay", "segments_per_essay", False),
    "length": _Measure(
        "How long", "How long each label’s segments are", "Sentences per segment", "sentences_per_segment", False
    ),
    "position": _Measure(
        "Where", "Where each label occurs", "Mean place of a segment’s middle in its essay", "position"
    ),
}
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross")
"""So that groups can be told apart in black and white."""
_INTERVALS = (
    f"The 95% intervals come from resampling the essays, and need {FEWEST_ESSAYS} essays that are not all alike."
)


def show_labels(corpus: Corpus) -> None:
    if not (groups := _labelled(corpus)):
        return
    figure: Figure = next((each for each in _MEASURES if each == address.chosen("measure")), "share")
    choices = {name: each.choice for name, each in _MEASURES.items()}
    st.pills("Measure", choices, required=True, format_func=choices.__getitem__, **address.bound("measure", figure))
    measure, labels = _MEASURES[figure], corpus.categories.names
    found = {name: label_use(essays, corpus.categories) for name, essays in groups.items()}
    traces = []
    for number, (name, uses) in enumerate(found.items()):
        estimates = [uses[label].figures[figure] for label in labels]
        rows = [row + 0.8 * ((number + 0.5) / len(found) - 0.5) for row in range(len(labels))]
        hovers = [f"{figures.escaped(name)}: {' '.join(measure.text(each))}" for each in estimates]
        marker = {"color": COLOURS[number], "size": 10, "symbol": _SYMBOLS[number % len(_SYMBOLS)]}
        legend = f"{figures.escaped(name)} ({counted(len(groups[name]), 'essay')})"
        traces.append(dots(estimates, rows, hovers, name=legend, marker=marker))
    has_intervals = any(use.figures[figure].low is not None for uses in found.values() for use in uses.values())
    across = {"title": measure.axis + ", with 95% intervals" * has_intervals, "rangemode": "tozero"}
    across |= {"tickformat": ".0%"} if measure.is_share else {}
    chart = figures.rows_figure(traces, labels, showlegend=True, xaxis=across)
    chart.update_layout(
        height=120 + len(labels) * (24 + 14 * len(found)),
        xaxis_range=[0, 1] if figure in ("present", "position") else None,
        shapes=[_band(row) for row in range(0, len(labels), 2)],
    )
    reading = "A line is Wilson’s 95% interval for a share of essays." if figure == "present" else _INTERVALS
    show_finding(measure.title + corpus.by, reading, chart, _use_table(corpus, found), key="labels")
    texts = {label: [measure.text(uses[label].figures[figure]) for uses in found.values()] for label in labels}
    columns = [(name, counted(len(essays), "essay")) for name, essays in groups.items()]
    st.html(render("findings-table.html", corner=corpus.column or "", columns=columns, rows=texts))


def show_sequence(corpus: Corpus) -> None:
    if not (groups := _labelled(corpus)):
        return
    found = {name: transitions(essays, corpus.categories) for name, essays in groups.items()}
    name = next((each for each in found if each == address.chosen("group")), next(iter(found)))
    if corpus.column:
        shown = lambda each: plain(f"{corpus.column}: {each}")  # noqa: E731
        st.pills("Group", list(found), required=True, format_func=shown, **address.bound("group", name))
    firsts, seconds = [START, *corpus.categories.names], [*corpus.categories.names, END]
    steps = [[found[name].get((first, second)) for second in seconds] for first in firsts]

    def hover(step: Transition | None) -> str:
        return f"{counted(step.count, 'time')}: {step.share.text(0, 100)} percent" if step else ""

    chart = matrix(
        firsts,
        seconds,
        [[step.share.value if step else 0 for step in row] for row in steps],
        ("This label", "The next label"),
        text=[[f"{step.share.value:.0%} ({step.count:,})" if step else "" for step in row] for row in steps],
        hovertext=[list(map(hover, row)) for row in steps],
    )
    table: list[list[Cell]] = [[corpus.group_header, "label", "next_label", "count", *headers("share")]]
    table += ([group, *pair, step.count, *cells(step.share)] for group in found for pair, step in found[group].items())
    scope = f"{corpus.column}: {name}, " * bool(corpus.column) + counted(len(groups[name]), "essay")
    reading = (
        f"Each row adds up to 100%, and has its counts in brackets. Point at a cell for its interval. {_INTERVALS}"
    )
    show_finding(f"Which label follows which ({scope})", reading, chart, table, key="sequence")


def _labelled(corpus: Corpus) -> dict[str, list[Outline]]:
    """The groups without the essays that have no label at all. Those would look as if they lacked every part."""
    outlines = {name: [Outline(each.length, each.segments) for each in some] for name, some in corpus.groups.items()}
    groups = {name: kept for name, some in outlines.items() if (kept := [each for each in some if each.is_labelled])}
    if not groups:
        empty_state(
            "No labels yet", "List your labels under Campaign → Set-up, and give them to segments in the editor."
        )
    elif left_out := sum(map(len, outlines.values())) - sum(map(len, groups.values())):
        st.caption(f"Essays that are left out because they have no label at all: {left_out:,}.")
    return groups


def _band(row: int) -> dict[str, object]:
    place = {"xref": "paper", "x0": 0, "x1": 1, "y0": row - 0.5, "y1": row + 0.5, "layer": "below"}
    return {"type": "rect", "fillcolor": "rgba(141, 145, 156, 0.1)", "line": {"width": 0}, **place}


def _use_table(corpus: Corpus, found: Mapping[str, Mapping[str, LabelUse]]) -> Iterator[list[Cell]]:
    measures = (name for each in _MEASURES.values() for name in headers(each.column))
    yield [corpus.group_header, "label", "essays", "essays_with_label", "segments", *measures]
    for name, uses in found.items():
        for label, use in uses.items():
            estimates = (cell for figure in _MEASURES for cell in cells(use.figures[figure]))
            yield [name, label, use.essays, use.essays_with, use.segments, *estimates]
