"""Segments that are close in meaning. A worker computes each segment's vector once, from its sentences' vectors."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from segformer.annotations.identity.people import Person
from segformer.annotations.jobs import Job, job_file
from segformer.annotations.library.streaming import stream_records_with_ids
from segformer.annotations.segments.query import SegmentPage, SegmentQuery, find_segments
from segformer.annotations.segments.vectors import Span, request_vectors, requested_spans, store_vectors
from segformer.annotations.storage.database import Database
from segformer.corpus.values.essay import Essay
from segformer.model.methods.registry import segformer_for, sentence_model
from segformer.model.segmenting.progress import Progress

READING = "Reading essays"


def search_segments(
    database: Database, actor: Person, project_id: int, query: SegmentQuery, limit: int, offset: int
) -> SegmentPage:
    """`find_segments`, which also starts the jobs for the vectors that it lacked. It does not wait for them."""
    page = find_segments(database, actor, project_id, query, limit, offset)
    if page.like and page.uncompared:
        like = Span.parse(page.like.id)
        others = [span for span in page.without_vector if span != like]
        request_vectors(database, actor, project_id, like if like in page.without_vector else None, others)
    return page


def embed_segments(database: Database, actor: Person, job: Job, progress: Progress) -> None:
    own = database, actor, job.project_id
    by_essay = defaultdict(list)
    for span in requested_spans(job_file(*own, job.id, 0)):
        by_essay[span.essay_id].append(span)
    for done, (essay_id, record) in enumerate(stream_records_with_ids(*own, by_essay)):
        progress(READING, done, len(by_essay))
        store_vectors(*own, record.essay.language, _vectors(record.essay, by_essay[essay_id]))


def _vectors(essay: Essay, spans: Sequence[Span]) -> dict[Span, NDArray[np.float32]]:
    """The mean of each span's sentences, in which a longer sentence weighs more."""
    encoder = segformer_for(essay.language, sentence_model(essay.language), disk_cache=True).vectors
    inside = {span: _sentences_in(essay, span) for span in spans}
    numbers = sorted(set().union(*inside.values()))
    meanings = dict(zip(numbers, encoder.meanings([essay.sentences[each] for each in numbers]), strict=True))
    return {
        span: np.average([meanings[each] for each in some], 0, [len(essay.sentences[each]) for each in some])
        for span, some in inside.items()
    }


def _sentences_in(essay: Essay, span: Span) -> list[int]:
    """Without the excluded ones, unless that leaves none: somebody else may have excluded them."""
    numbers = [number for number, (start, end) in enumerate(essay.spans) if start < span.end and span.start < end]
    return [number for number in numbers if number not in essay.excluded] or numbers
