"""The part of a campaign's set-up that says what essays start from."""

from typing import Any, get_args

import streamlit as st

from segformer.annotations.library.projects import Project
from segformer.corpus.counting import counted
from segformer.corpus.values.segmentation import LEVELS
from segformer.jobs.proposals import essays_off_defaults, set_proposal_defaults, start_empty
from segformer.jobs.queue import request_proposals
from segformer.model.methods.registry import everyday_methods
from segformer.model.segmenting.options import Granularity
from segformer.webapp.parts.job_status import is_proposing, show_proposal_progress
from segformer.webapp.parts.remote_methods import tell_cost_of_proposals, tell_where_text_goes
from segformer.webapp.parts.team_widgets import attempt
from segformer.webapp.screens.campaign.settings import saved
from segformer.webapp.visitor import Visitor

_STARTS = {"method": "A method’s proposal", "paragraphs": "Their paragraphs", "empty": "Nothing"}
_LEVELS = dict(zip(LEVELS, ("1: topics", "2: and sub-topics", "3: and their parts"), strict=True))


def show_proposal_defaults(visitor: Visitor, project: Project) -> None:
    defaults = project.proposal_defaults

    def default(field: str) -> dict[str, Any]:
        return saved(visitor, project, f"proposal_defaults.{field}", update=set_proposal_defaults)

    with st.container(horizontal=True, gap="medium"):
        st.segmented_control(
            "Levels",
            _LEVELS,
            format_func=_LEVELS.__getitem__,
            required=True,
            help="With fewer levels, the boundaries that people have set keep theirs.",
            **saved(visitor, project, "levels"),
        )
        st.segmented_control(
            "Essays start from", _STARTS, format_func=_STARTS.__getitem__, required=True, **default("start")
        )
    if defaults.start == "method":
        offered = everyday_methods(defaults.method)
        titles = {name: each.title for name, each in offered.items()}
        titles.setdefault(defaults.method, f"{defaults.method} (not installed)")
        with st.container(horizontal=True, gap="medium"):
            st.selectbox(
                "Method",
                titles,
                format_func=lambda name: titles.get(name, name),
                accept_new_options=True,
                help="You can also type the name of a variant, such as auto.",
                width=200,
                **default("method"),
            )
            st.selectbox(
                "Granularity",
                get_args(Granularity),
                format_func=str.capitalize,
                width=200,
                help="Levels go from coarse down. With Fine, the last level is fine." if project.levels > 1 else None,
                **default("granularity"),
            )
        tell_where_text_goes(each for each in offered.values() if each.name == defaults.method)
    with st.container():
        show_proposal_progress(visitor, project)
        if defaults.start == "empty" or not is_proposing(visitor, project):
            _offer_to_apply(visitor, project)


def _offer_to_apply(visitor: Visitor, project: Project) -> None:
    acting = visitor.database, visitor.person, project.id
    if not (others := essays_off_defaults(*acting)):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if project.proposal_defaults.start == "empty":
            st.button(
                "Take the proposals away", icon=":material/ink_eraser:", on_click=attempt, args=(start_empty, *acting)
            )
            state = "still with a proposal"
        else:
            st.button("Propose now", icon=":material/auto_awesome:", on_click=attempt, args=(_apply, visitor, project))
            state = "without such a proposal"
        st.markdown(f"Not begun yet, and {state}: **{counted(len(others), 'essay')}**.")
    tell_cost_of_proposals(visitor, project, others)


def _apply(visitor: Visitor, project: Project) -> None:
    acting = visitor.database, visitor.person, project.id
    request_proposals(*acting, essay_ids=essays_off_defaults(*acting))
