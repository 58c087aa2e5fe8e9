"""The part of a campaign's set-up that names a second method, when the queue is ordered by disagreement."""

import streamlit as st

from segformer.annotations.library.other_methods import essays_without, prediction_names
from segformer.annotations.library.projects import Project
from segformer.corpus.counting import counted
from segformer.jobs.guidance import with_project_guidance
from segformer.jobs.methods.disagreement import request_other_proposals, set_method_to_compare
from segformer.jobs.models import project_options
from segformer.model.methods.registry import everyday_methods
from segformer.webapp.parts.job_status import is_proposing
from segformer.webapp.parts.remote_methods import tell_cost, tell_where_text_goes
from segformer.webapp.parts.team_widgets import attempt
from segformer.webapp.screens.campaign.settings import saved
from segformer.webapp.visitor import Visitor


def show_second_method(visitor: Visitor, project: Project) -> None:
    acting, versus = (visitor.database, visitor.person, project.id), project.proposal_defaults.versus
    offered = everyday_methods(versus)
    titles = {name: each.title for name, each in offered.items()} | {name: name for name in prediction_names(*acting)}
    titles.setdefault(versus, f"{versus} (not installed)")
    lacking = essays_without(*acting, versus)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        st.selectbox(
            "Compare each essay’s proposal with",
            titles,
            format_func=titles.__getitem__,
            width=260,
            help="The essays in which the largest share of boundaries differs come first.",
            **saved(visitor, project, "proposal_defaults.versus", update=set_method_to_compare),
        )
        if lacking and versus in offered:
            st.button(
                f"Run it on {counted(len(lacking), 'essay')}",
                icon=":material/play_arrow:",
                disabled=is_proposing(visitor, project),
                on_click=attempt,
                args=(request_other_proposals, *acting, versus),
            )
    if lacking:
        st.caption(f"Essays without a proposal by this method ({len(lacking):,}) come last in the queue.")
    if (method := offered.get(versus)) and method.remote:
        tell_where_text_goes([method])
        tell_cost(
            visitor,
            project,
            with_project_guidance(*acting, method),
            [id for id, _ in lacking],
            project_options(project),
        )
