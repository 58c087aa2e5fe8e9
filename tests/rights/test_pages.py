"""Every role against every page. New ones are found by themselves."""

import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest

from segformer.webapp.navigation import SCREENS
from segformer.webapp.visitor import session_cookie
from tests.rights.world import BLIND, PARTS, leaks

# The outsider leads a project of their own, and so gets a leader's pages: for that project.
PAGE_RIGHTS = {**{name: part.holds for name, part in PARTS.items()}, "outsider": PARTS["leader"].holds}
OPEN_TO_NON_LEADERS = {
    "queue",
    "about",
    "account",
    "essay",
    "library",
    "segments",
    "findings",
    "export",
    "judging",
    "compare",
}


def run_page(path):
    import streamlit as st

    from segformer.webapp.navigation import SCREENS

    st.navigation([screen.page() for screen in SCREENS.values()], position="hidden")
    SCREENS[path].run()


@pytest.fixture
def open_page(served_world, monkeypatch):
    monkeypatch.setattr("segformer.webapp.editor.warm_up.WarmUp.start", lambda self: None)
    monkeypatch.setattr("segformer.webapp.screen.go_to", lambda path: SCREENS[path].run() or st.stop())

    # Streamlit looks through every installed package for components, in each test app anew.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)

    def open_as(part, path, **query):
        monkeypatch.setattr(ContextProxy, "cookies", {session_cookie(): served_world.sessions[part]})
        page = AppTest.from_function(run_page, args=(path,), default_timeout=120)
        project = {} if part == "outsider" else {"project": str(served_world.project_id)}
        page.query_params.update(project | {"id": str(served_world.essay_id)} | query)
        return page.run()

    return open_as


def all_shown(page):
    return "".join(str(getattr(node, "proto", "")) for node in page._tree)


def test_what_is_not_listed_here_is_for_leaders_or_admins():
    assert {path for path, screen in SCREENS.items() if screen.right not in ("leader", "admin")} == OPEN_TO_NON_LEADERS


@pytest.mark.parametrize("path", SCREENS)
def test_every_role_against(path, open_page):
    for part, rights in PAGE_RIGHTS.items():
        page = open_page(part, path)
        assert not page.exception, part
        assert not leaks(part, all_shown(page)), part
        # Whoever may not add essays is led from the first screen to their queue.
        is_shown = SCREENS[path].right in rights or (path == "" and bool(rights))
        if path == "essay":
            is_shown = "assignee" in PARTS[part].holds
        assert bool(page.error) != is_shown, (part, [error.value for error in page.error])


@pytest.mark.parametrize("part", BLIND)
def test_compare_is_closed_to_whoever_is_blind_on_the_essay(part, open_page, served_world):
    page = open_page(part, "compare", essay=str(served_world.essay_id))
    assert "without the model" in page.error[0].value


@pytest.mark.parametrize("view", ["labels", "agreement", "methods"])
def test_no_finding_shows_what_the_library_hides(view, open_page):
    for part in ("leader", "annotator", "blind, finished", "blind leader"):
        page = open_page(part, "findings", view=view)
        assert not page.exception and not page.error and not leaks(part, all_shown(page)), part


def test_the_blind_essays_are_counted_before_a_round_starts(open_page):
    page = open_page("leader", "evaluation", by="judgement")
    assert page.info[0].value == "1 essay can be judged. 1 blind essay cannot, until there is gold."


def test_an_address_never_shows_another_project_than_it_names(open_page, served_world):
    page = open_page("outsider", "dashboard", project=str(served_world.project_id))
    assert "names a project" in page.error[0].value and "No essays yet" not in all_shown(page)


def test_the_planted_secrets_can_be_found(open_page):
    assert leaks("outsider", all_shown(open_page("annotator", "queue"))) == ["project", "essay"]
    assert "other work" in leaks("annotator", all_shown(open_page("leader", "project")))
