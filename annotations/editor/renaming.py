"""A label that was renamed stays renamed, whatever an editor that was open meanwhile sends."""

from dataclasses import replace

import sqlalchemy as sa

from segformer.annotations.editor.draft import Draft
from segformer.annotations.editor.marks import LABEL_KINDS, Edit, texts_of
from segformer.annotations.storage.tables import projects

_RENAMED = sa.select(projects.c.renamed_labels).where(projects.c.id == sa.bindparam("project_id"))


def under_todays_name(draft: Draft, edit: Edit) -> Edit:
    """Undo may also bring an old name back by uncovering the label of imported boundaries. The edit is unchecked."""
    if edit.kind not in LABEL_KINDS or type(edit.offset) is not int:
        return edit
    label = edit.value
    if label is None and edit.offset in draft.proposed:
        label = texts_of(draft.proposed[edit.offset]).get(edit.kind)
    if not isinstance(label, str):
        return edit
    renamed = draft.connection.scalar(_RENAMED, {"project_id": draft.essay.project_id}) or {}
    return replace(edit, value=renamed[label]) if label in renamed else edit
