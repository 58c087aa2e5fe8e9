"""Where a segmenter goes wrong: its worst essays, its scores by a metadata column, and its difference from another."""

from collections.abc import Sequence

import streamlit as st

from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.filters import field_values, filter_choices
from segformer.annotations.library.projects import Project
from segformer.corpus.counting import counted
from segformer.corpus.measures.metrics import TOLERANCE
from segformer.corpus.measures.mistakes import EssayScore
from segformer.jobs.methods.breakdown import by_column, difference, on_essay, worst_first
from segformer.jobs.methods.comparison import Reference, stored_essay
from segformer.jobs.methods.report import Outcome, Report, Table
from segformer.webapp.parts import panels
from segformer.webapp.parts.widgets import empty_state, plain
from segformer.webapp.screens.methods.comparison_view import show_beside_reference
from segformer.webapp.screens.methods.report_view import show_figures, show_findings
from segformer.webapp.visitor import Visitor

ESSAYS_A_PAGE = 8
MOST_VALUES = 50
"""A column with more values than this, such as an id, makes no useful groups."""
_KINDS = {
    "exact": "At the same gap as a true boundary.",
    "near": f"At most {TOLERANCE} sentences from a true boundary.",
    "extra": "Proposed, with no true boundary for it.",
    "missed": "True, with no proposed boundary for it.",
}
_WAYS = ("Essays, worst first", "By metadata", "Against another segmenter")


def show_breakdown(visitor: Visitor, project: Project, report: Report) -> None:
    panels.section("Where a segmenter goes wrong", "Its boundaries by kind, and the essays that it does worst on.")
    tables = {table.title: table for table in report.tables}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        names = [row.name for row in report.tables[0].rows if row.kind == "method"]
        segmenter = st.selectbox("Segmenter", names, width=240)
        table = tables[st.selectbox("Essays", tables, width=240)] if len(tables) > 1 else report.tables[0]
    ranked = worst_first(table, segmenter)
    totals = {kind: sum(getattr(score, kind) for _, score in ranked) for kind in _KINDS}
    panels.cards(panels.Card(kind.capitalize(), f"{totals[kind]:,}", "", meaning) for kind, meaning in _KINDS.items())
    way = st.segmented_control("Show", _WAYS, default=_WAYS[0], required=True, label_visibility="collapsed")
    if way == _WAYS[1]:
        _by_metadata(visitor, project, table, segmenter)
    elif way == _WAYS[2]:
        _against_another(table, segmenter, [name for name in names if name != segmenter])
    else:
        _essays(visitor, project, segmenter, ranked)


def _essays(visitor: Visitor, project: Project, segmenter: str, ranked: Sequence[tuple[Outcome, EssayScore]]) -> None:
    ids = tuple(outcome.essay_id for outcome, _ in ranked)
    stored = list_essays(visitor.database, visitor.person, project.id, ids=ids, limit=None).essays
    names = {each.id: each.name for each in stored if not each.is_blind}
    if blind := len(stored) - len(names):
        st.caption(f"Not listed until they have gold: {counted(blind, 'blind essay')}.")
    listed, key = [pair for pair in ranked if pair[0].essay_id in names], f"evaluated-essay-{project.id}"
    left, right = st.columns([1, 2.2], gap="large")
    with left:
        rows, pages = st.container(gap="small"), -(-len(listed) // ESSAYS_A_PAGE)
        page = st.pagination(pages, key=f"worst-page-{pages}") if pages > 1 else 1
        for outcome, score in listed[(page - 1) * ESSAYS_A_PAGE : page * ESSAYS_A_PAGE]:
            own = outcome.essay_id
            with rows.container(gap=None):
                st.button(
                    plain(names[own]),
                    key=f"worst-{own}",
                    type="tertiary",
                    icon=":material/arrow_forward:" if st.session_state.get(key) == own else ":material/article:",
                    on_click=st.session_state.__setitem__,
                    args=(key, own),
                )
                st.caption(f"Pk {score.pk:.1%} · {score.missed} missed · {score.extra} extra · {score.near} near")
    with right:
        if chosen := next((outcome for outcome, _ in listed if outcome.essay_id == st.session_state.get(key)), None):
            _essay(visitor, project, segmenter, chosen)
        elif listed:
            empty_state("Choose an essay", "Its text appears here, with the segmenter’s boundaries beside the gold.")


def _essay(visitor: Visitor, project: Project, segmenter: str, outcome: Outcome) -> None:
    essay, _ = stored_essay(visitor.database, visitor.person, project.id, outcome.essay_id)
    if not (shown := on_essay(outcome, segmenter, essay)):
        st.info("This essay’s sentences have changed since the evaluation. Evaluate again to see it.")
        return
    reference, found = shown
    show_beside_reference(
        essay, segmenter, found, Reference("Gold" if outcome.is_gold else "Annotation", "", reference)
    )


def _by_metadata(visitor: Visitor, project: Project, table: Table, segmenter: str) -> None:
    own = visitor.database, visitor.person, project.id
    columns = [name for name, values in filter_choices(*own).metadata.items() if len(values) <= MOST_VALUES]
    if not columns:
        st.info(
            f"The essays have no metadata column with {MOST_VALUES} values or fewer. Import keeps a table’s columns."
        )
        return
    column = st.selectbox("Column", columns, width=240)
    show_figures(by_column(table, segmenter, field_values(*own, column)))


def _against_another(table: Table, segmenter: str, others: Sequence[str]) -> None:
    if not others:
        st.info("Evaluate two or more segmenters to see how far they differ.")
        return
    compared = difference(table, segmenter, st.selectbox("Against", others, width=240))
    show_findings(compared)
    show_figures(compared)
