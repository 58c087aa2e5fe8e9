import pytest

from segformer.annotations.campaign.queues import list_queue
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.jobs import current_job
from segformer.annotations.library.projects import update_project
from segformer.jobs.methods.disagreement import propose_with_other, set_method_to_compare
from tests.annotations.examples import essay, proposal, store
from tests.webapp.api.conftest import api, database, me  # noqa: F401

PROPOSED = {"same": (3, 6), "half": (3,), "apart": (1, 4)}


@pytest.fixture
def place(api, database, me, monkeypatch):  # noqa: F811
    monkeypatch.setenv("SEGFORMER_METHODS", "tests.methods:every_third")
    store(database, me, 1, essay("bare"))
    for name, boundaries in PROPOSED.items():
        store(database, me, 1, essay(name), proposal(*boundaries))
    return database, me, 1


def test_the_queue_and_the_api_put_the_largest_disagreement_first(place, api):  # noqa: F811
    def listed(**asked):
        return api.get("/projects/1/essays", params=asked).json()

    assert "run that method" in listed(versus="every_third")["error"]
    assert api.post("/projects/1/jobs", json={"kind": "propose", "method": "os:getcwd"}).status_code == 400
    api.post("/projects/1/jobs", json={"kind": "propose", "method": "every_third"})
    propose_with_other(*place, lambda *_: None, **current_job(*place, "propose").settings)
    expected = ["apart", "half", "same", "bare"]
    for asked in ({}, {"method": "segformer"}):
        assert [each["name"] for each in listed(versus="every_third", **asked)["items"]] == expected
    update_project(*place, queue_order="disagreement")
    set_method_to_compare(*place, versus="every_third")
    assert [each.name for each in list_queue(*place)] == expected
    assert open_essay(*place[:2], 4).proposal.method == "segformer"
