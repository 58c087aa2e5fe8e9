import pytest

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.corpus.values.proposal import IMPORTED
from segformer.corpus.values.record import Record
from segformer.model.methods.segformer.segmenter import SegFormerSegmenter
from segformer.webapp.editor.pasted import pasted_essay
from segformer.webapp.editor.warm_up import WarmUp
from segformer.webapp.visitor import Visitor, shared_database
from tests.annotations.examples import essay, proposal
from tests.webapp.client import client_for


@pytest.fixture
def studio(monkeypatch):
    """A server whose model is loaded, and the essays that it traces from then on."""
    shared_database.cache_clear()
    database = shared_database()
    monkeypatch.setattr("segformer.webapp.editor.warm_up.PAGE_SECONDS", 0)
    warm_up = WarmUp()
    monkeypatch.setattr("segformer.webapp.routes.inference.warm_up", warm_up)
    warm_up.start()
    warm_up._thread.join()
    assert (warm_up.state.finished, warm_up.state.failure) == (True, None)
    traced, trace = [], SegFormerSegmenter.trace
    monkeypatch.setattr(
        SegFormerSegmenter, "trace", lambda *some, **more: traced.append(some[1].id) or trace(*some, **more)
    )
    me = local_person(database)
    yield warm_up, (database, me, default_project(database, me).id), traced
    database.close()
    shared_database.cache_clear()


def ask(route, **body):
    return client_for().post(f"/ui/editor/{route}", json=body).raise_for_status().json()


def opened_after_proposing_ahead(warm_up, place, record):
    (added,) = add_records(*place, [record])
    warm_up.propose_ahead(Visitor(*place[:2]), added.essay_id, record)
    warm_up._thread.join()
    return ask("open", essay=added.essay_id)


def test_a_pasted_text_is_read_once_and_stored_only_at_the_click(studio):
    warm_up, place, traced = studio
    text = "The bees in the garden collect nectar all day.\n\nThe lava from the volcano flows down to the sea."
    ask("read-ahead", project=place[2], text=text)
    warm_up._thread.join()
    pasted = pasted_essay(text, print)
    assert (traced, list_essays(*place).total) == ([pasted.id], 0)
    opened = opened_after_proposing_ahead(warm_up, place, Record(essay=pasted))
    assert opened["proposal"]["probabilities"]
    assert traced == [pasted.id]
    ask("propose-first", essay=opened["id"], split_revision=0)
    assert traced == [pasted.id]


def test_an_uploaded_essay_keeps_the_boundaries_that_it_came_with(studio):
    warm_up, place, traced = studio
    record = Record(essay=essay(), proposals=(proposal(3, method=IMPORTED),))
    shown = opened_after_proposing_ahead(warm_up, place, record)["proposal"]
    assert (shown["boundaries"], traced) == ([3], [])
