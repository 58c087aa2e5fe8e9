from contextlib import closing

import pytest

from segformer.annotations.backup.copying import replace_rows, rows_of
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from tests.annotations.examples import CHEAP_HASHER, PASSWORD
from tests.postgres import shared_server


@pytest.fixture(scope="package")
def reused_postgresql():
    """A database and the rows that it starts with. Putting those back is quicker than making another."""
    with closing(Database.open(shared_server().new_database())) as database:
        yield database, list(rows_of(database))


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    if request.param == "sqlite":
        with closing(Database.in_memory()) as database:
            yield database
    else:
        database, first_rows = request.getfixturevalue("reused_postgresql")
        with database.writing() as connection:
            replace_rows(connection, first_rows)
        yield database


@pytest.fixture
def me(database):
    return local_person(database)


@pytest.fixture
def project(database, me):
    return default_project(database, me).id


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr("segformer.annotations.identity.passwords._hasher", CHEAP_HASHER)


@pytest.fixture
def admin(database, me):
    return add_account(database, me, "admin", PASSWORD).person
