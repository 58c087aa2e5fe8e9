"""Finding the stored essay with the same text as an imported one, ignoring white space and masked lines."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count, starmap
from typing import NamedTuple, Self

import sqlalchemy as sa

from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.pseudonyms import secret_of
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import essays_containing, folded
from segformer.annotations.storage.tables import Row, essays, texts
from segformer.corpus.errors import InputError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.masking import MaskedText
from segformer.corpus.writing.essay_ids import essay_pseudonym, strip_duplicate_suffix

_LATER = {
    column: sa.select(essays.c.id, essays.c.key, essays.c.hash)
    .where(essays.c.project_id == sa.bindparam("project_id"), essays.c[column] == sa.bindparam("wanted"))
    .where(essays.c.id > sa.bindparam("after"))
    .order_by(essays.c.id)
    for column in ("hash", "unspaced_hash")
}
_STORED = sa.select(essays.c.id).where(essays.c.id == sa.bindparam("essay_id"))
_TEXT = sa.select(texts.c.text).filter_by(essay_id=sa.bindparam("essay_id"))
_SPLIT_HASH = (
    sa.select(essays.c.split_hash)
    .filter_by(project_id=sa.bindparam("project_id"), unspaced_hash=sa.bindparam("wanted"))
    .limit(1)
)
_SEARCHED_WORDS = 8


class MatchKeys(NamedTuple):
    """The values by which a record is matched with a stored essay."""

    key: str
    text_hash: str
    unspaced_hash: str
    masked: MaskedText | None

    @classmethod
    def of(cls, essay: Essay) -> Self:
        return cls(essay.id, essay.text_hash, essay.unspaced_hash, MaskedText.of(essay))


@dataclass
class _Group:
    """The essays that have the same text, oldest first."""

    ids: list[int] = field(default_factory=list)
    by_key: dict[str, int] = field(default_factory=dict)
    last_read: int = 0

    def add(self, essay_id: int, *keys: str) -> None:
        self.ids.append(essay_id)
        for key in keys:
            self.by_key.setdefault(key, essay_id)


class DuplicateFinder:
    """Matches records with stored essays by their text, since another tool may have lost the id.

    One file may have the same text under many ids, so each stored essay is matched only once, except by its own id.
    Stored essays are cached, so each is read once however many rows have its text.
    """

    def __init__(self, project_id: int) -> None:
        self._project_id = project_id
        self._groups: dict[tuple[str, str], _Group] = defaultdict(_Group)
        self._secret: str | None = None
        self._placeholder_ids = count(-1, -1)
        self.begin_file()

    def begin_file(self) -> None:
        self._claimed: set[int] = set()
        self._passed: dict[tuple[str, str], int] = defaultdict(int)

    def claim(self, essay_id: int) -> None:
        """Marks the essay as matched. For the rest of the file, only a record with its id can match it."""
        self._claimed.add(essay_id)

    def find(self, connection: sa.Connection, match_keys: MatchKeys) -> int | None:
        """The id of the matching essay. If several differ only in white space, the one with the exact text wins."""
        return (
            self._best(connection, match_keys.key, "hash", match_keys.text_hash)
            or self._best(connection, match_keys.key, "unspaced_hash", match_keys.unspaced_hash)
            or (self._match_masked(connection, match_keys.key, match_keys.masked) if match_keys.masked else None)
        )

    def pretend_stored(self, match_keys: MatchKeys) -> int:
        """For a dry run: remembers the essay as if it had been stored, and returns a placeholder id."""
        essay_id = next(self._placeholder_ids)
        self._groups["hash", match_keys.text_hash].add(essay_id, match_keys.key)
        self._groups["unspaced_hash", match_keys.unspaced_hash].add(essay_id, match_keys.key)
        return essay_id

    def _best(self, connection: sa.Connection, key: str, column: str, wanted: str) -> int | None:
        text = column, wanted
        group = self._groups[text]
        values = {"project_id": self._project_id, "wanted": wanted, "after": group.last_read}
        for row in connection.execute(_LATER[column], values).all():
            group.add(row.id, *self._keys(connection, row))
            group.last_read = row.id
        while self._passed[text] < len(group.ids) and group.ids[self._passed[text]] in self._claimed:
            self._passed[text] += 1
        named = group.by_key.get(key) or group.by_key.get(strip_duplicate_suffix(key))
        found = named or next(iter(group.ids[self._passed[text] : self._passed[text] + 1]), None)
        if found is None or found < 0 or connection.scalar(_STORED, {"essay_id": found}):
            return found
        del self._groups[text], self._passed[text]  # It was deleted since it was read.
        return self._best(connection, key, column, wanted)

    def _match_masked(self, connection: sa.Connection, key: str, masked: MaskedText) -> int | None:
        """Matches a text with masked lines: searches the index for its longest words, then compares each hit."""
        words = sorted(set(re.findall(r"\w{1,20}", folded(masked.text))), key=lambda word: (-len(word), word))
        query = sa.select(*essays.c["id", "key", "hash"]).filter_by(project_id=self._project_id).order_by(essays.c.id)
        rows = connection.execute(
            query.where(essays.c.id.in_(essays_containing(connection, words[:_SEARCHED_WORDS])))
        ).all()
        named = [row.id for row in rows if {key, strip_duplicate_suffix(key)}.intersection(self._keys(connection, row))]
        for essay_id in (*named, *(row.id for row in rows if row.id not in self._claimed)):
            if masked.filled_from(connection.execute(_TEXT, {"essay_id": essay_id}).scalar_one()):
                return int(essay_id)
        return None

    def _keys(self, connection: sa.Connection, essay: Row) -> tuple[str, str]:
        """The ids that the essay can have in an export: its own and its pseudonym."""
        self._secret = self._secret or secret_of(connection, self._project_id)
        return essay.key, essay_pseudonym(self._secret, essay.key, essay.hash)


def split_hash_of_duplicates(connection: sa.Connection, project_id: int, essay: Essay) -> str | None:
    """The split hash of a stored essay with the same text, so that duplicates always fall in the same subset."""
    return connection.scalar(_SPLIT_HASH, {"project_id": project_id, "wanted": essay.unspaced_hash})


@needs("leader")
def count_known(database: Database, actor: Person, project_id: int, files: Iterable[Iterable[MatchKeys]]) -> list[int]:
    """For each file, how many of its essays are in the project already, or in one of the files before it."""
    finder, counts = DuplicateFinder(project_id), []
    with database.reading() as connection:
        for file in files:
            finder.begin_file()
            counts.append(0)
            for match_keys in file:
                found = finder.find(connection, match_keys)
                counts[-1] += found is not None
                finder.claim(found or finder.pretend_stored(match_keys))
    return counts


def on_stored_text(connection: sa.Connection, essay_id: int, essay: Essay) -> Essay:
    """Moves the essay's sentences onto the stored text, which may differ in white space and masked lines."""
    text = connection.execute(_TEXT, {"essay_id": essay_id}).scalar_one()
    given = masked.filled_from(text) or essay.text if (masked := MaskedText.of(essay)) else essay.text
    if text == given:
        return replace(essay, text=text)
    if not all(given[start:end].strip() for start, end in essay.spans):
        raise InputError("One of its sentences is only white space, which the stored essay with its text lacks.")
    old, new = ([at for at, character in enumerate(each) if not character.isspace()] for each in (given, text))

    def moved(start: int, end: int) -> tuple[int, int]:
        return new[bisect_left(old, start)], new[bisect_left(old, end) - 1] + 1

    spoken = (each for each in essay.timed_spans if given[each[0] : each[1]].strip())
    timed = tuple((*moved(start, end), began, ended) for start, end, began, ended in spoken)
    return replace(essay, text=text, spans=tuple(starmap(moved, essay.spans)), timed_spans=timed)
