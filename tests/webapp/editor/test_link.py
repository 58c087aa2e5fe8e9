import json

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest

from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.essays import get_essay
from segformer.corpus.errors import UserError
from segformer.webapp.editor.link import linked_essay
from segformer.webapp.screens.start import LINK
from segformer.webapp.visitor import shared_database
from tests.rights.test_pages import run_page

CARRIED = {"title": "Bees", "language": "en", "sentences": ["Bees hum.", "Lava flows."]}


def link(**changes):
    return json.dumps(CARRIED | {"paragraph_starts": [0, 1], "headings": []} | changes)


@pytest.mark.parametrize("content", ["null", 7, link(sentences=[]), link(headings=[9]), link(title="\0")])
def test_a_damaged_link_is_refused(content):
    with pytest.raises(UserError):
        linked_essay(content)


def test_a_link_adds_nothing_to_a_stored_project_unasked(home, monkeypatch, request):
    monkeypatch.setattr("segformer.webapp.editor.warm_up.WarmUp.start", lambda self: None)
    monkeypatch.setattr("segformer.webapp.screens.start.go_to", lambda *_, **__: None)
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)
    monkeypatch.setattr(ContextProxy, "cookies", {})
    shared_database.cache_clear()
    database = shared_database()
    request.addfinalizer(shared_database.cache_clear)
    request.addfinalizer(database.close)

    page = AppTest.from_function(run_page, args=("",), default_timeout=120)
    page.session_state[LINK] = link()
    (offer,) = (each for each in page.run().button if each.label.startswith("Add it"))
    with pytest.raises(NotFoundError):
        get_essay(database, local_person(database), 1)
    offer.click().run()
    stored = get_essay(database, local_person(database), 1)
    assert (stored.title, stored.text) == ("Bees", "Bees hum.\n\nLava flows.")
