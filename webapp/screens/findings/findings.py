"""What a project's segments show: the essays' structure, the use of labels, agreement, and the methods."""

from collections.abc import Callable, Sequence

import streamlit as st

from segformer.annotations.library.projects import Project
from segformer.annotations.segments.query import metadata_columns
from segformer.annotations.segments.visible import Segmented, segmented_essays
from segformer.corpus.counting import counted
from segformer.corpus.findings.groups import ALL, grouped
from segformer.corpus.findings.label_use import Categories, Outline, by_place
from segformer.jobs.findings import project_methods
from segformer.webapp.parts import panels
from segformer.webapp.parts.component import ASSETS
from segformer.webapp.parts.widgets import empty_state, project_header
from segformer.webapp.screens.findings import address
from segformer.webapp.screens.findings.agreement_view import show_agreement
from segformer.webapp.screens.findings.corpus import Corpus
from segformer.webapp.screens.findings.label_views import show_labels, show_sequence
from segformer.webapp.screens.findings.scope import NOTHING_FINISHED, note_hidden_work
from segformer.webapp.screens.findings.structure_view import show_structure
from segformer.webapp.screens.library.tabs import show_tabs
from segformer.webapp.visitor import Visitor

_VIEWS: dict[str, Callable[[Corpus], None]] = {
    "structure": show_structure,
    "labels": show_labels,
    "sequence": show_sequence,
}
_LEADERS_VIEWS = ("agreement", "methods")


def show(visitor: Visitor) -> None:
    panels.load_styles()
    st.html(ASSETS / "findings.css")
    project = project_header(visitor, "Findings", "What the finished essays show, with tables and figures for a paper.")
    show_tabs(visitor, project, "findings")
    address.begin(project)
    views = [*_VIEWS, *(_LEADERS_VIEWS if visitor.may("leader", project.id) else ())]
    view = next((each for each in views if each == address.chosen("view")), views[0])
    bar = st.container(horizontal=True, vertical_alignment="center", key="findings-bar")
    bar.segmented_control("View", views, required=True, format_func=str.capitalize, **address.bound("view", view))
    if view == "agreement":
        show_agreement(visitor, project, bar)
        return
    whose, annotator = address.whose()
    if view == "methods" and annotator:
        address.change(whose=(annotator := None))
    essays = segmented_essays(visitor.database, visitor.person, project.id, whose, annotator)
    columns = {} if view == "methods" else metadata_columns(visitor.database, visitor.person, project.id)
    with bar:
        if columns:
            address.menu("by", "Group by", {name: f"By {name}" for name in columns}, "Group by a column")
        address.whose_menu(visitor, project, people=view != "methods")
        if view != "methods":
            address.level_menu(max((one.level for each in essays for one in each.segments), default=1), "Level 1")
    note_hidden_work(visitor, project)
    if not (essays := [each for each in essays if each.segments]):
        chosen = ("No essay has this work", "Choose the best work, or another person's.")
        empty_state(*(chosen if address.chosen("whose") else NOTHING_FINISHED))
    elif view == "methods":
        _methods(visitor, project, essays)
    elif (corpus := _corpus(project, essays, columns)).groups:
        _VIEWS[view](corpus)
    else:
        empty_state("No segment of this level", "Choose another level.")


def _corpus(project: Project, essays: Sequence[Segmented], columns: dict[str, dict[int, str]]) -> Corpus:
    level, by = address.number("level") or 1, address.chosen("by")
    narrowed = (each._replace(segments=[one for one in each.segments if one.level == level]) for each in essays)
    by_id = {each.essay_id: each for each in narrowed if each.segments}
    column = by if by in columns else None
    groups = grouped({id: columns[column].get(id) for id in by_id}) if column else {ALL: list(by_id)}
    order = list(
        dict.fromkeys([*project.labels, *by_place(Outline(each.length, each.segments) for each in by_id.values())])
    )
    return Corpus(
        project=project,
        column=column,
        level=level,
        groups={name: [by_id[id] for id in ids] for name, ids in groups.items() if ids},
        categories=Categories((one.label for each in by_id.values() for one in each.segments), order),
    )


def _methods(visitor: Visitor, project: Project, essays: Sequence[Segmented]) -> None:
    with st.spinner("Measuring…"):
        written = project_methods(visitor.database, visitor.person, project.id, essays)
    panels.caption(
        "A methods paragraph",
        f"Written from the records of {counted(len(essays), 'essay')}. Add what those cannot tell: where the essays "
        "come from, who the annotators are, and how they were trained.",
    )
    references = ["References", *written.references] if written.references else []
    text = "\n\n".join([written.paragraph, *references])
    with st.container(key="methods"):
        st.code(text, language=None, wrap_lines=True)
    st.download_button("Download as text", text, "methods.txt", icon=":material/download:", on_click="ignore")
