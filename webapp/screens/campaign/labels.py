"""The part of a campaign's set-up about labels: the list, what each means, how often it is used, and renaming."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from segformer.annotations.library.label_list import edit_label_list
from segformer.annotations.library.labels import LabelUse, label_uses, rename_labels
from segformer.annotations.library.projects import MAX_DESCRIPTION_LENGTH, Project, describe_label, tidy_labels
from segformer.corpus.counting import counted
from segformer.jobs.proposals import set_proposal_defaults
from segformer.webapp.parts.saved_fields import saved_field, show_unsaved
from segformer.webapp.parts.team_widgets import attempt, succeeds, tag
from segformer.webapp.parts.widgets import plain
from segformer.webapp.screens.campaign.settings import field_name, saved
from segformer.webapp.visitor import Visitor

NUMBER_KEYS = 9
_ROWS_A_PAGE = 12


def show_labels(visitor: Visitor, project: Project) -> None:
    edited: dict[str, str] = st.session_state.setdefault(f"edited-labels-{project.id}", {})

    def store(seen: Sequence[str], text: str) -> tuple[str, ...]:
        edited.update(edit_label_list(visitor.database, visitor.person, project.id, seen, text.splitlines()))
        return tidy_labels(text.splitlines())

    listed, rules = st.columns([4, 7], gap="medium")
    listed.text_area(
        "Labels, one a line",
        height=130,
        placeholder="introduction\nargument\nconclusion",
        **saved_field(field_name(project, "labels"), project.labels, store, "\n".join(project.labels)),
    )
    with rules:
        st.space(12)
        st.toggle(
            "Allow no other labels",
            disabled=not (project.labels or project.closed_labels),
            **saved(visitor, project, "closed_labels"),
        )
        st.toggle(
            "Propose labels",
            help="The editor learns from the finished essays, and at first guesses from the labels’ descriptions.",
            **saved(visitor, project, "proposal_defaults.labels", update=set_proposal_defaults),
        )
        st.caption(
            f"The order gives the editor’s number keys, 1 to {NUMBER_KEYS}. Changing this list changes nobody’s work: "
            "Rename does that."
        )
    uses = label_uses(visitor.database, visitor.person, project.id)
    with st.container():
        for use in uses:
            if not use.is_listed and edited.get(use.label) in project.labels:
                _offer_renaming(visitor, project, use, edited[use.label])
    pages, pager = -(-len(uses) // _ROWS_A_PAGE), f"label-page-{project.id}"
    if st.session_state.get(pager, 1) > pages:
        st.session_state.pop(pager, None)
    if uses:
        with st.container(key="rows-labels", gap=None):
            first = (st.session_state.get(pager, 1) - 1) * _ROWS_A_PAGE
            for number, use in enumerate(uses[first : first + _ROWS_A_PAGE], first + 1):
                _row(visitor, project, number, use, uses)
    show_unsaved(*(_description_name(project, label) for label in project.labels))
    if pages > 1:
        st.pagination(pages, key=pager)
    if project.renamed_labels:
        with st.expander("Old names"):
            pairs = ", ".join(f"“{old}” becomes “{new}”" for old, new in project.renamed_labels.items())
            st.caption(plain(f"In the editor, {pairs}. To use an old name again, add it to the list."))


def _offer_renaming(visitor: Visitor, project: Project, use: LabelUse, name: str) -> None:
    """Offers to rename an edited label in the annotations too.

    It is not automatic: the new line may be another label.
    """
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        segments = counted(use.segments, "segment")
        st.markdown(plain(f"The list now says “{name}”, but “{use.label}” is still the label of {segments}."))
        st.button(
            "Rename it there too",
            icon=":material/edit:",
            key=f"follow-{project.id}-{use.label.encode().hex()}",
            on_click=attempt,
            args=(rename_labels, visitor.database, visitor.person, project.id, [use.label], name),
        )


def _row(visitor: Visitor, project: Project, number: int, use: LabelUse, uses: Sequence[LabelUse]) -> None:
    key = f"<kbd>{number}</kbd>" if use.is_listed and number <= NUMBER_KEYS else ""
    used = f"{counted(use.segments, 'segment')} in {counted(use.essays, 'essay')}" if use.segments else "Not used yet"
    own = f"{project.id}-{use.label.encode().hex()}"
    with st.container(horizontal=True, vertical_alignment="center"):
        name = f"<b dir='auto'>{escape(use.label)}</b>{'' if use.is_listed else tag('unlisted')}"
        st.html(
            f'<div class="sf-keyed"><span>{key}</span><div class="sf-named">{name}<small>{used}</small></div></div>'
        )
        if use.is_listed:
            _description(visitor, project, use.label)
        else:
            st.button(
                "Add to the list",
                icon=":material/add:",
                type="tertiary",
                key=f"list-{own}",
                on_click=attempt,
                args=(_add, visitor, project, use.label),
            )
        if st.button("Rename", icon=":material/edit:", type="tertiary", key=f"rename-{own}"):
            _renaming_dialog(visitor, project, use.label, uses)


def _description(visitor: Visitor, project: Project, label: str) -> None:
    def store(seen: str, text: str) -> str:
        changed = describe_label(visitor.database, visitor.person, project.id, label, text, seen=seen)
        return changed.label_descriptions.get(label, "")

    description = project.label_descriptions.get(label, "")
    st.text_input(
        f"Description of {plain(label)}",
        placeholder="What it is for",
        max_chars=MAX_DESCRIPTION_LENGTH,
        label_visibility="collapsed",
        **saved_field(_description_name(project, label), description, store, description),
    )


def _description_name(project: Project, label: str) -> str:
    return f"description-{project.id}-{label.encode().hex()}"


def _add(visitor: Visitor, project: Project, label: str) -> None:
    acting = visitor.database, visitor.person, project.id
    edit_label_list(*acting, typed=[label])
    if label not in tidy_labels([label]):  # Listing it normalised its spaces, so rename it to match.
        rename_labels(*acting, [label], label)


@st.dialog("Rename or merge labels")
def _renaming_dialog(visitor: Visitor, project: Project, label: str, uses: Sequence[LabelUse]) -> None:
    counts = {use.label: use.segments for use in uses}
    with st.form("rename-labels", border=False):
        chosen = st.multiselect("Labels", counts, [label], lambda each: f"{each} ({counts[each]:,})")
        name = st.text_input("New name", placeholder="A new one, or that of another label")
        st.caption(
            "It changes in everybody’s annotations, in the golds and in imported boundaries. Finished work stays "
            "finished. Labels that end up with one name are merged, which cannot be undone."
        )
        asked = st.form_submit_button("Rename", type="primary")
    if asked and succeeds(lambda: rename_labels(visitor.database, visitor.person, project.id, chosen, name)):
        st.rerun()
