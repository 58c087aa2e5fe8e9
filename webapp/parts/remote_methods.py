"""The notice that a chosen method sends the text to an outside service."""

from collections.abc import Iterable, Sequence

import streamlit as st

from segformer.annotations.library.projects import Project
from segformer.corpus.errors import UserError
from segformer.jobs.guidance import cost_of
from segformer.jobs.proposals import cost_of_proposals
from segformer.model.methods.protocol import Method
from segformer.model.segmenting.options import Options
from segformer.webapp.parts.widgets import plain
from segformer.webapp.visitor import Visitor


def tell_where_text_goes(chosen: Iterable[Method]) -> None:
    for method in chosen:
        if method.where_text_goes:
            st.info(plain(method.where_text_goes), icon=":material/cloud_upload:")


def tell_cost_of_proposals(visitor: Visitor, project: Project, essay_ids: Sequence[int]) -> None:
    """Shows what proposals by the project's own method would cost for these essays."""
    try:
        cost = cost_of_proposals(visitor.database, visitor.person, project.id, essay_ids)
    except UserError as error:
        st.error(plain(str(error)))
    else:
        if cost:
            st.caption(str(cost))


def tell_cost(visitor: Visitor, project: Project, method: Method, essay_ids: Sequence[int], options: Options) -> None:
    """Shows the cost of running the method on these essays. Pass the method with the project's guidance."""
    try:
        cost = cost_of(visitor.database, visitor.person, project.id, method, essay_ids, options)
    except UserError as error:
        st.error(plain(str(error)))
    else:
        if cost:
            st.caption(str(cost))
