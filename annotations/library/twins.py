"""Recognising an essay that a project already has."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple, Self

import sqlalchemy as sa

from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import essays, texts
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record

_LATER = {
    column: sa.select(essays.c.id, essays.c.key)
    .where(essays.c.project_id == sa.bindparam("project_id"), essays.c[column] == sa.bindparam("wanted"))
    .where(essays.c.id > sa.bindparam("after"))
    .order_by(essays.c.id)
    for column in ("hash", "unspaced_hash")
}
_STORED = sa.select(essays.c.id).where(essays.c.id == sa.bindparam("essay_id"))


class Likeness(NamedTuple):
    """What a record is recognised by."""

    key: str
    hash: str
    unspaced_hash: str
    fits_any_spacing: bool
    """Formats that list sentences lose the white space between them, so a record that brings boundaries also fits a
    text that differs in that alone. A bare text does not: its paragraphs may have been changed on purpose."""

    @classmethod
    def of(cls, record: Record) -> Self:
        essay = record.essay
        fits = record.has_boundaries and all(sentence.strip() for sentence in essay.sentences)
        return cls(essay.id, essay.hash, essay.unspaced_hash, fits)


@dataclass
class _Group:
    """The essays with one text, oldest first."""

    ids: list[int] = field(default_factory=list)
    by_key: dict[str, int] = field(default_factory=dict)
    last_read: int = 0

    def add(self, essay_id: int, key: str) -> None:
        self.ids.append(essay_id)
        self.by_key.setdefault(key, essay_id)


class Twins:
    """The same text is the same essay, even if another tool lost its id. One file may hold it under many ids, though.

    Each stored essay is read once, however many rows have its text.
    """

    def __init__(self, project_id: int) -> None:
        self._project_id = project_id
        self._groups: dict[tuple[str, str], _Group] = defaultdict(_Group)
        self._foreseen_ids = count(-1, -1)
        self.begin_file()

    def begin_file(self) -> None:
        self._claimed: set[int] = set()
        self._passed: dict[tuple[str, str], int] = defaultdict(int)

    def claim(self, essay_id: int) -> None:
        """From now on, only a record with its id is taken for this essay."""
        self._claimed.add(essay_id)

    def find(self, connection: sa.Connection, likeness: Likeness) -> int | None:
        found = self._best(connection, likeness.key, "hash", likeness.hash)
        if found is None and likeness.fits_any_spacing:
            return self._best(connection, likeness.key, "unspaced_hash", likeness.unspaced_hash)
        return found

    def foresee(self, likeness: Likeness) -> int:
        """Goes on as if the essay had been stored, under the id that is returned."""
        essay_id = next(self._foreseen_ids)
        self._groups["hash", likeness.hash].add(essay_id, likeness.key)
        self._groups["unspaced_hash", likeness.unspaced_hash].add(essay_id, likeness.key)
        return essay_id

    def _best(self, connection: sa.Connection, key: str, column: str, wanted: str) -> int | None:
        text = column, wanted
        group = self._groups[text]
        values = {"project_id": self._project_id, "wanted": wanted, "after": group.last_read}
        for row in connection.execute(_LATER[column], values):
            group.add(row.id, row.key)
            group.last_read = row.id
        while self._passed[text] < len(group.ids) and group.ids[self._passed[text]] in self._claimed:
            self._passed[text] += 1
        found = group.by_key.get(key) or next(iter(group.ids[self._passed[text] : self._passed[text] + 1]), None)
        if found is None or found < 0 or connection.scalar(_STORED, {"essay_id": found}):
            return found
        del self._groups[text], self._passed[text]  # It was deleted since it was read.
        return self._best(connection, key, column, wanted)


@needs("leader")
def count_known(database: Database, actor: Person, project_id: int, files: Iterable[Iterable[Likeness]]) -> list[int]:
    """For each file, how many of its essays an import would find there already, also from the files before it."""
    twins, counts = Twins(project_id), []
    with database.reading() as connection:
        for file in files:
            twins.begin_file()
            counts.append(0)
            for likeness in file:
                found = twins.find(connection, likeness)
                counts[-1] += found is not None
                twins.claim(found or twins.foresee(likeness))
    return counts


def on_stored_text(connection: sa.Connection, essay_id: int, essay: Essay) -> Essay:
    """The same sentences in the text of the stored twin, which has the same visible characters."""
    text = connection.execute(sa.select(texts.c.text).filter_by(essay_id=essay_id)).scalar_one()
    if text == essay.text:
        return essay
    old, new = ([at for at, character in enumerate(each) if not character.isspace()] for each in (essay.text, text))
    spans = tuple((new[bisect_left(old, start)], new[bisect_left(old, end) - 1] + 1) for start, end in essay.spans)
    return replace(essay, text=text, spans=spans)
