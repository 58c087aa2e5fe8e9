"""What the editor needs to know of an essay's project."""

from dataclasses import dataclass

import sqlalchemy as sa

from segformer.annotations.storage.tables import projects

_PROJECT = sa.select(projects).where(projects.c.id == sa.bindparam("project_id"))


@dataclass(frozen=True, kw_only=True)
class ProjectBrief:
    id: int
    name: str
    guidelines: str
    labels: list[str]
    label_descriptions: dict[str, str]
    closed_labels: bool
    proposes_labels: bool
    levels: int
    granularity: str
    method: str | None
    """The method whose proposals its essays start from, if they start from one."""


def brief_of(connection: sa.Connection, project_id: int) -> ProjectBrief:
    row = connection.execute(_PROJECT, {"project_id": project_id}).one()
    defaults = row.proposal_defaults or {}
    return ProjectBrief(
        id=row.id,
        name=row.name,
        guidelines=row.guidelines,
        labels=row.labels,
        label_descriptions=row.label_descriptions or {},
        closed_labels=row.closed_labels,
        proposes_labels=defaults.get("labels", True),
        levels=row.levels,
        granularity=defaults.get("granularity", "auto"),
        method=defaults.get("method") if defaults.get("start") == "method" else None,
    )
