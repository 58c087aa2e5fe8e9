"""The labels of a piece of work, read without its essay."""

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
"""About a row of `annotations`, and that of `proposals` on which it rests, if any."""
_first = sa.select(texts.c.starts[0].as_integer()).where(texts.c.essay_id == essays.c.id)
FIRST_OFFSET = _first.correlate(essays).scalar_subquery()
"""About a row of `essays`."""


def labels_in(stored: Mapping[str, Any], imported: Sequence[Any], first_offset: int) -> Iterator[str]:
    """From its stored marks and the `segments` of the imported boundaries on which it rests, once for each use.

    A mark outlasts its boundary, and a sublabel the level that gave it room. Neither counts.
    """
    marks = marks_from_json(stored)
    inherited = {each[0]: segment_from_json(0, each) for each in imported}
    for offset in set(inherited).union(*(marks[kind] for kind in LABEL_KINDS)):
        if marks["boundary"].get(offset, offset in inherited or offset == first_offset):
            segment = inherited.get(offset) or Segment(0)
            written, level = texts_of(segment), level_at(offset, marks, segment.level)
            kinds = LABEL_KINDS[0], *LABEL_KINDS[level:]
            yield from filter(None, (marks[kind].get(offset, written.get(kind)) for kind in kinds))
