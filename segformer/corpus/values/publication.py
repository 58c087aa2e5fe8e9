"""What a published corpus says of itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from segformer.corpus import limits

MAX_LENGTH = 5000
"""Of each field."""


@dataclass(frozen=True, kw_only=True)
class Publication:
    """Each is left out of a file while it is empty, and else goes out as it was typed."""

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
    """For a data card and a TEI header. The project knows the first three, and an export finds out the rest."""

    publication: Publication = field(default_factory=Publication)
    guidelines: str = ""
    label_descriptions: Mapping[str, str] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)
    agreement: Mapping[str, str] = field(default_factory=dict)
    """Each measure's value, with its interval."""
    proposers: tuple[tuple[str, str], ...] = ()
    """The name of each model or method that made proposals, and a model's hash."""
