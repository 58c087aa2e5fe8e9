"""A published corpus's title, authors, licence and other descriptive data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from segformer.corpus import limits

MAX_LENGTH = 5000
"""The limit for each field, in characters."""


@dataclass(frozen=True, kw_only=True)
class Publication:
    """Exports write these fields as they were typed, and omit the empty ones."""

    title: str = ""
    authors: tuple[str, ...] = ()
    licence: str = ""
    source: str = ""
    """Where the essays come from."""
    citation: str = ""

    def __post_init__(self) -> None:
        for name, text in {**self.credits, "title": self.title, "citation": self.citation}.items():
            limits.check(len(text), MAX_LENGTH, "characters", f"The field {name}")

    @property
    def credits(self) -> dict[str, str]:
        given = {"authors": "; ".join(self.authors), "licence": self.licence, "source": self.source}
        return {name: text for name, text in given.items() if text}


@dataclass(frozen=True, kw_only=True)
class Description:
    """The content of a data card or TEI header. The project gives the first three fields, and the export the rest."""

    publication: Publication = field(default_factory=Publication)
    guidelines: str = ""
    label_descriptions: Mapping[str, str] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)
    agreement: Mapping[str, str] = field(default_factory=dict)
    """Each measure's value, with its interval."""
    proposers: tuple[tuple[str, str], ...] = ()
    """The name of each model or method that made proposals, and a model's hash."""
