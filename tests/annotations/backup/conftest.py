from contextlib import ExitStack, closing
from itertools import count

import pytest

from segformer.annotations.identity.people import local_person
from segformer.annotations.storage.database import Database


@pytest.fixture
def new_studio(request, tmp_path):
    """Gives a new database on a back end, and the person who holds it."""
    numbers = count()

    def new(back_end="sqlite"):
        url = f"sqlite:///{tmp_path}/{next(numbers)}.db"
        if back_end == "postgresql":
            server = request.getfixturevalue("postgres")
            url = server.new_database()
            opened.callback(server.drop, url)
        database = opened.enter_context(closing(Database.open(url)))
        return database, local_person(database)

    with ExitStack() as opened:
        yield new


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backups" / "what? 100%.zip"
