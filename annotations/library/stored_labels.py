"""The labels of an annotation, read without loading its essay."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.marks import LABEL_KINDS, level_at, marks_from_json, segment_from_json, texts_of
from segformer.annotations.storage.tables import annotations, essays, proposals, texts
from segformer.corpus.values.proposal import IMPORTED
from segformer.corpus.values.segmentation import Segment

IS_IMPORTED = proposals.c.method == IMPORTED
_HAS_OWN = sa.or_(*(annotations.c.marks[kind].as_string() != "{}" for kind in LABEL_KINDS))
MAY_HAVE_LABELS = sa.func.coalesce(IS_IMPORTED | _HAS_OWN, False, type_=sa.Boolean)
"""A condition on a row of `annotations`, outer-joined with its proposal."""
_first = sa.select(texts.c.starts[0].as_integer()).where(texts.c.essay_id == essays.c.id)
FIRST_OFFSET = _first.correlate(essays).scalar_subquery()
"""Where an essay's first sentence starts. For a query on `essays`."""


def labels_in(stored: Mapping[str, Any], imported: Sequence[Any], first_offset: int) -> Iterator[str]:
    """Yields each use of a label, from an annotation's marks and the imported segments that it started from.

    Marks can be left over from a removed boundary, or be sublabels of a level that it no longer has. Those are skipped.
    """
    marks = marks_from_json(stored)
    inherited = {each[0]: segment_from_json(0, each) for each in imported}
    for offset in set(inherited).union(*(marks[kind] for kind in LABEL_KINDS)):
        if marks["boundary"].get(offset, offset in inherited or offset == first_offset):
            segment = inherited.get(offset) or Segment(0)
            written, level = texts_of(segment), level_at(offset, marks, segment.level)
            kinds = LABEL_KINDS[0], *LABEL_KINDS[level:]
            yield from filter(None, (marks[kind].get(offset, written.get(kind)) for kind in kinds))
