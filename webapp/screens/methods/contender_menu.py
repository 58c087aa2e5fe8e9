"""Choosing the segmenters to compare."""

from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segformer.annotations.library.projects import Project
from segformer.jobs.methods.contenders import Contender, contender_named, contender_names
from segformer.jobs.models import project_options
from segformer.model.segmenting.options import Granularity, Options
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
    names = names_column.multiselect(
        "Segmenters",
        known,
        default=known[:at_least],
        accept_new_options=visitor.person.is_local,
        help="You can also type the folder of a checkpoint." if visitor.person.is_local else None,
    )
    return [contender_named(*where, name, options) for name in names]


def choose_granularity(place: DeltaGenerator, project: Project) -> Granularity:
    """Shows the granularity menu, with the project's default preselected."""
    choices: tuple[Granularity, ...] = get_args(Granularity)
    return place.selectbox("Granularity", choices, choices.index(project_options(project).granularity), str.capitalize)
