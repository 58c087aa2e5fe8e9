"""A vector for each segment's meaning, so that finding similar segments needs neither the encoder nor a wait.

A vector belongs to a stretch of an essay's text, which never changes. So it is right for whoever has that segment.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple, Self

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.jobs import Job, Kind, insert_job, open_or_latest
from segformer.annotations.library.projects import lock_project
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import essays, now, segment_vectors
from segformer.corpus.errors import InputError, UserError

RETRY_AFTER = timedelta(minutes=1)
"""For so long, asking again after a failed job gives that job's error."""
_ID = re.compile(r"([0-9]{1,9})-([0-9]{1,9})-([0-9]{1,9})")


class Span(NamedTuple):
    """A stretch of an essay's text. As a string, it is a segment's id."""

    essay_id: int
    start: int
    end: int

    @classmethod
    def parse(cls, id: str) -> Self:
        if not (parts := _ID.fullmatch(id)):
            raise InputError(f"{id[:40]!r} is not the id of a segment, which looks like 7-0-412.")
        return cls(*map(int, parts.groups()))

    def __str__(self) -> str:
        return f"{self.essay_id}-{self.start}-{self.end}"

    def overlaps(self, other: "Span") -> bool:
        return self.essay_id == other.essay_id and self.start < other.end and other.start < self.end


def similarities(connection: sa.Connection, project_id: int, like: Span) -> Mapping[Span, float | None]:
    """For each vector in the language of `like`, the cosine of the two. It is None while `like` has no vector."""
    language = connection.scalar(sa.select(essays.c.language).filter_by(id=like.essay_id))
    own = sa.select(essays.c.id).filter_by(project_id=project_id, language=language)
    query = sa.select(*segment_vectors.c["essay_id", "start", "end", "vector"]).filter_by(language=language)
    rows = connection.execute(query.where(segment_vectors.c.essay_id.in_(own))).all()
    spans = [Span(essay_id, start, end) for essay_id, start, end, _ in rows]
    if like not in spans:
        return dict.fromkeys(spans)
    vectors = np.frombuffer(b"".join(row[3] for row in rows), np.int8).reshape(len(rows), -1).astype(np.float32)
    lengths, at = np.sqrt(np.einsum("sw,sw->s", vectors, vectors)).clip(1), spans.index(like)
    cosines = np.einsum("sw,w->s", vectors, vectors[at]) / lengths / lengths[at]
    return dict(zip(spans, cosines.tolist(), strict=True))


@needs("leader")
def store_vectors(
    database: Database, actor: Person, project_id: int, language: str, vectors: Mapping[Span, NDArray[np.float32]]
) -> None:
    """Each is stored with one byte a component. Those of essays that are gone are skipped."""
    with database.writing() as connection:
        ids = {span.essay_id for span in vectors}
        query = sa.select(essays.c.id).where(essays.c.project_id == project_id, essays.c.id.in_(ids))
        known = set(connection.scalars(query))
        for span, vector in vectors.items():
            if span.essay_id in known:
                scaled = np.rint(127 * vector / max(float(np.abs(vector).max()), 1e-9)).astype(np.int8)
                connection.execute(sa.delete(segment_vectors).filter_by(**span._asdict()))
                row = {**span._asdict(), "language": language, "vector": scaled.tobytes()}
                connection.execute(sa.insert(segment_vectors), row)


@needs("member")
def request_vectors(
    database: Database, actor: Person, project_id: int, first: Span | None = None, others: Sequence[Span] = ()
) -> None:
    """Has a worker compute vectors. `first` gets a job of its own, so that it never waits for a large project.

    While a job for `others` is open, no second one is added. What that leaves out is asked for by the next query.
    """
    wanted: dict[Kind, Sequence[Span]] = {"embed_one": [first] if first else [], "embed_all": others}
    with database.writing() as connection:
        lock_project(connection, project_id)
        for kind, spans in wanted.items():
            job = open_or_latest(connection, project_id, kind)
            if spans and job and job.state == "failed" and now() - job.seen_at < RETRY_AFTER:
                raise UserError(f"The segments could not be compared. {job.error}")
            if spans and not (job and job.is_open):
                insert_job(connection, actor, project_id, kind, {}, [json.dumps(spans).encode()])


@needs("member")
def open_vector_job(database: Database, actor: Person, project_id: int, *, for_one: bool = False) -> Job | None:
    with database.reading() as connection:
        job = open_or_latest(connection, project_id, "embed_one" if for_one else "embed_all")
    return job if job and job.is_open else None


def requested_spans(file: bytes) -> Iterable[Span]:
    return map(Span._make, json.loads(file))
