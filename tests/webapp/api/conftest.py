import pytest

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import create_project
from segformer.webapp.visitor import shared_database
from tests.annotations.examples import CHEAP_HASHER
from tests.webapp.api.client import api_client


@pytest.fixture
def database(home, monkeypatch):
    monkeypatch.setattr("segformer.annotations.identity.passwords._hasher", CHEAP_HASHER)
    shared_database.cache_clear()
    yield shared_database()
    shared_database().close()
    shared_database.cache_clear()


@pytest.fixture
def me(database):
    return local_person(database)


@pytest.fixture
def api(database, me):
    """Of a server that one person uses alone, with the empty project 1."""
    create_project(database, me, "Rivers")
    return api_client()
