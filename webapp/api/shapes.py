"""Base models for the API's requests and responses: ids, strict validation and paging."""

from collections.abc import Sequence
from typing import Annotated, Generic, Self, TypeVar

from fastapi import Path, Request
from pydantic import BaseModel, ConfigDict, Field

from segformer.webapp.visitor import site

MAX_ID = 2**31 - 1
Id = Annotated[int, Path(ge=1, le=MAX_ID, examples=[1])]
Item = TypeVar("Item")


class Parameters(BaseModel):
    """Refuses unknown fields, since ignoring a misspelt one would give a wrong answer that looks right."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Body(Parameters):
    model_config = ConfigDict(strict=True)


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True, protected_namespaces=())


class Paging(Parameters):
    limit: int = Field(100, ge=1, le=1000)
    """How many items a page holds."""
    offset: int = Field(0, ge=0, le=MAX_ID)
    """How many to skip."""


class Page(Answer, Generic[Item]):
    items: list[Item]
    total: int
    """How many match, on all pages."""
    next: str | None
    """The next page's address, from the host's root. Null on the last page."""

    @classmethod
    def of(cls, request: Request, paging: Paging, items: Sequence[object], total: int | None = None) -> Self:
        """Builds one page. Pass either all the items, or this page's items and their `total`."""
        end = paging.offset + paging.limit
        if total is None:
            items, total = items[paging.offset : end], len(items)
        following = request.url.include_query_params(offset=end)
        address = f"{site.base_path}{following.path}?{following.query}" if end < total else None
        return cls.model_validate({"items": items, "total": total, "next": address})
