"""The essays of a project, with their state."""

from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

import streamlit as st

from segformer.annotations.campaign.queues import next_essay
from segformer.annotations.editor.marks import STATE_NAMES
from segformer.annotations.library.essays import EssayPage, EssaySummary, list_essays
from segformer.annotations.library.filters import EssayFilter, selected_essays
from segformer.annotations.library.projects import Project
from segformer.corpus.counting import counted
from segformer.corpus.values.language import language_name
from segformer.webapp.parts.component import mount
from segformer.webapp.parts.widgets import empty_state, how_to_add_essays, project_header
from segformer.webapp.screen import go_to
from segformer.webapp.screens.library import acts
from segformer.webapp.screens.library.details import choose_language, edit_essay
from segformer.webapp.screens.library.filter_bar import FilterBar
from segformer.webapp.screens.library.tabs import show_tabs
from segformer.webapp.visitor import Visitor

PAGE_SIZE = 20
_STATE_ICONS = {"not_looked_at": "radio_button_unchecked", "in_progress": "timelapse", "corrected": "edit"}
_GOLD, _OUTDATED = ("gold", "Gold", "verified"), ("in_progress", "Gold, outdated", "update")


def show(visitor: Visitor) -> None:
    project = project_header(visitor, "Library", "Every essay, with how far its correction has come.")
    show_tabs(visitor, project, "library")
    bar = FilterBar(visitor, project)
    top = st.container(horizontal=True, vertical_alignment="center", key="library-bar")
    with top:
        bar.show_main()
    further = st.container(horizontal=True, key="library-filters") if bar.is_open else None
    with st.container():
        acts.show_outcome(visitor, project)
    with st.container():
        _essays(visitor, project, bar)
    # These two read all essays, so they run last, after the list has been sent to the browser.
    if further:
        with further:
            bar.show_further()
    waiting = next_essay(visitor.database, visitor.person, project.id)
    if top.button("Correct the next essay", type="primary", icon=":material/arrow_forward:", disabled=not waiting):
        go_to("essay", id=waiting)


def _essays(visitor: Visitor, project: Project, bar: FilterBar) -> None:
    def page() -> EssayPage:
        place, offset = (visitor.database, visitor.person, project.id), (bar.page - 1) * PAGE_SIZE
        return list_essays(*place, **asdict(bar.wanted), order=bar.order, limit=PAGE_SIZE, offset=offset)

    found = page()
    pages = -(-found.total // PAGE_SIZE)
    if bar.page > max(pages, 1):  # The page no longer exists, so go to the last one.
        bar.change(page=pages)
        found = page()
    if not found.total:
        if bar.wanted != EssayFilter():
            empty_state("No essay matches", "Try fewer words, or clear the filters.")
        else:
            empty_state("No essays yet", how_to_add_essays(visitor))
        return
    sent = mount(
        "library.js",
        key="essays",
        rows=list(map(_row, found.essays)),
        total=found.total,
        leads=bar.leads,
        acts=acts.offered(visitor, project, bar.leads),
        scope=f"{project.id} {acts.count()} {bar.wanted}",
    )
    if pages > 1:
        bar.show_pages(pages)
    if sent:
        ids = tuple(sent["ids"])
        _answer(
            visitor, project, sent["act"], replace(bar.wanted, without=ids) if sent["all"] else EssayFilter(ids=ids)
        )


def _answer(visitor: Visitor, project: Project, act: str, selection: EssayFilter) -> None:
    if act == "export":
        go_to("export", project=project.id, selection=selection)
    # Resolve the ids now, so that the action skips essays that are imported while its dialog is open.
    essay_ids = selected_essays(visitor.database, visitor.person, project.id, selection)
    if not essay_ids:
        st.toast("The selected essays are no longer among yours.")
    elif act == "open":
        go_to("essay", id=essay_ids[0])
    elif act in ("edit", "language"):
        (edit_essay if act == "edit" else choose_language)(visitor, project, essay_ids[0])
    else:
        acts.DIALOGS[act](visitor, project, essay_ids)


def _row(essay: EssaySummary) -> dict[str, Any]:
    sizes = [counted(essay.sentence_count, "sentence")]
    if essay.segment_count:
        sizes.append(counted(essay.segment_count, "segment"))
    state: tuple[str, str, str] = essay.state, STATE_NAMES[essay.state], _STATE_ICONS.get(essay.state, "check_circle")
    if essay.opens_gold:
        state = _OUTDATED if essay.is_outdated else _GOLD
    elif essay.is_gold:
        sizes.append("has outdated gold" if essay.is_outdated else "has gold")
    return {
        "id": essay.id,
        "name": essay.name,
        "passage": essay.passage or [essay.snippet],
        "facts": [" · ".join(sizes), f"{language_name(essay.language)} · {_ago(essay.changed_at)}"],
        "state": state,
    }


def _ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"
