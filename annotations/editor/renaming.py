"""Updating old label names in incoming edits. An editor that was open during a renaming still sends them."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.draft import Draft
from segformer.annotations.editor.marks import LABEL_KINDS, Edit, texts_of
from segformer.annotations.editor.proposed_labels import PROPOSED_KINDS, renamed_in_proposed
from segformer.annotations.storage.tables import projects

_RENAMED = sa.select(projects.c.renamed_labels).where(projects.c.id == sa.bindparam("project_id"))


def with_current_label(draft: Draft, edit: Edit) -> Edit:
    """The edit with its label's current name. The edit has not been validated yet.

    Unsetting a label can uncover an imported label with an old name, so that case is renamed too.
    """
    if isinstance(edit.kind, str) and edit.kind in QUOTING and isinstance(edit.value, str):
        return replace(edit, value=QUOTING[edit.kind](edit.value, _renames(draft)))
    if edit.kind not in LABEL_KINDS or type(edit.offset) is not int:
        return edit
    label = edit.value
    if label is None and edit.offset in draft.proposed:
        label = texts_of(draft.proposed[edit.offset]).get(edit.kind)
    if not isinstance(label, str):
        return edit
    renamed = _renames(draft)
    return replace(edit, value=renamed[label]) if label in renamed else edit


def _renamed_in_seen(seen: str, renames: Mapping[str, str]) -> str:
    """Renames the labels quoted in a validator's `seen` mark (see seen.js), so that no opinion looks changed."""

    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: renamed(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(renamed, value))
        return renames.get(value, value) if isinstance(value, str) else value

    try:
        before = json.loads(seen)
        after = renamed(before)
    except (ValueError, RecursionError):  # A browser can send anything. The editor ignores such a mark.
        return seen
    return seen if after == before else json.dumps(after, ensure_ascii=False, separators=(",", ":"))


QUOTING = {"seen": _renamed_in_seen, **dict.fromkeys(PROPOSED_KINDS.values(), renamed_in_proposed)}
"""The kinds of mark that quote labels, each with the function that renames them in its value."""


def _renames(draft: Draft) -> Mapping[str, str]:
    return draft.connection.scalar(_RENAMED, {"project_id": draft.essay.project_id}) or {}
