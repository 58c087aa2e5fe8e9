"""Several segmentations of one essay: a card for each, their score curves, and the text with a lane for each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from textwrap import shorten
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from segformer.corpus.counting import counted
from segformer.corpus.measures.glossary import ALL_LEVELS, MEASURES, down_to
from segformer.corpus.measures.metrics import TOLERANCE, score
from segformer.corpus.measures.mistakes import mistakes
from segformer.corpus.measures.scored import all_as_scored, as_scored, has_text, place_of
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import FROM_FILE, Proposal
from segformer.corpus.values.segmentation import LEVELS, Segmentation
from segformer.jobs.methods.comparison import Reference
from segformer.model.methods.protocol import Method
from segformer.model.methods.registry import everyday_methods, methods
from segformer.webapp.parts import figures, panels
from segformer.webapp.parts.component import ASSETS
from segformer.webapp.parts.templates import render

SENTENCES_A_PAGE = 250
COLOURS = ("#6468e6", "#2a9d78", "#dd9226", "#c765a8", "#3aa0cf", "#7fa33a", "#d9574f")
MARKS = f"✓ is exactly right, ≈ at most {TOLERANCE} sentences off, + an extra boundary, and ✕ a missed one."
KINDS = {"single text": "a single text", "joined passages": "unrelated passages", "joined texts": "several whole texts"}


@dataclass(frozen=True)
class Lane:
    """One column of the comparison: a method's segmentation, or the reference if `proposal` is None."""

    title: str
    colour: str
    segmentation: Segmentation
    proposal: Proposal | None = None

    @property
    def has_curve(self) -> bool:
        """Whether the method scored the gaps at which it did not cut, too."""
        scores = self.proposal and self.proposal.probabilities
        cuts = set(self.segmentation.boundaries)
        return bool(scores) and all(value is not None or at in cuts for at, value in enumerate(scores or (), 1))

    def score_of(self, boundary: int) -> float | None:
        return self.proposal.probability_of(boundary) if self.proposal else None


def show_comparison(essay: Essay, proposals: Sequence[Proposal], reference: Reference | None, levels: int) -> None:
    """`levels` is how many the methods were asked for."""
    panels.load_styles()
    if reference:
        own = reference.segmentation
        reference = replace(reference, segmentation=own.with_levels_from_paths() if levels > 1 else own.at(LEVELS[-1]))
    st.html(ASSETS / "compare.css")
    known = methods()
    # A method keeps its colour whichever others are chosen.
    colours = dict(zip(dict.fromkeys([*everyday_methods(), *(each.method for each in proposals)]), cycle(COLOURS)))
    titles = {name: method.title for name, method in known.items()}
    lanes = [
        Lane(titles.get(each.method, each.method), colours[each.method], each.segmentation, each) for each in proposals
    ]
    panels.cards(_card(lane, proposal, known) for lane, proposal in zip(lanes, proposals, strict=True))
    if reference and has_text(essay):
        size = counted(len(reference.segmentation.segments), "segment")
        lead = f"{reference.source}, with {size}. Low Pk and high F are good, but one essay is only a hint."
        panels.section("Scores against the reference", lead)
        st.html(render("comparison-scores.html", lanes=lanes, rows=_score_rows(essay, lanes, reference, levels)))
    if len(essay) > 1:
        marks = " Grey lines mark the reference." if reference else ""
        lead = "A dot is a boundary and a dotted line the threshold. Each method has its own scale."
        if unscored := [lane.title for lane in lanes if not lane.has_curve]:
            marks += f" There is no curve for a method that does not score every gap: {', '.join(unscored)}."
        panels.section("The score at each gap", lead + marks)
        figures.show(_curves(essay, lanes, reference), key="curves")
    panels.section("The text", f"A line across the text is stronger where more methods cut. {MARKS * bool(reference)}")
    _show_text(essay, lanes, reference)


def show_beside_reference(essay: Essay, title: str, found: Segmentation, reference: Reference) -> None:
    """The text alone, with one method's boundaries."""
    st.html(ASSETS / "compare.css")
    panels.caption(essay.name, MARKS)
    _show_text(essay, [Lane(title, COLOURS[0], found, Proposal(segmentation=found, method=title))], reference)


def _show_text(essay: Essay, lanes: Sequence[Lane], reference: Reference | None) -> None:
    if reference:
        lanes = [Lane(reference.title, figures.NEUTRAL, reference.segmentation), *lanes]
    rows = _text_rows(essay, _choose_page(essay), lanes, reference)
    st.html(render("comparison-text.html", essay=essay, lanes=lanes, rows=rows))


def _card(lane: Lane, proposal: Proposal, known: Mapping[str, Method]) -> panels.Card:
    count, settings = len(proposal.segmentation.segments), proposal.settings
    about = "Predictions from a file." if FROM_FILE in settings else known[proposal.method].description
    if proposal.method == "auto" and "chosen" in settings:
        about = f"Took it for {KINDS[settings['kind']]}, and ran {known[settings['chosen']].title}."
    return panels.Card(lane.title, f"{count:,}", "segment" if count == 1 else "segments", about, lane.colour)


def _score_rows(essay: Essay, lanes: Sequence[Lane], reference: Reference, levels: int) -> Iterator[dict[str, Any]]:
    """The score table's rows for each coarser level, and then for all boundaries. A group's first row has its title."""
    for level in (*range(1, levels), None):
        truth = all_as_scored([essay], [reference.segmentation], level)
        scores = [score(truth, all_as_scored([essay], [lane.segmentation], level)) for lane in lanes]
        scope = "" if levels == 1 else down_to(level) if level else ALL_LEVELS
        for number, name in enumerate(("pk", "window_diff", "f1", "tolerant_f1")):
            measure, values = MEASURES[name], [getattr(each, name) for each in scores]
            best = min(values) if measure.lower_is_better else max(values)
            cells = [(measure.number(value), value == best) for value in values]
            yield {"scope": "" if number else scope, "measure": measure, "cells": cells}


