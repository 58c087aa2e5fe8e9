import shutil
from itertools import count

import pytest

from segformer.annotations.storage.database import Database
from segformer.webapp import visitor
from tests.annotations.examples import CHEAP_HASHER
from tests.rights.world import build_world


@pytest.fixture(scope="package")
def world(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("segformer.annotations.identity.passwords._hasher", CHEAP_HASHER)
        yield build_world(tmp_path_factory.mktemp("world") / "world.db")


@pytest.fixture
def fresh_database(world, tmp_path):
    """Gives a copy of the world's database, so that what one role changes does not reach the next."""
    numbers, opened = count(), []

    def copy():
        opened.append(Database.open(f"sqlite:///{shutil.copy(world.path, tmp_path / f'{next(numbers)}.db')}"))
        return opened[-1]

    yield copy
    for database in opened:
        database.close()


@pytest.fixture
def served_world(world, tmp_path, monkeypatch):
    """Makes a copy of the world the database of the web app."""
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{shutil.copy(world.path, tmp_path / 'served.db')}")
    visitor.shared_database.cache_clear()
    yield world
    visitor.shared_database().close()
    visitor.shared_database.cache_clear()
