import pytest

from annotations.database import Database
from annotations.people import local_person
from annotations.projects import default_project


@pytest.fixture
def database():
    database = Database.in_memory()
    yield database
    database.close()


@pytest.fixture
def me(database):
    return local_person(database)


@pytest.fixture
def project(database, me):
    return default_project(database, me).id
