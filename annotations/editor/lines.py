"""Which sentences are headings and which are excluded: as imported, and with people's changes since."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from segformer.corpus.values.essay import Essay

LINE_KINDS = ("heading_level", "excluded")
NO_HEADING = 0
"""The `heading_level` of ordinary text."""
SNIPPET_LENGTH = 200
LineChanges = Mapping[tuple[int, str], Any]
"""Maps an offset and a kind of edit to its value."""


def line_changes_from_json(stored: Iterable[Sequence[Any]] | None) -> dict[tuple[int, str], Any]:
    return {(offset, kind): value for offset, kind, value in stored or ()}


def line_changes_as_json(changes: LineChanges) -> list[list[Any]]:
    return [[*place, value] for place, value in sorted(changes.items())]


def excluded_among(
    starts: Iterable[int], imported: Essay, changes: LineChanges, joined: Container[int] = ()
) -> list[int]:
    """Which of the sorted `starts` are excluded.

    A part that was split off a sentence is excluded with that sentence, unless it has a change of its own. A sentence
    that is `joined` to the previous one always follows that one.
    """
    as_imported = dict.fromkeys(imported.offsets, False) | {imported.offsets[each]: True for each in imported.excluded}
    found, is_excluded = [], False
    for start in starts:
        if start not in joined:
            is_excluded = changes.get((start, "excluded"), as_imported.get(start, is_excluded))
        if is_excluded:
            found.append(start)
    return found


def with_explicit_exclusions(imported: Essay, today: Essay, changes: LineChanges) -> dict[tuple[int, str], Any]:
    """The changes, plus an explicit exclusion value for each split-off sentence, so that it inherits none."""
    excluded = {today.offsets[number] for number in today.excluded}
    split_off = set(today.offsets).difference(imported.offsets)
    return {(start, "excluded"): start in excluded for start in split_off} | dict(changes)


def snippet_of(essay: Essay) -> str:
    """The essay's opening, without headings and excluded lines unless it has nothing else."""
    running = [span for number, span in enumerate(essay.spans) if number not in essay.asides] or essay.spans
    # Take each sentence with the space before it, if any: Chinese has none between sentences.
    pieces = (essay.text[start - essay.text[start - 1 : start].isspace() : end] for start, end in running)
    opening = " ".join("".join(islice(pieces, SNIPPET_LENGTH))[: 4 * SNIPPET_LENGTH].split())
    return opening if len(opening) <= SNIPPET_LENGTH else opening[: SNIPPET_LENGTH - 1].rstrip() + "…"


def line_changes_only_in(copy: Essay, today: Essay) -> dict[tuple[int, str], Any]:
    """The exclusions and heading levels that another copy of the same text has, and this one lacks."""
    gained: dict[tuple[int, str], Any] = {}
    excluded, was_excluded = set(copy.excluded), set(today.excluded)
    for number, (start, end) in enumerate(today.spans if excluded or copy.heading_levels else ()):
        within = range(max(0, bisect_right(copy.offsets, start) - 1), bisect_left(copy.offsets, end))
        if within and excluded.issuperset(within) and number not in was_excluded:
            gained[start, "excluded"] = True
        if today.level_of_heading.get(number) == 1 and (level := copy.level_of_heading.get(within.start, 1)) > 1:
            gained[start, "heading_level"] = level
    return gained
