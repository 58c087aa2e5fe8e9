"""A campaign of simulated annotators, half-way through, for the tests of the dashboard."""

import random
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import find_or_create_project
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import annotations, assignments, essays
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation

PROJECT = "Simulated campaign"
_SLIPS = {f"simulated-{number}": slip for number, slip in enumerate((0.1, 0.14, 0.18, 0.22, 0.4), 1)}


def simulate(database: Database, references: Sequence[Record]) -> int:
    """Has two of five annotators do each essay, and a validator half of them. Returns the project's id."""
    actor = local_person(database)
    project = find_or_create_project(database, actor, PROJECT)
    add_records(database, actor, project.id, _annotated(references, random.Random(0)))
    with database.writing() as connection:
        seconds = 40 + 11 * annotations.c.segment_count + 25 * annotations.c.person_id
        connection.execute(sa.update(annotations).values(seconds=seconds))
        blind = sa.select(*annotations.c["essay_id", "person_id", "role"], sa.true())
        blind = blind.filter_by(role="annotator", proposal_id=None).join(essays).filter_by(project_id=project.id)
        connection.execute(sa.insert(assignments).from_select(["essay_id", "person_id", "role", "blind"], blind))
    return project.id


def made_up_essays(count: int, sentences: int = 60) -> list[Record]:
    chance = random.Random(0)
    return [
        Record(
            essay=Essay.from_sentences(
                (f"This is sentence {n} of essay {number}." for n in range(sentences)), id=str(number), language="en"
            ),
            segmentation=Segmentation.of(sentences, chance.sample(range(1, sentences), sentences // 9)),
        )
        for number in range(count)
    ]


def _annotated(references: Sequence[Record], chance: random.Random) -> Iterator[Record]:
    for record in references:
        assert record.segmentation
        truth = record.segmentation
        proposed = _with_slips(truth, 0.35, chance)
        seen = None if chance.random() < 0.25 else 0
        work = []
        for name in chance.sample(list(_SLIPS), 2):
            starts = set(_with_slips(truth, _SLIPS[name], chance).boundaries)
            if seen is not None:
                starts |= {start for start in proposed.boundaries if chance.random() < 0.4}
            own = Segmentation.of(truth.sentence_count, starts)
            work.append(Annotation(annotator=name, segmentation=own, proposal=seen, finished=chance.random() < 0.97))
        if all(each.finished for each in work) and chance.random() < 0.5:
            work.append(Annotation(annotator="simulated-6", role="validator", segmentation=truth))
        proposal = Proposal(segmentation=proposed, method="simulated")
        yield Record(essay=record.essay, proposals=(proposal,), annotations=tuple(work))


def _with_slips(truth: Segmentation, slip: float, chance: random.Random) -> Segmentation:
    """Each boundary is dropped, and moved by a sentence, with the probability `slip`."""
    kept = [start for start in truth.boundaries if chance.random() > slip]
    moved = [start + chance.choice((-1, 1)) if chance.random() < slip else start for start in kept]
    return Segmentation.of(truth.sentence_count, (start for start in moved if start < truth.sentence_count))
