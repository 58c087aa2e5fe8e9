"""The segments of a project, each in its context."""

from html import escape
from typing import Any

import streamlit as st

from segformer.annotations.library.projects import Project
from segformer.annotations.segments.query import SegmentPage, SegmentQuery, ShownSegment, metadata_columns
from segformer.annotations.segments.vectors import open_vector_job
from segformer.annotations.storage.search_index import value_text
from segformer.corpus.counting import counted
from segformer.corpus.findings.groups import distinct_values
from segformer.corpus.values.natural_order import alphabetical
from segformer.jobs.similar import search_segments
from segformer.webapp.parts.component import ASSETS, mount
from segformer.webapp.parts.job_status import REFRESH_SECONDS, progress_bar
from segformer.webapp.parts.widgets import empty_state, plain, project_header
from segformer.webapp.routes.downloads import segments_address
from segformer.webapp.screen import go_to
from segformer.webapp.screens.findings import address
from segformer.webapp.screens.findings.scope import NOTHING_FINISHED, note_hidden_work
from segformer.webapp.screens.library.tabs import show_tabs
from segformer.webapp.visitor import Visitor

PAGE_SIZE = 20
_FILTERS = ("search", "label", "level", "field", "value", "whose", "disputed", "like")
_MAX_OPTIONS = 500
_COLUMNS_SHOWN = 3


