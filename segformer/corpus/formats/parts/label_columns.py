"""Writes the label columns of our CSV, and detects which cells a user has edited.

A label is repeated in every row of its segment, and in both `label` and one of `label_1` to `label_3`. An edit to any
of these cells counts. It is found by comparing with the column `labels_as_exported`.
"""

import json
from collections.abc import Mapping, Sequence

from segformer.corpus.errors import InputError
from segformer.corpus.splitting import Warn
from segformer.corpus.values.segmentation import LEVELS

AS_EXPORTED = "labels_as_exported"

Cells = Mapping[str, str]
Labels = dict[int, str]
"""The label of each level, or "" for none."""


def label_cells(labels: Labels) -> dict[str, str]:
    """The cells of one row."""
    cells = {f"label_{level}": label for level, label in labels.items()}
    listed = [labels[level] for level in LEVELS[: _finest_level(labels)]]
    return cells | {"label": _finest(labels), AS_EXPORTED: json.dumps(listed, ensure_ascii=False)}


def segment_labels(segments: Sequence[tuple[int, Sequence[Cells]]], warn: Warn) -> list[list[str]]:
    """Takes each segment's level and rows, and returns its labels from that level down, with edits applied."""
    found: list[Labels] = []
    opened_by: dict[int, int] = {}  # For each level, the segment with which the current unit began.
    edited: dict[tuple[int, int], str] = {}
    for number, (level, given) in enumerate(segments):
        opened_by |= dict.fromkeys(LEVELS[level - 1 :], number)
        rows = [_with_level_columns(row, level) for row in given]
        untouched = next((row for row in rows if _is_consistent(row)), None)
        exported = [_as_exported(row, untouched) for row in rows]
        found.append(exported[0] or _label_wins(rows[0], level, warn))
        for row, before in zip(rows, exported, strict=True):
            for at, label in _edits(row, before, level) if before else ():
                if (other := edited.setdefault((opened_by[at], at), label)) != label:
                    raise InputError(f"One segment's label was changed to both {other!r} and {label!r}: keep one.")
    return [
        [edited.get((number, at), labels[at]) for at in LEVELS[level - 1 :]]
        for number, ((level, _), labels) in enumerate(zip(segments, found, strict=True))
    ]


def _with_level_columns(row: Cells, level: int) -> Cells:
    """If the table has only a `label` column, treats it as the label of the segment's own level."""
    has_them = AS_EXPORTED in row or any(f"label_{each}" in row for each in LEVELS)
    return row if has_them else {**row, f"label_{level}": row.get("label", "")}


def _in_columns(row: Cells) -> Labels:
    return {level: row.get(f"label_{level}", "") for level in LEVELS}


def _finest_level(labels: Labels) -> int:
    return max((level for level in LEVELS if labels[level]), default=0)


def _finest(labels: Labels) -> str:
    return labels.get(_finest_level(labels), "")


def _is_consistent(row: Cells) -> bool:
    return "label" not in row or row["label"] == _finest(_in_columns(row))


def _as_exported(row: Cells, untouched: Cells | None) -> Labels | None:
    """The row's labels at export. Tables from before 0.3.0 lack that column, so a consistent row is used instead."""
    try:
        listed = json.loads(row.get(AS_EXPORTED, ""))
    except (ValueError, RecursionError):
        listed = None
    if isinstance(listed, list) and all(isinstance(each, str) for each in listed):
        return dict.fromkeys(LEVELS, "") | dict(zip(LEVELS, listed, strict=False))
    unedited = row if _is_consistent(row) else untouched
    return None if unedited is None else _in_columns(unedited)


def _edits(row: Cells, exported: Labels, level: int) -> list[tuple[int, str]]:
    """The level and the new label of each edited cell. A column that was deleted is no edit."""
    edits = [(at, row[name]) for at in LEVELS if row.get(name := f"label_{at}", exported[at]) != exported[at]]
    if row.get("label", _finest(exported)) != _finest(exported):
        repeats_an_edit = edits and row["label"] == _finest(exported | dict(edits))
        edits += [] if repeats_an_edit else [(max(_finest_level(exported), level), row["label"])]
    return edits


def _label_wins(row: Cells, level: int, warn: Warn) -> Labels:
    """Prefers the `label` column when a row's cells disagree and the edited one cannot be identified."""
    labels = _in_columns(row)
    at = max(_finest_level(labels), level)
    if labels[at]:
        warn(f"label is {row['label']!r}, but label_{at} is {labels[at]!r}. The first was taken: make them agree.")
    return labels | {at: row["label"]}
