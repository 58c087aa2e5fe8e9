"""Choosing the segmenters to compare."""

from collections.abc import Sequence
from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segformer.annotations.library.projects import Project
from segformer.jobs.methods.contenders import Contender, contender_named, contender_names, method_called
from segformer.jobs.models import project_options
from segformer.model.methods.protocol import Method
from segformer.model.methods.registry import methods
from segformer.model.segmenting.options import Granularity, Options
from segformer.webapp.parts.remote_methods import tell_cost, tell_where_text_goes
from segformer.webapp.visitor import Visitor


def choose_contenders(visitor: Visitor, project: Project, *, at_least: int) -> list[Contender]:
    """Shows the menu of segmenters, with the first `at_least` preselected."""
    names_column, granularity_column, paragraphs_column = st.columns([5, 1.4, 1.4], vertical_alignment="bottom")
    options = Options(
        granularity=choose_granularity(granularity_column, project),
        paragraphs=paragraphs_column.checkbox("Use paragraphs", value=True),
        levels=project.levels,
    )
    where = visitor.database, visitor.person, project.id
    known = contender_names(*where)
    variants = [name for name, each in methods().items() if not each.everyday]
    folder = " Or type the folder of a checkpoint." if visitor.person.is_local else ""
    names = names_column.multiselect(
        "Segmenters",
        known,
        default=known[:at_least],
        accept_new_options=True,
        help=f"You can also type the name of a variant: {', '.join(variants)}.{folder}",
    )
    tell_where_text_goes(filter(None, map(method_called, names)))
    contenders = (contender_named(*where, name, options) for name in names)
    return list({each.name: each for each in contenders}.values())


def tell_costs(visitor: Visitor, project: Project, contenders: Sequence[Contender], essay_ids: Sequence[int]) -> None:
    """For those that are paid by the token."""
    for each in contenders:
        if isinstance(each.method, Method):
            tell_cost(visitor, project, each.method, essay_ids, each.options)


def choose_granularity(place: DeltaGenerator, project: Project) -> Granularity:
    """Shows the granularity menu, with the project's default preselected."""
    choices: tuple[Granularity, ...] = get_args(Granularity)
    return place.selectbox("Granularity", choices, choices.index(project_options(project).granularity), str.capitalize)
