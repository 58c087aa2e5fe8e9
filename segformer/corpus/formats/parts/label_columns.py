"""The label columns of our CSV, and which of their cells somebody has edited.

A label stands in several cells: in every row of its segment, and in both `label` and one of `label_1` to `label_3`.
An edit to any one of them counts. The column `labels_as_exported` shows which cell that is.
"""

import json
from collections.abc import Mapping, Sequence

from segformer.corpus.errors import InputError
from segformer.corpus.splitting import Warn
from segformer.corpus.values.segmentation import LEVELS

AS_EXPORTED = "labels_as_exported"

Cells = Mapping[str, str]
Labels = dict[int, str]
"""For each level, with "" for no label."""


def label_cells(labels: Labels) -> dict[str, str]:
    """The cells of one row."""
    cells = {f"label_{level}": label for level, label in labels.items()}
    listed = [labels[level] for level in LEVELS[: _finest_level(labels)]]
    return cells | {"label": _finest(labels), AS_EXPORTED: json.dumps(listed, ensure_ascii=False)}


def segment_labels(segments: Sequence[tuple[int, Sequence[Cells]]], warn: Warn) -> list[list[str]]:
    """For each segment, given by its level and its rows, the labels from that level on."""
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
    """In a table that has only `label`, that is the label of the segment's own level."""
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
    """Tables from before 0.3.0 lack the column. There, a row of the segment whose cells still agree stands in."""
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
    """For a row whose cells disagree, when nothing shows which of them was edited."""
    labels = _in_columns(row)
    at = max(_finest_level(labels), level)
    if labels[at]:
        warn(f"label is {row['label']!r}, but label_{at} is {labels[at]!r}. The first was taken: make them agree.")
    return labels | {at: row["label"]}
