import pytest

from annotations.accounts import add_account
from annotations.database import Database
from annotations.people import local_person
from annotations.projects import default_project
from tests.annotations.examples import CHEAP_HASHER, PASSWORD


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    database = (
        Database.in_memory() if request.param == "sqlite" else Database.open(request.getfixturevalue("postgres_url"))
    )
    yield database
    database.close()


@pytest.fixture
def me(database):
    return local_person(database)


@pytest.fixture
def project(database, me):
    return default_project(database, me).id


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr("annotations.passwords._hasher", CHEAP_HASHER)


@pytest.fixture
def admin(database, me):
    return add_account(database, me, "admin", PASSWORD).person
