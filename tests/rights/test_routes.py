"""Every role against every route. New ones are found by themselves."""

import pytest
from starlette.routing import Route

from segformer.corpus.errors import UserError
from segformer.webapp import demo
from segformer.webapp.server import own_routes
from segformer.webapp.serving.same_site import HEALTH
from segformer.webapp.serving.sign_in_gate import PUBLIC_FILES, SIGN_IN_PATHS
from segformer.webapp.visitor import session_cookie
from tests.rights.world import BLIND, PARTS, leaks
from tests.webapp.client import client_for

ROUTES = {route.path: route for route in own_routes() if route.name != "api"}  # which test_api.py has
OPEN_TO_ALL = {"/sign-in", "/sign-out", "/join", "/ui/assets", "/ui/plotly.min.js", "/health"}
# The right that the routes under a path need; the longest path that fits counts.
RIGHTS = {
    "/ui/editor/": "assignee",
    "/ui/editor/progress": "person",
    "/ui/editor/read-ahead": "member",
    "/ui/editor/send-back": "validator",
    "/ui/editor/make-gold": "validator",
    "/ui/editor/gold-history": "leader",
    "/ui/editor/levels": "leader",
    "/ui/editor/restore-gold": "leader",
    "/ui/backup": "admin",
    "/ui/export": "member",
    "/ui/segments": "member",
    "/ui/judging/": "member",
    "/ui/model": "leader",
}
MODEL_REACHED = "The model was reached."


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    def refuse(*_, **__):
        raise UserError(MODEL_REACHED)

    monkeypatch.setattr("segformer.model.methods.registry.segformer_for", refuse)


def call(path, world, part, cookies=None, **more):
    fields = {
        "essay": world.essay_id,
        "project": world.project_id,
        "round": world.round_id,
        "role": PARTS[part].works_as,
    }
    fields |= {"client": "tab", "edits": [], "split_revision": 0, "ticket": "", "version": 1}
    fields |= {"barriers": [], "ruled_out": [], "step": 0, "head": None, "first": 0, "end": 8}
    if "POST" in ROUTES[path].methods:
        fields |= {"annotator": "annotator", "note": "Look again.", "annotation": 1, "basis": "", "gold": 1}
        fields |= {"text": "Bees make honey.", "depth": 1}
    fields |= more
    client = client_for(cookies=cookies or {session_cookie(): world.sessions[part]})
    return client.post(path, json=fields) if "POST" in ROUTES[path].methods else client.get(path, params=fields)


def test_only_the_doors_and_the_apps_own_files_are_open_to_all():
    assert {
        path for path in ROUTES if path in (*SIGN_IN_PATHS, HEALTH) or f"{path}/".startswith(PUBLIC_FILES)
    } == OPEN_TO_ALL


@pytest.mark.parametrize("path", sorted(ROUTES.keys() - OPEN_TO_ALL))
def test_every_role_against(path, served_world):
    fitting = [prefix for prefix in RIGHTS if path.startswith(prefix)]
    assert fitting and isinstance(ROUTES[path], Route), "Declare this route's right in RIGHTS."
    for part, expected in PARTS.items():
        response = call(path, served_world, part)
        assert response.status_code != 422, f"Add this route's fields to call(): {response.text}"
        assert not leaks(part, response.text), part
        if not expected.holds:
            assert response.status_code == 401, part
        elif RIGHTS[max(fitting, key=len)] not in expected.holds:
            assert response.status_code in (403, 404), part
        elif part in BLIND:
            assert MODEL_REACHED not in response.text
        elif part in ("annotator", "leader"):
            assert response.status_code not in (401, 403), part


@pytest.mark.parametrize("choice", [{}, {"whose": "everybody"}, {"whose": "model"}, {"annotator": "ColleagueWords"}])
def test_no_choice_of_export_shows_an_annotator_what_it_shows_a_leader(served_world, choice):
    choice = choice | {"complete": True}
    whole = call("/ui/export", served_world, "leader", **choice)
    assert whole.status_code == 200 and leaks("blind", whole.text)
    for part in ("annotator", *BLIND):
        response = call("/ui/export", served_world, part, **choice)
        assert response.status_code != 200 or not leaks(part, response.text)


def test_only_blindness_keeps_an_annotator_from_the_model(served_world):
    assert MODEL_REACHED in call("/ui/editor/propose-first", served_world, "annotator").text
    assert call("/ui/editor/propose-first", served_world, "blind").status_code == 403
    assert leaks("blind", call("/ui/editor/open", served_world, "annotator").text) == ["proposal"]


@pytest.mark.parametrize(
    "path", sorted(path for path in ROUTES.keys() - {HEALTH} if not f"{path}/".startswith(PUBLIC_FILES))
)
def test_a_demo_shows_nothing_stored_even_to_the_admin(path, served_world, monkeypatch):
    cookies = {session_cookie(): served_world.sessions["admin"], "segformer_demo": "visitor"}
    with monkeypatch.context() as patch:
        patch.setattr("segformer.webapp.visitor.site.demo", demo.Demo())
        response = call(path, served_world, "admin", cookies)
    assert not leaks("outsider", response.text)
    if not path.startswith("/ui/editor/progress"):
        assert response.status_code == (404 if path.startswith(demo.ROUTES) else 403)


@pytest.mark.parametrize("route", ["steps", "pass", "describe", "next"])
def test_routes_that_only_read_take_no_write_transaction(route, served_world, monkeypatch):
    call("/ui/editor/open", served_world, "annotator")  # which also renews the session
    monkeypatch.setattr("segformer.annotations.storage.database.Database.writing", None)
    response = call(f"/ui/editor/{route}", served_world, "annotator")
    assert response.status_code == 200 if route == "next" else MODEL_REACHED in response.text
