"""The structure of all essays at a glance: one coloured strip for each."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import streamlit as st

from segformer.annotations.segments.visible import Segmented
from segformer.corpus.counting import counted
from segformer.corpus.formats.parts.spreadsheet import Cell
from segformer.corpus.values.natural_order import alphabetical
from segformer.corpus.values.placed import NO_LABEL, PlacedSegment
from segformer.webapp.parts import figures
from segformer.webapp.screen import go_to
from segformer.webapp.screens.findings import address
from segformer.webapp.screens.findings.corpus import COLOURS, Corpus, show_finding

_NAMED = 40
"""Up to this many essays, each strip has its essay's name."""
_BARS = 600
"""Up to this many essays, segments are bars that can be clicked. More would be slow, and thinner than a pixel."""
_HEIGHT = 600
_ORDERS = {"length": "Longest first", "segments": "Most segments first", "title": "By title"}


class _Piece(NamedTuple):
    row: float
    start: float
    size: float
    essay: Segmented
    segment: PlacedSegment


def show_structure(corpus: Corpus) -> None:
    count = sum(map(len, corpus.groups.values()))
    with st.container(horizontal=True):
        address.menu("order", "Order", _ORDERS, "In the column's order" if corpus.column else "In the order of import")
        address.menu("scale", "Scale", {"sentences": "Length in sentences"}, "All equally long")
    in_sentences = address.chosen("scale") == "sentences"
    pitch = min(24.0, max(_HEIGHT / count, 1.5 * (count <= _BARS)))
    rows: dict[float, Segmented] = {}
    headings, row = [], 0.0
    for name, essays in corpus.groups.items():
        if corpus.column:
            row += 26 / pitch
            text = f"<b>{figures.escaped(f'{corpus.column}: {name}')}</b> ({counted(len(essays), 'essay')})"
            headings.append({"text": text, "x": 0, "y": row - 0.5, "xanchor": "left", "yanchor": "bottom"})
        rows |= {row + number: essay for number, essay in enumerate(_ordered(essays))}
        row += len(essays)
    pieces: dict[str, list[_Piece]] = {name: [] for name in corpus.categories.names}
    longest = max(essay.length for essay in rows.values())
    for at, essay in rows.items():
        unit, gap = (1, longest / 400) if in_sentences else (1 / essay.length, 1 / 400)
        for each in essay.segments:
            size = max(each.length * unit - gap, gap)
            pieces[corpus.categories.of(each.label)].append(_Piece(at, each.before * unit, size, essay, each))
    colours = dict(zip(corpus.categories.labels, COLOURS, strict=False)) | {NO_LABEL: "#c9ccd3"}
    traces = [
        {"name": figures.escaped(name)} | _trace(some, colours.get(name, "#7d818c"), count, pitch)
        for name, some in pieces.items()
    ]
    names = figures.named_axis([each.name for each in rows.values()], tickvals=list(rows))
    across = {"title": "Sentences"} if in_sentences else {"title": "Place in the essay", "tickformat": ".0%"}
    chart = figures.figure(
        traces,
        height=round(100 + pitch * row),
        barmode="overlay",
        barcornerradius=2 * (count <= _NAMED),
        showlegend=True,
        legend={"itemsizing": "constant"},
        annotations=[each | {"showarrow": False} for each in headings],
        xaxis={"range": [0, longest if in_sentences else 1], "showgrid": False, "zeroline": False, **across},
        yaxis=(names if count <= _NAMED else {"visible": False}) | {"range": [row - 0.5, -0.5]},
    )
    reading = f"{counted(count, 'essay')}, one strip each." + " Click a segment to open it." * (count <= _BARS)
    if clicked := show_finding(f"The structure of the essays{corpus.by}", reading, chart, _table(corpus), key="strips"):
        go_to("essay", id=clicked["customdata"][0], at=clicked["customdata"][1])


def _ordered(essays: Sequence[Segmented]) -> Sequence[Segmented]:
    match address.chosen("order"):
        case "length":
            return sorted(essays, key=lambda each: -each.length)
        case "segments":
            return sorted(essays, key=lambda each: -len(each.segments))
        case "title":
            return sorted(essays, key=lambda each: alphabetical(each.name))
    return essays


def _trace(pieces: Sequence[_Piece], colour: str, essays: int, pitch: float) -> dict[str, Any]:
    if essays > _BARS:
        x = [each for one in pieces for each in (round(one.start, 3), round(one.start + one.size, 3), None)]
        y = [each for one in pieces for each in (round(one.row), round(one.row), None)]
        line = {"color": colour, "width": pitch, "simplify": False}
        return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"}

    def hover(essay: Segmented, segment: PlacedSegment) -> str:
        about = f"{segment.label or NO_LABEL}, {counted(segment.length, 'sentence')}"
        return f"{figures.escaped(essay.name[:80])}<br>{figures.escaped(about)}"

    return {
        "type": "bar",
        "orientation": "h",
        "y": [each.row for each in pieces],
        "base": [each.start for each in pieces],
        "x": [each.size for each in pieces],
        "width": 0.8 if pitch >= 5 else 1,
        "marker": {"color": colour, "line": {"width": 0}},
        "customdata": [[each.essay.essay_id, each.essay.span(each.segment)[0]] for each in pieces],
        "hovertext": [hover(each.essay, each.segment) for each in pieces],
        "hoverinfo": "text",
    }


def _table(corpus: Corpus) -> Iterator[list[Cell]]:
    yield [corpus.group_header, "essay", "essay_sentences", "segment", "label", "sentences_before", "sentences"]
    for name, essays in corpus.groups.items():
        for essay in _ordered(essays):
            for number, each in enumerate(essay.segments):
                yield [name, essay.name, essay.length, number, each.label, each.before, each.length]
