"""Widgets that show a project's setting, and store it as soon as it is changed."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from segformer.annotations.library.projects import Project, update_project
from segformer.webapp.parts.saved_fields import saved_field
from segformer.webapp.visitor import Visitor


def saved(
    visitor: Visitor,
    project: Project,
    setting: str,
    *,
    shown: Callable[[Any], Any] = lambda value: value,
    stored: Callable[[Any], Any] = lambda value: value,
    update: Callable[..., Project] = update_project,
) -> dict[str, Any]:
    """Keyword arguments for a setting's widget. For "publication.licence", it calls `update(..., licence=value)`."""
    value_in, field = attrgetter(setting), setting.rpartition(".")[2]

    def store(seen: Any, value: Any) -> Any:
        acting = visitor.database, visitor.person, project.id
        return value_in(update(*acting, seen={setting: seen}, **{field: stored(value)}))

    return saved_field(field_name(project, setting), value_in(project), store, shown(value_in(project)))


def field_name(project: Project, setting: str) -> str:
    return f"{setting.replace('.', '-')}-{project.id}"
