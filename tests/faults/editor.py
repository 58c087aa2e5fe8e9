"""A signed-in person who edits one essay through the web app's routes."""

from contextlib import closing, contextmanager
from unittest.mock import patch

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.identity.sessions import sign_in
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.webapp.visitor import session_cookie, shared_database
from tests.annotations.examples import CHEAP_HASHER, PASSWORD, essay, store
from tests.webapp.client import client_for

ESSAY = essay(sentences=200)


class Editor:
    def __init__(self, database):
        self.database, self.me = database, local_person(database)
        self.project = default_project(database, self.me).id
        self.essay_id = store(database, self.me, self.project, ESSAY)
        with patch("segformer.annotations.identity.passwords._hasher", CHEAP_HASHER):
            add_account(database, self.me, "leader", PASSWORD)
            self.client = client_for(cookies={session_cookie(): sign_in(database, "leader", PASSWORD, "here")})
        self.saved = 0

    def edit(self):
        """Puts a boundary before the next sentence. As in the browser, an edit is sent until it is saved."""
        edit = {"seq": self.saved + 1, "kind": "boundary", "offset": ESSAY.offsets[self.saved + 1], "value": True}
        response = self.client.post("/ui/editor/save", json={"essay": self.essay_id, "client": "tab", "edits": [edit]})
        self.saved += response.status_code == 200
        return response

    def check_the_next_start_has_every_saved_edit(self):
        with closing(Database.open()) as database:
            stored = open_essay(database, self.me, self.essay_id).segmentation.boundaries
        assert self.saved and stored == tuple(range(1, self.saved + 1))


@contextmanager
def editing():
    shared_database.cache_clear()
    try:
        with closing(shared_database()) as database:
            yield Editor(database)
    finally:
        shared_database.cache_clear()


def check_it_is_to_be_sent_again(response, cause):
    """The browser keeps an edit that gets this status, and tries again."""
    assert response.status_code == 503 and "set-cookie" not in response.headers
    assert cause in response.json()["error"]
