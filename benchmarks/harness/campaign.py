"""A simulated campaign of any size, for timing the pages and queries that grow with it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

import sqlalchemy as sa

from benchmarks.harness.server import Studio
from segformer.annotations.library.importing import add_records
from segformer.annotations.storage.tables import annotations, assignments
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.webapp.samples import samples

SENTENCES = 60


def shuffled_samples(count: int, sentences: int = SENTENCES) -> Iterator[Essay]:
    """Essays of random sentences from the app's samples, in their four languages."""
    random = Random(0)
    sources = [split_essay(each.text, id=each.title, language=each.language) for each in samples()]
    for number in range(count):
        source = sources[number % len(sources)]
        drawn = random.choices(source.sentences, k=sentences)
        essay = Essay.from_sentences(drawn, id=f"{source.id} {number}", language=source.language)
        yield replace(essay, metadata={"class": f"{number % 10}b"})


def add_campaign(studio: Studio, essays: int, *, labelled: bool = False) -> None:
    """Two of five annotators finish each essay, one of them blind. A validator finishes every second essay.

    Only an essay's first segment has a label, unless all are `labelled`.
    """
    add_records(*studio.project, map(partial(_annotated, labelled), range(essays), shuffled_samples(essays)))
    with studio.database.writing() as connection:  # An import cannot set working times or assignments.
        connection.execute(sa.update(annotations).values(seconds=100 + annotations.c.id % 200))
        columns = annotations.c["essay_id", "person_id", "role"]
        assigned = sa.select(*columns, annotations.c.proposal_id.is_(None)).filter_by(role="annotator")
        connection.execute(sa.insert(assignments).from_select([*columns.keys(), "blind"], assigned))


def _annotated(labelled: bool, number: int, essay: Essay) -> Record:
    random = Random(number)
    candidates = random.sample(range(1, len(essay)), 8)

    def opinion() -> Segmentation:
        starts = sorted(random.sample(candidates, 6))
        others = (Segment(start, label=f"topic {random.randrange(8)}" if labelled else None) for start in starts)
        return Segmentation(len(essay), (Segment(0, label=f"topic {number % 20}"), *others))

    work = [
        Annotation(annotator=f"simulated-{number % 5}", segmentation=opinion(), proposal=0),
        Annotation(annotator=f"simulated-{(number + 1) % 5}", segmentation=opinion()),
    ]
    if number % 2:
        work.append(Annotation(annotator="simulated-validator", segmentation=opinion(), role="validator"))
    return Record(essay=essay, proposals=(Proposal(segmentation=opinion(), method="simulated"),), annotations=(*work,))
