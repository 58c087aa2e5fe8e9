from contextlib import closing

import pytest

from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import JobProgress, claim_job, list_jobs, report_job
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.segments.query import SegmentQuery
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.similar import embed_segments, search_segments

ESSAYS = [
    ("en", "Doctors treat patients in a hospital.", "The striker scored twice."),
    ("en", "Lava pours from the volcano.", "Our goalkeeper saved a penalty.", "A nurse gave him his medicine."),
    ("de", "Ärzte behandeln Kranke.", "Es regnet."),
]


@pytest.fixture
def place():
    with closing(Database.in_memory()) as database:
        me = local_person(database)
        place = database, me, default_project(database, me).id
        for number, (language, *sentences) in enumerate(ESSAYS):
            work = Annotation(annotator="a", segmentation=Segmentation.from_lengths([1] * len(sentences)))
            essay = Essay.from_sentences(sentences, id=str(number), language=language)
            add_records(*place, [Record(essay=essay, annotations=(work,))])
        yield place


def like(place, number):
    id = search_segments(*place, SegmentQuery(), 10, 0).segments[number].id
    return search_segments(*place, SegmentQuery(like=id), 10, 0)


@pytest.mark.slow
def test_the_closest_in_meaning_comes_first_once_the_jobs_are_done(place):
    database, me, _ = place
    for _ in range(2):
        page = like(place, 0)
        assert (page.segments, page.uncompared, len(list_jobs(*place))) == ([], 4, 2)
    while job := claim_job(database):
        embed_segments(database, me, job, lambda *_: None)
        report_job(database, job, JobProgress(), "done")
    for number, closest in ((0, "A nurse gave him his medicine."), (1, "Our goalkeeper saved a penalty.")):
        page = like(place, number)
        assert (page.segments[0].passage, len(page.segments), page.uncompared) == ((closest,), 4, 0)
    assert len(list_jobs(*place)) == 2


def test_a_failed_job_is_reported_and_not_started_again_at_once(place):
    like(place, 0)
    report_job(place[0], claim_job(place[0]), JobProgress(), "failed", "The encoder cannot be downloaded.")
    with pytest.raises(UserError, match="cannot be downloaded"):
        like(place, 0)
