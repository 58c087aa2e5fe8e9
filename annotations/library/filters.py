"""Filtering a project's essays. No filter reveals anything that the actor may not see."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Annotated, Literal, Self, get_args
from urllib.parse import parse_qsl, urlencode

import sqlalchemy as sa
from pydantic import Field, TypeAdapter, ValidationError

from segformer.annotations.editor.lifecycle import (
    HAS_GOLD,
    HAS_OUTDATED_GOLD,
    IS_BEGUN,
    IS_FINISHED_ANNOTATION,
    STAGE,
    Condition,
    is_stalled,
    opening_work,
    oversees,
)
from segformer.annotations.editor.marks import State
from segformer.annotations.errors import ForbiddenError
from segformer.annotations.identity.access import involved, leads, may_open, needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.search import words_of
from segformer.annotations.library.shown_labels import shown_labels
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import essays_containing, value_text
from segformer.annotations.storage.tables import Query, Row, annotations, assignments, essays, people, texts
from segformer.corpus.errors import InputError
from segformer.corpus.invalid import describe_validation_error

LeadersState = Literal["to_validate", "annotated", "unassigned", "stalled"]
ListedState = Literal[State, "gold", "outdated", LeadersState]
_Id = Annotated[int, Field(gt=0, lt=2**31)]
_ID_LISTS = ("ids", "without")

_FOR_ALL: dict[str, Condition] = {"gold": HAS_GOLD, "outdated": HAS_OUTDATED_GOLD}


def _for_leaders(actor: Person) -> dict[str, Condition]:
    return {
        **{stage: STAGE.in_([stage]) for stage in ("to_validate", "annotated")},
        "unassigned": ~sa.exists().where(assignments.c.essay_id == essays.c.id).correlate(essays),
        "stalled": is_stalled(actor),
    }


@dataclass(frozen=True, kw_only=True)
class EssayFilter:
    """An essay must meet every condition that is given."""

    search: str = ""
    state: ListedState | None = None
    language: str | None = None
    person: _Id | None = None
    """Essays that this person is assigned to or has started. Only leaders may use it."""
    label: str | None = None
    field: str | None = None
    """Essays that have a value in this metadata field. If `value` is given, it must be that one."""
    value: str | None = None
    ids: tuple[_Id, ...] | None = None
    without: tuple[_Id, ...] = ()
    """The ids of essays that are left out."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads the query string that `str(filter)` gives."""
        given: dict[str, object] = dict(parse_qsl(text, keep_blank_values=True))
        if unknown := given.keys() - vars(cls()).keys():
            raise InputError(f"This address filters essays by {min(unknown)!r}, but there is no such filter.")
        for name in given.keys() & _ID_LISTS:
            given[name] = str(given[name]).split()
        try:
            return TypeAdapter(cls).validate_python(given)
        except ValidationError as error:
            raise InputError(describe_validation_error(error.errors(), "filter")) from error

    def __str__(self) -> str:
        """The filter as a URL's query string."""
        given = {name: value for name, value in asdict(self).items() if value or (name == "ids" and value is not None)}
        return urlencode(given | {name: " ".join(map(str, given[name])) for name in _ID_LISTS if name in given})


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The values that somebody can filter their essays by, each with its number of essays."""

    languages: Mapping[str, int]
    labels: Mapping[str, int]
    metadata: Mapping[str, Mapping[str, int]]
    """By field, and then by value."""
    people: tuple[Person, ...]


@needs("member")
def selected_essays(database: Database, actor: Person, project_id: int, wanted: EssayFilter) -> list[int]:
    """The ids of the essays that match, in the order of import."""
    with database.reading() as connection:
        return [row.id for row in VisibleEssays(connection, actor, project_id).rows(wanted)]


@needs("member")
def filter_choices(database: Database, actor: Person, project_id: int) -> Choices:
    with database.reading() as connection:
        return VisibleEssays(connection, actor, project_id).choices()


@needs("leader")
def field_values(database: Database, actor: Person, project_id: int, name: str) -> dict[int, str]:
    """By essay id, its value in the metadata field of this name. Essays without a value are left out."""
    with database.reading() as connection:
        return VisibleEssays(connection, actor, project_id).values_of(name)


class VisibleEssays:
    """The essays of a project as one person sees them: all for a leader, and for others those that they may open."""

    def __init__(self, connection: sa.Connection, actor: Person, project_id: int) -> None:
        self._connection, self._actor = connection, actor
        self.is_leader = leads(connection, actor, project_id)
        self.condition: Condition = (essays.c.project_id == project_id) & (
            sa.true() if self.is_leader else may_open(actor)
        )

    def with_opening_work(self, query: Query) -> Query:
        """Joins, for each essay, the annotation that the actor would open."""
        opens = annotations.c.id == opening_work(self._actor, self.is_leader)
        return query.outerjoin_from(essays, annotations, opens)

    @property
    def state(self) -> sa.ColumnElement[str]:
        """The column with each essay's state. The query must have gone through `with_opening_work`."""
        others = sa.case((oversees(self._actor, self.is_leader) & IS_BEGUN, "in_progress"), else_="not_looked_at")
        return sa.func.coalesce(annotations.c.state, others)

    def rows(self, wanted: EssayFilter, query: Query | None = None) -> list[Row]:
        """The `id` and the columns of `query` for each essay that matches, in the order of import."""
        query = (sa.select(essays.c.id) if query is None else query).where(self.condition, *self._conditions(wanted))
        rows = list(self._connection.execute(query.order_by(essays.c.id)))
        for ids in self._id_sets(wanted):
            rows = [row for row in rows if row.id in ids]
        left_out = set(wanted.without)
        return [row for row in rows if row.id not in left_out]

    def choices(self) -> Choices:
        metadata: dict[str, Counter[str]] = {}
        for _, field, value in self.metadata():
            metadata.setdefault(field, Counter())[value] += 1
        return Choices(
            languages=Counter(self._connection.scalars(sa.select(essays.c.language).where(self.condition))),
            labels=Counter(label for labels in self._labels().values() for label in labels),
            metadata=metadata,
            people=self.people() if self.is_leader else (),
        )

    def values_of(self, name: str) -> dict[int, str]:
        return {essay_id: value for essay_id, field, value in self.metadata() if field == name}

    def _conditions(self, wanted: EssayFilter) -> Iterator[Condition]:
        if not self.is_leader and (wanted.person or wanted.state in get_args(LeadersState)):
            raise ForbiddenError("Only this project's leaders may filter by other people's work.")
        if words := words_of(wanted.search):
            yield essays.c.id.in_(essays_containing(self._connection, words))
        if wanted.state and wanted.state in (stages := _FOR_ALL | _for_leaders(self._actor)):
            yield stages[wanted.state]
        elif wanted.state:
            in_state = self.with_opening_work(sa.select(essays.c.id)).where(self.condition, self.state == wanted.state)
            yield essays.c.id.in_(in_state.correlate(None))
        if wanted.language:
            yield essays.c.language == wanted.language
        if wanted.person:
            person = Person(wanted.person, "")
            yield involved(person, "annotator") | involved(person, "validator")

    def _id_sets(self, wanted: EssayFilter) -> Iterator[set[int]]:
        if wanted.ids is not None:
            yield set(wanted.ids)
        if wanted.label:
            yield {essay_id for essay_id, labels in self._labels(wanted.label).items() if wanted.label in labels}
        if wanted.field:
            found = ((essay_id, value) for essay_id, field, value in self.metadata() if field == wanted.field)
            yield {essay_id for essay_id, value in found if wanted.value in (None, "", value)}

    def _labels(self, wanted: str | None = None) -> Mapping[int, set[str]]:
        return shown_labels(self._connection, self._actor, self.is_leader, self.condition, wanted)

    def metadata(self) -> Iterator[tuple[int, str, str]]:
        """The essay's id, the field and the value, for each value that is not empty."""
        query = sa.select(essays.c.id, texts.c.metadata).join(texts).where(self.condition).order_by(essays.c.id)
        for essay_id, metadata in self._connection.execute(query):
            yield from ((essay_id, name, text) for name, each in metadata.items() if (text := value_text(each).strip()))

    def people(self, *, finished: bool = False) -> tuple[Person, ...]:
        """Those who are assigned to an essay or have started one, or only those who have `finished` annotating one."""
        begun = sa.select(annotations.c.person_id).join(essays).where(self.condition, annotations.c.revision > 0)
        given = sa.select(assignments.c.person_id).join(essays).where(self.condition)
        on_them = begun.where(IS_FINISHED_ANNOTATION) if finished else sa.union(given, begun)
        query = sa.select(people.c.id, people.c.name).where(people.c.id.in_(on_them)).order_by(people.c.name)
        return tuple(Person(*row) for row in self._connection.execute(query))
