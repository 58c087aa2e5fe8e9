"""Every role's token against every route of the HTTP API. New ones are found by themselves."""

import pytest

from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import add_job
from segformer.webapp.api import PREFIX
from segformer.webapp.api.app import app
from segformer.webapp.visitor import shared_database
from tests.rights.world import BLIND, PARTS, leaks
from tests.webapp.api.client import api_client

ROUTES = {
    route["operationId"]: (method, path.removeprefix(PREFIX))
    for path, methods in app.openapi()["paths"].items()
    for method, route in methods.items()
}
RIGHTS = {
    "person": "get_me list_projects",
    "member": "get_project list_essays list_segments export_essays segment",
    "assignee": "get_essay",
    "leader": "import_essays list_jobs start_job get_job cancel_job",
    "admin": "create_project",
}
TEXT = {"sentences": ["Bees make honey.", "Rivers run."], "language": "en", "method": "texttiling"}
REFUSED_FURTHER = {
    **{("segment", part): 403 for part in BLIND},
    ("export_essays", "unassigned"): 400,  # There is nothing to export.
}


def call(name, world, part, **query):
    method, path = ROUTES[name]
    bodies = {
        "segment": {**TEXT, "project_id": world.project_id},
        "create_project": {"name": "Lakes"},
        "import_essays": TEXT,
        "start_job": {"kind": "propose"},
    }
    address = path.format(project_id=world.project_id, essay_id=world.essay_id, job_id=1)
    return api_client(world.api_tokens[part]).request(method, address, json=bodies.get(name), params=query)


@pytest.mark.parametrize("name", ROUTES)
def test_every_role_against(name, served_world):
    (right,) = (right for right, names in RIGHTS.items() if name in names.split())
    add_job(shared_database(), local_person(shared_database()), served_world.project_id, "propose", {})
    for part, expected in PARTS.items():
        response = call(name, served_world, part)
        assert not leaks(part, response.text), part
        if not expected.holds:
            assert response.status_code == 401, part
        elif right not in expected.holds:
            assert response.status_code in (403, 404), part
        elif (name, part) in REFUSED_FURTHER:
            assert response.status_code == REFUSED_FURTHER[name, part]
        else:
            assert response.is_success, (part, response.text)


@pytest.mark.parametrize("choice", [{"whose": "everybody"}, {"whose": "model"}, {"annotator": "ColleagueWords"}])
def test_no_choice_of_export_shows_an_annotator_what_it_shows_a_leader(served_world, choice):
    assert leaks("blind", call("export_essays", served_world, "leader", **choice).text)
    for part in ("annotator", *BLIND):
        response = call("export_essays", served_world, part, **choice)
        assert response.status_code != 200 or not leaks(part, response.text)


def test_a_blind_annotator_learns_nothing_of_the_proposal(served_world):
    counts = [call("list_essays", served_world, part).json()["items"][0] for part in ("annotator", "blind")]
    assert [each["segment_count"] for each in counts] == [2, None]
    record = call("get_essay", served_world, "blind").json()
    assert (record["segments"], record["proposals"], record["annotations"]) == (None, [], [])
    statuses = [api_client(served_world.api_tokens[part]).post("/segment", json=TEXT) for part in ("outsider", "blind")]
    assert [response.status_code for response in statuses] == [200, 403]
