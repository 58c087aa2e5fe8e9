"""How far annotators agree on each label, and which labels they confuse."""

from collections.abc import Sequence
from itertools import combinations

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segformer.annotations.campaign.overview import project_opinions
from segformer.annotations.library.projects import Project
from segformer.corpus.counting import counted
from segformer.corpus.findings.label_use import MOST_LABELS
from segformer.corpus.findings.reliability import Reliability, reliability
from segformer.corpus.formats.parts.spreadsheet import Cell
from segformer.corpus.measures.bootstrap import FEWEST_ESSAYS
from segformer.corpus.measures.glossary import MEASURES
from segformer.webapp.parts import figures, panels
from segformer.webapp.parts.templates import render
from segformer.webapp.parts.widgets import empty_state
from segformer.webapp.screen import go_to, link_to
from segformer.webapp.screens.findings import address
from segformer.webapp.screens.findings.corpus import COLOURS, cells, dots, headers, matrix, show_finding
from segformer.webapp.visitor import Visitor

_CONFUSIONS_LINKED = 5


def show_agreement(visitor: Visitor, project: Project, bar: DeltaGenerator) -> None:
    with st.spinner("Measuring…"):
        opinions, level = project_opinions(visitor.database, visitor.person, project.id), address.number("level") or 1
        found = reliability(opinions, level)
    with bar:
        address.level_menu(
            max((one.depth for each in opinions for one in each.by_annotator.values()), default=1), "Level 1"
        )
    if not found:
        empty_state("Nothing to compare yet", "This needs an essay that two annotators have labelled and finished.")
        return
    measure = MEASURES["label_alpha"]
    panels.cards(
        [
            panels.Card(
                measure.title, measure.number(found.alpha.value), measure.interval(found.alpha), measure.meaning
            ),
            panels.Card(
                "Compared",
                f"{found.sentences:,}",
                f"sentences in {counted(found.essays, 'essay')}",
                "Those that two or more annotators labelled. The Dashboard has the agreement on boundaries.",
            ),
        ]
    )
    places = {label: place for place, label in enumerate(project.labels)}
    labels = sorted(list(found.labels)[:MOST_LABELS], key=lambda label: places.get(label, len(places)))
    _by_label(found, labels)
    _confusion(project, found, labels, level)


def _by_label(found: Reliability, labels: Sequence[str]) -> None:
    own = [found.labels[label] for label in labels]
    alphas = [each.alpha for each in own]
    trace = dots(alphas, range(len(own)), [each.text() for each in alphas], marker={"color": COLOURS[0], "size": 10})
    title = "Krippendorff’s α" + ", with 95% intervals" * any(each.low is not None for each in alphas)
    lowest = min(0, *(each.low or each.value or 0 for each in alphas))
    chart = figures.rows_figure([trace], labels, xaxis={"title": title, "range": [lowest - 0.02, 1.02]})
    table: list[list[Cell]] = [["label", "essays", *headers("alpha"), *headers("same_label")]]
    table += ([label, each.essays, *cells(each.alpha), *cells(each.same)] for label, each in found.labels.items())
    table.append(["(all labels)", found.essays, *cells(found.alpha), None, None, None])
    reading = f"For this label against all others. An interval needs {FEWEST_ESSAYS} essays with the label."
    show_finding("Agreement on each label", reading, chart, table, key="agreement")
    measures = [(MEASURES["label_alpha"], "alpha"), (MEASURES["same_label"], "same")]
    rows = {
        label: [(one.number(getattr(each, name).value), one.interval(getattr(each, name))) for one, name in measures]
        for label, each in zip(labels, own, strict=True)
    }
    columns = [("Krippendorff’s α", "beyond chance"), ("Same label", "if one gave it, another did too")]
    st.html(render("findings-table.html", corner="", columns=columns, rows=rows))


def _confusion(project: Project, found: Reliability, labels: Sequence[str], level: int) -> None:
    counts = [[found.confusion.get((one, other), 0) for other in labels] for one in labels]
    chart = matrix(
        labels,
        labels,
        [[count / sum(row) if count else 0 for count in row] for row in counts],
        ("One annotator", "Another annotator"),
        text=[[f"{count:,}" if count else "" for count in row] for row in counts],
        hovertext=[[counted(count, "sentence") for count in row] for row in counts],
    )
    table: list[list[Cell]] = [["label", "other_label", "sentences"]]
    table += ([*pair, count] for pair, count in sorted(found.confusion.items()))
    reading = (
        "In sentences, counted for each pair of annotators, so the halves mirror each other. Click a cell to read them."
    )

    def disputed(one: str, other: str) -> dict[str, object]:
        return {"project": project.id, "label": one, "disputed": other, "level": level}

    if clicked := show_finding("Which labels annotators confuse", reading, chart, table, key="confusion"):
        go_to("segments", **disputed(labels[clicked["y"]], labels[clicked["x"]]))
    pairs = sorted(combinations(labels, 2), key=lambda pair: -found.confusion.get(pair, 0))[:_CONFUSIONS_LINKED]
    with st.container(key="confusions", gap=None):
        for one, other in pairs:
            if count := found.confusion.get((one, other)):
                words = f"Read where “{one}” meets “{other}”: {counted(count, 'sentence')}"
                link_to("segments", words, icon="rule", **disputed(one, other))
