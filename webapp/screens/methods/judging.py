"""The judge's page: rate the boundaries of a round without knowing whose they are."""

import streamlit as st

from segformer.annotations.campaign.judgements import count_blind_sheets, list_rounds
from segformer.annotations.identity.access import rights_of
from segformer.corpus.counting import counted
from segformer.webapp.parts.component import mount
from segformer.webapp.parts.widgets import empty_state, project_header
from segformer.webapp.screen import link_to
from segformer.webapp.visitor import Visitor


def show(visitor: Visitor) -> None:
    project = project_header(
        visitor, "Judging", "Several segmenters proposed these boundaries. Whose is whose stays hidden."
    )
    rounds = {each.id: each.name for each in list_rounds(visitor.database, visitor.person, project.id)}
    if not rounds:
        empty_state("Nothing to judge yet", "The project’s leader starts a round of judging on the Evaluation page.")
        if "leader" in rights_of(visitor.database, visitor.person, project.id):
            link_to("evaluation", "Start a round", icon="add", by="judgement")
        return
    chosen = next((each for each in rounds if str(each) == st.query_params.get("round")), next(iter(rounds)))
    if len(rounds) > 1:
        key = f"round-{chosen}"
        st.selectbox(
            "Round",
            rounds,
            index=list(rounds).index(chosen),
            format_func=rounds.__getitem__,
            label_visibility="collapsed",
            width=320,
            key=key,
            on_change=lambda: st.query_params.update(round=st.session_state[key]),
        )
    if held := count_blind_sheets(visitor.database, visitor.person, project.id, chosen):
        st.caption(f"Held back from you until they have gold: {counted(held, 'blind essay')} of this round.")
    where = {"project": project.id, "round": chosen}
    mount("judging/main.js", key="judging", owner=visitor.browser_key, where=where, guidelines=project.guidelines)