def show(visitor: Visitor) -> None:
    st.html(ASSETS / "findings.css")
    project = project_header(visitor, "Segments", "Every finished segment, across the essays.")
    show_tabs(visitor, project, "segments")
    address.begin(project)
    query = _query()
    columns = metadata_columns(visitor.database, visitor.person, project.id)
    with st.container(horizontal=True, vertical_alignment="center", key="segments-bar"):
        searched = address.bound("search", query.search)
        st.text_input("Search", placeholder="Search the segments", icon=":material/search:", **searched)
        # The menus of labels and levels need the result.
        menus = st.container(horizontal=True, width="content")
        _metadata_menus(columns)
        address.whose_menu(visitor, project)
        if any(map(address.chosen, _FILTERS)):
            cleared = dict.fromkeys(_FILTERS)
            st.button("Clear", icon=":material/filter_alt_off:", on_click=address.change, kwargs=cleared)
    found, page = _page(visitor, project, query)
    with menus:
        labels = {label: f"{label} ({count:,})" for label, count in found.labels.most_common(_MAX_OPTIONS)}
        address.menu("label", "Label", labels, "Any label", "disputed")
        address.level_menu(found.depth, "Any level")
    with st.container():
        _explain(visitor, project, query, found)
    with st.container():
        _segments(visitor, project, query, found, list(columns))
    if (pages := -(-len(found.matches) // PAGE_SIZE)) > 1:
        key = f"segments-page-{page}-{pages}"
        st.pagination(pages, default=page, key=key, on_change=lambda: address.change(page=st.session_state[key]))


def _query() -> SegmentQuery:
    whose, annotator = address.whose()
    named: dict[str, Any] = {name: address.chosen(name) for name in ("label", "field", "value", "disputed", "like")}
    search = address.chosen("search") or ""
    return SegmentQuery(whose=whose, annotator=annotator, level=address.number("level"), search=search, **named)


def _page(visitor: Visitor, project: Project, query: SegmentQuery) -> tuple[SegmentPage, int]:
    """The page that the address names, or the first if the list has become too short for it."""
    place, page = (visitor.database, visitor.person, project.id), address.number("page") or 1
    found = search_segments(*place, query, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    return (found, page) if found.segments or page == 1 else (search_segments(*place, query, PAGE_SIZE, 0), 1)


def _metadata_menus(columns: dict[str, dict[int, str]]) -> None:
    if columns:
        address.menu("field", "Column", {name: name for name in columns}, "Any column", "value", width=160)
    if field := address.chosen("field"):
        common = (value for value, _ in distinct_values(columns.get(field, {})).most_common(_MAX_OPTIONS))
        address.menu(
            "value", "Value", {each: each for each in sorted(common, key=alphabetical)}, "Any value", width=140
        )


def _explain(visitor: Visitor, project: Project, query: SegmentQuery, found: SegmentPage) -> None:
    if query.disputed:
        said = f"One annotator labelled these “{query.label}”, and another gave “{query.disputed}” to all or a part."
        st.info(plain(said), icon=":material/rule:")
    if found.like:
        with st.container(horizontal=True, vertical_alignment="center", key="segments-like"):
            opening = escape(" ".join("".join(found.like.passage).split())[:400])
            title = f"Closest in meaning to this, from <bdi>{escape(found.like.essay_name)}</bdi>"
            st.html(f'<div class="sf-like"><b>{title}</b><p dir="auto">{opening}</p></div>')
            st.button("Stop comparing", icon=":material/close:", on_click=address.change, kwargs={"like": None})
    if found.uncompared:
        is_for_one = found.like is not None and found.like.id in map(str, found.without_vector[:1])
        _follow_reading(visitor, project, is_for_one, is_empty=not found.matches)
    note_hidden_work(visitor, project)


@st.fragment(run_every=REFRESH_SECONDS)
def _follow_reading(visitor: Visitor, project: Project, is_for_one: bool, *, is_empty: bool) -> None:
    """The list changes by itself only while it is empty, and at the end. In between, somebody may be reading it."""
    job = open_vector_job(visitor.database, visitor.person, project.id, for_one=is_for_one)
    is_refresh = st.session_state.get("reading-shown") == (shown := job and job.id)
    st.session_state["reading-shown"] = shown
    if job is None or (is_empty and is_refresh and job.progress.done > 1):
        st.session_state.pop("reading-shown")
        st.rerun()
    now = job.progress
    count = f": {now.done:,} of {counted(now.total, 'essay')}" if now.done and not is_for_one else "…"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        progress_bar(visitor, job, f"Reading the segments, which is needed only once{count}")
        if not is_empty and st.button("Update the list", icon=":material/refresh:"):
            st.rerun()


def _segments(visitor: Visitor, project: Project, query: SegmentQuery, found: SegmentPage, columns: list[str]) -> None:
    if not found.matches:
        if query == SegmentQuery():
            empty_state(*NOTHING_FINISHED)
        elif not found.uncompared:
            empty_state("No segment matches", "Try fewer words, or clear the filters.")
        return
    essays = len({each.essay.essay_id for each in found.matches})
    shown = list(dict.fromkeys(filter(None, [query.field, *columns])))[:_COLUMNS_SHOWN]
    sent = mount(
        "segments.js",
        key="segments",
        rows=[_row(each, query, found.depth, shown, visitor) for each in found.segments],
        total=f"{counted(len(found.matches), 'segment')} in {counted(essays, 'essay')}",
        download=segments_address(project.id, query),
        columns=columns,
    )
    if sent and sent["act"] == "open":
        go_to("essay", **sent["place"])
    elif sent:
        address.change(like=sent["id"], search=None, disputed=None)
        st.rerun()


def _row(shown: ShownSegment, query: SegmentQuery, depth: int, columns: list[str], visitor: Visitor) -> dict[str, Any]:
    segment, maker = shown.segment, shown.maker
    values = ((name, value_text(shown.metadata.get(name))[:40]) for name in columns)
    makers = {"gold": "gold", "imported": "imported", "annotator": f"by {maker.name}"}
    is_own = maker.kind == "annotator" and maker.name == visitor.person.name and not query.disputed
    facts = [
        f"level {segment.level}" if depth > 1 else "",
        counted(segment.length, "sentence"),
        *(f"{name}: {value}" for name, value in values if value),
        "" if is_own else makers[maker.kind],
    ]
    return {
        "id": shown.id,
        "essay": shown.essay_name,
        # A validator's view shows the annotators side by side.
        "place": {"id": shown.essay_id, "at": shown.start_char} | ({"role": "validator"} if query.disputed else {}),
        "label": segment.label,
        "title": segment.title,
        "dispute": f"“{query.disputed}” for {', '.join(shown.disputed_by)}" if shown.disputed_by else None,
        "similarity": None if shown.similarity is None else f"similarity {shown.similarity:z.2f}",
        "facts": " · ".join(filter(None, facts)),
        "extent": [segment.before / shown.essay_length, segment.length / shown.essay_length],
        "before": shown.before,
        "passage": shown.passage,
        "after": shown.after,
    }
