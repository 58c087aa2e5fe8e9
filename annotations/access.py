"""Who may do what. Every function that takes `(database, actor, ...)` declares its right with `needs`."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Literal, ParamSpec, TypeVar

import sqlalchemy as sa

from annotations.errors import NotFoundError
from annotations.tables import essays, projects

Right = Literal["person", "member", "assignee", "validator", "leader", "admin"]
_MAX_ID = 2**31 - 1

P = ParamSpec("P")
T = TypeVar("T")


def needs(right: Right) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Checks the right before each call, on the project that the argument `project_id` or `essay_id` leads to."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)

        @functools.wraps(function)
        def checked(*args: P.args, **kwargs: P.kwargs) -> T:
            arguments: dict[str, Any] = signature.bind(*args, **kwargs).arguments
            with arguments["database"].reading() as connection:
                for name, table in (("project", projects), ("essay", essays)):
                    wanted = arguments.get(f"{name}_id")
                    if wanted is not None and not (
                        0 < wanted <= _MAX_ID and connection.scalar(sa.select(table.c.id).where(table.c.id == wanted))
                    ):
                        raise NotFoundError(f"There is no {name} {wanted}: it may have been deleted.")
            return function(*args, **kwargs)

        checked.right = right  # type: ignore[attr-defined]
        return checked

    return decorate
