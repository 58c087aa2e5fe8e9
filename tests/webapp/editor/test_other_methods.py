"""The editor's routes with a method that has neither probabilities nor attention."""

import pytest

from segformer.annotations.library.projects import update_project
from segformer.annotations.library.streaming import stream_records
from segformer.jobs.proposals import set_proposal_defaults
from tests.annotations.examples import FINISH, essay, save, store
from tests.jobs.test_proposals import studio  # noqa: F401
from tests.webapp.client import client_for


@pytest.fixture
def place(studio, monkeypatch):  # noqa: F811
    monkeypatch.setenv("SEGFORMER_METHODS", "tests.methods:outline")
    update_project(*studio, levels=2)
    set_proposal_defaults(*studio, method="outline")
    store(*studio, essay())
    return studio


def ask(route, **body):
    return client_for().post(f"/ui/editor/{route}", json={"essay": 1, "split_revision": 0, **body}).json()


def test_a_function_proposes_and_suggests_again_with_levels(place):
    first = ask("propose-first")
    assert (first["boundaries"], first["levels"], first["without_attention"]) == ([2, 5], {"2": 2}, "outline")
    opened = client_for().post("/ui/editor/open", json={"essay": 1}).json()
    assert (opened["method"], opened["methods"][-1]["options"]) == ("outline", ["levels", "paragraphs"])
    again = ask("propose", method="outline", settings={"levels": 2}, barriers=[3], ruled_out=[])
    assert (again["boundaries"], again["probabilities"]) == ([2, 5], None)
    assert "is not a method" in ask("propose", method="tests.methods:every_third", barriers=[], ruled_out=[])["error"]


def test_a_finished_essay_keeps_a_methods_titles_but_not_its_labels(place):
    ask("propose-first")
    client_for().post("/ui/editor/open", json={"essay": 1})
    save(*place[:2], 1, FINISH)
    (record,) = stream_records(*place)
    assert [(each.label, each.heading) for each in record.proposals[0].segmentation.segments][-1] == ("End", "Last")
    assert [(each.start, each.label, each.heading) for each in record.truth.segments][-1] == (5, None, "Last")
