"""What a user can ask of an export, in the command, on the page and through the API. Quick to import."""

from dataclasses import dataclass, fields
from typing import Annotated, Literal, get_args

from segformer.corpus.writing.formats import FORMATS

Whose = Literal["best", "gold", "everybody", "model"]
Offsets = Literal["code-points", "utf-16"]
MIN_DURATION = 10
"""Seconds. YouTube shows no chapters if one is shorter."""


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    """The options as the user gave them, each annotated with its help text. `Export.of` validates them."""

    format: Annotated[Literal[*FORMATS], f"{', '.join(FORMATS)}."] = "jsonl"  # type: ignore[valid-type]
    whose: Annotated[Whose, "best is the gold, else finished work, else imported boundaries, else the proposal."] = (
        "best"
    )
    annotator: Annotated[str | None, "Only this person's finished work."] = None
    finished: Annotated[bool, "Only essays that a person has finished."] = False
    language: Annotated[tuple[str, ...], "Only essays in this language. Can be repeated."] = ()
    record_id: Annotated[tuple[str, ...], "Only the essay whose record has this id. Can be repeated."] = ()
    level: Annotated[
        int | None, "Flatten to this level (1, 2 or 3). By default levels are nested if the format allows."
    ] = None
    metadata: Annotated[tuple[str, ...], "An imported column to include. Can be repeated."] = ()
    file_names: Annotated[bool, "Keep ids and titles that came from files' names."] = False
    complete: Annotated[bool, "Withhold nothing: keep names, excluded lines, notes, unfinished work and columns."] = (
        False
    )
    split: Annotated[str | None, "Write separate train, validation and test sets, in shares such as 80/10/10."] = None
    data_card: Annotated[bool, "Add credits, counts, guidelines, who labelled what, and agreement."] = False
    offsets: Annotated[Offsets | None, "The unit of span offsets. By default utf-16 for doccano, else code-points."] = (
        None
    )
    min_duration: Annotated[
        float | None, f"For chapters: one of fewer seconds joins its neighbour. By default {MIN_DURATION}."
    ] = None


MEANINGS: dict[str, str] = {each.name: get_args(each.type)[1] for each in fields(ExportOptions)}
