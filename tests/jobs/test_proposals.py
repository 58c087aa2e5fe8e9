"""Every way by which a project's essays get proposals follows its defaults."""

import pytest

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.proposals import essays_lacking_proposal
from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import current_job
from segformer.annotations.library.projects import ProposalDefaults, default_project, get_project, update_project
from segformer.annotations.library.streaming import stream_records
from segformer.corpus.errors import UserError
from segformer.corpus.reading.containers import sources_of_path
from segformer.corpus.source import ReadOptions
from segformer.corpus.values.proposal import IMPORTED
from segformer.jobs.importing import import_and_propose
from segformer.jobs.proposals import essays_off_defaults, propose_for_project, set_proposal_defaults, start_empty
from segformer.jobs.queue import request_proposals
from segformer.model.methods.paragraphs import paragraph_proposal
from segformer.webapp.visitor import shared_database
from tests.annotations.examples import essay, proposal, save, store
from tests.webapp.client import client_for


@pytest.fixture
def studio():
    shared_database.cache_clear()
    database = shared_database()
    me = local_person(database)
    yield database, me, default_project(database, me).id
    database.close()
    shared_database.cache_clear()


@pytest.mark.parametrize("wrong", [{"start": "gold"}, {"method": "imported"}, {"granularity": "huge"}])
def test_defaults_that_name_nothing_are_refused(studio, wrong):
    with pytest.raises(UserError, match="one of"):
        set_proposal_defaults(*studio, **wrong)
    assert get_project(*studio).proposal_defaults == ProposalDefaults()


def test_paragraphs_keep_their_headings_and_leave_out_excluded_lines():
    lines = {"headings": (1, 5, 7), "heading_levels": (1, 1, 2), "excluded": (0, 11)}
    text = essay(sentences=12, paragraph_starts=(0, 1, 2, 4, 5, 6, 7, 8, 10, 11), **lines)
    assert paragraph_proposal(text).segmentation.levels == {4: 1, 5: 1, 7: 1, 10: 1}
    assert paragraph_proposal(text, 3).segmentation.levels == {4: 3, 5: 1, 7: 2, 10: 3}
    assert paragraph_proposal(essay(), 2).segmentation.levels == {}


def test_a_proposal_from_paragraphs_is_never_the_truth(studio):
    store(*studio, essay(paragraph_starts=(0, 3)))
    set_proposal_defaults(*studio, start="paragraphs")
    assert propose_for_project(*studio) == 1
    (record,) = stream_records(*studio)
    assert (record.segmentation.boundaries, record.is_by_method, record.truth) == ((3,), True, None)
    assert essays_off_defaults(*studio) == []


def test_new_defaults_reach_the_chosen_essays_and_nobodys_work(studio):
    database, me, _ = studio
    bare = store(*studio, essay("bare"))
    old, begun = (store(*studio, essay(name), proposal(3)) for name in ("old", "begun"))
    store(*studio, essay("imported"), proposal(3, method=IMPORTED))
    open_essay(database, me, begun)
    save(database, me, begun, ("label", 0, "opening"))
    assert essays_off_defaults(*studio) == [bare]

    update_project(*studio, levels=2)
    set_proposal_defaults(*studio, method="texttiling", granularity="fine")
    assert essays_off_defaults(*studio) == [bare, old]
    before = list(stream_records(*studio))
    assert propose_for_project(*studio, **request_proposals(*studio, essay_ids=[old]).settings) == 1
    after = list(stream_records(*studio))
    new = after.pop(1).proposals[-1]
    assert (new.method, new.settings["granularity"], new.settings["levels"]) == ("texttiling", "fine", 2)
    assert after == [before[0], *before[2:]]
    assert essays_off_defaults(*studio) == [bare]


def test_a_job_spares_the_chosen_essays_that_have_become_somebodys_work(studio):
    database, me, _ = studio
    begun, imported = store(*studio, essay("a"), proposal(3)), store(*studio, essay("b"), proposal(3))
    set_proposal_defaults(*studio, start="paragraphs")
    job = request_proposals(*studio, essay_ids=[begun, imported])
    save(database, me, begun, ("label", 0, "opening"))
    store(*studio, essay("b"), proposal(5, method=IMPORTED))
    propose_for_project(*studio, **job.settings)
    assert open_essay(database, me, imported).segmentation.boundaries == (5,)
    assert [len(record.proposals) for record in stream_records(*studio)] == [1, 2]


def test_nothing_waits_for_a_proposal_in_a_project_that_starts_empty(studio, tmp_path):
    database, me, _ = studio
    old, imported = store(*studio, essay(), proposal(3)), store(*studio, essay("b"), proposal(3, method=IMPORTED))
    set_proposal_defaults(*studio, start="empty")
    (tmp_path / "new.txt").write_text("The river rises in the hills. It ends in the sea.")
    (report,), job = import_and_propose(*studio, sources_of_path(tmp_path / "new.txt", ReadOptions()))
    assert (job, current_job(*studio, "propose"), essays_lacking_proposal(*studio)) == (None, None, ())
    assert (propose_for_project(*studio, renew=True), essays_off_defaults(*studio)) == (0, [old])

    start_empty(*studio)
    opened = [open_essay(database, me, each) for each in (*report.essay_ids, old, imported)]
    assert [(bool(each.proposal), each.awaits_proposal) for each in opened] == [(False, False)] * 2 + [(True, False)]
    set_proposal_defaults(*studio, start="method")
    assert essays_lacking_proposal(*studio) == (old, *report.essay_ids)


@pytest.mark.parametrize(
    ("defaults", "method"),
    [({"start": "paragraphs"}, "paragraphs"), ({"method": "c99"}, "c99"), ({"granularity": "fine"}, "segformer")],
)
def test_an_essay_that_is_opened_without_a_proposal_gets_the_projects(studio, defaults, method):
    pasted = {"essay": store(*studio, essay(paragraph_starts=(0, 3))), "split_revision": 0}
    update_project(*studio, levels=2)
    set_proposal_defaults(*studio, **defaults)
    assert client_for().post("/ui/editor/propose-first", json=pasted).json()["settings"]["levels"] == 2
    assert [each.method for each in next(stream_records(*studio)).proposals] == [method]
    assert essays_off_defaults(*studio) == []