def _curves(essay: Essay, lanes: Sequence[Lane], reference: Reference | None) -> Figure:
    """A band for each method, the first on top. A gap lies at the number of the sentence after it, from 1."""
    starts = range(1, len(essay))
    openings = [figures.escaped(shorten(sentence[:200], 60, placeholder="…")) for sentence in essay.sentences[1:]]
    traces: list[dict[str, Any]] = []
    if reference:
        xs = [x for start in reference.segmentation.boundaries for x in (start + 1, start + 1, None)]
        lines = {"x": xs, "y": [0, len(lanes), None] * (len(xs) // 3), "line": {"color": figures.FAINT, "width": 3}}
        traces.append({"type": "scatter", "mode": "lines", "hoverinfo": "skip", **lines})
    for floor, lane in enumerate(reversed(lanes)):
        traces += _band(lane, floor, starts, openings)
    names = figures.named_axis([lane.title for lane in reversed(lanes)], range=[0, len(lanes)], fixedrange=True)
    return figures.figure(
        traces,
        height=56 + 72 * len(lanes),
        showlegend=False,
        dragmode="zoom",
        xaxis={"title": "Before sentence", "range": [1.5, len(essay) + 0.5], "zeroline": False, "automargin": True},
        yaxis=names | {"tickvals": [floor + 0.4 for floor in range(len(lanes))]},
    )


def _band(lane: Lane, floor: int, starts: range, openings: Sequence[str]) -> list[dict[str, Any]]:
    scores = [lane.score_of(start) for start in starts]
    threshold = lane.proposal.threshold if lane.proposal else None
    known = [value for value in (*scores, threshold) if value is not None]
    low, high = min(known, default=0), max(known, default=1)

    def height(value: float | None) -> float:
        """Scales a score to the method's own range. A heading's boundary has no score, and is drawn at the top."""
        return floor + 0.78 * (1 if value is None else (value - low) / (high - low or 1))

    ends, cuts = [starts[0] + 1, starts[-1] + 1], lane.segmentation.boundaries
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    curve = {
        "x": [start + 1 for start in starts],
        "y": list(map(height, scores)),
        "line": {"color": lane.colour, "width": 1.5},
        "fill": "tonexty",
        "fillcolor": _faint(lane.colour),
        "hoverinfo": "text",
        "hovertext": [
            f"<b>{'A heading' if value is None else f'{value:.2f}'}</b> before {start + 1}: {opening}"
            for start, value, opening in zip(starts, scores, openings, strict=True)
        ],
    }
    dots = {
        "mode": "markers",
        "x": [start + 1 for start in cuts],
        "y": [height(scores[start - 1]) for start in cuts],
        "marker": {"color": lane.colour, "size": 9 if len(starts) < 400 else 5},
    }
    base = line | {"x": ends, "y": [floor] * 2, "line": {"color": figures.FAINT, "width": 1}}
    if not lane.has_curve:
        return [base, line | dots | {"y": [floor + 0.4] * len(cuts)}]
    dotted = {"x": ends, "y": [height(threshold)] * 2, "line": {"color": figures.NEUTRAL, "width": 1, "dash": "dot"}}
    return [base, line | curve, line | dotted, line | dots]


def _faint(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, 0.15)"


def _choose_page(essay: Essay) -> range:
    pages = [range(len(essay))[first:][:SENTENCES_A_PAGE] for first in range(0, len(essay), SENTENCES_A_PAGE)]
    if len(pages) == 1:
        return pages[0]
    return st.selectbox("Sentences", pages, format_func=lambda page: f"{page.start + 1:,} to {page.stop:,}", width=200)


def _text_rows(
    essay: Essay, page: range, lanes: Sequence[Lane], reference: Reference | None
) -> Iterator[dict[str, Any]]:
    numbers = [_segment_numbers(lane.segmentation) for lane in lanes]
    verdicts = [_verdicts(essay, lane, reference) for lane in lanes]
    proposed = [own for lane, own in zip(lanes, numbers, strict=True) if lane.proposal]
    for start in page:
        yield {
            "number": start,
            "share": sum(start in own for own in proposed) / len(proposed) if start else 0,
            "cells": [
                (lane, own.get(start), start + 1 in own, marks.get(start))
                for lane, own, marks in zip(lanes, numbers, verdicts, strict=True)
            ],
        }


def _verdicts(essay: Essay, lane: Lane, reference: Reference | None) -> dict[int, str]:
    """By sentence: the sign for a method's boundary, or "missed" where only the reference has one."""
    if reference is None or lane.proposal is None:
        return {}
    found = mistakes(*(as_scored(each, essay.excluded) for each in (reference.segmentation, lane.segmentation)))
    signs = {at: sign for sign, own in (("✓", found.exact), ("≈", found.near), ("+", found.extra)) for at in own}
    missed = (at for at in reference.segmentation.boundaries if place_of(at, essay.excluded) in found.missed)
    own = {at: signs.get(place_of(at, essay.excluded), "") for at in lane.segmentation.boundaries}
    return dict.fromkeys(missed, "missed") | own


def _segment_numbers(segmentation: Segmentation) -> dict[int, str]:
    """Each segment's outline number, by its start, such as 1, 2, 2.2, 2.3, 3. A topic's first part has the topic's."""
    numbers, counts = {}, [0]
    for segment in segmentation.segments:
        counts = [*counts, 1, 1][: segment.level]
        counts[-1] += 1
        numbers[segment.start] = ".".join(map(str, counts))
    return numbers
