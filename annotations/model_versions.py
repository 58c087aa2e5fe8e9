"""The versions of a project's model, and which of them is in use.

The weights are stored in the database too, so that every host and every backup has them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.lifecycle import HAS_ANNOTATION, HAS_OUTDATED_GOLD, IS_BEGUN, IS_SETTLED
from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.projects import lock_project
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import Row, essays, model_archives, model_versions, proposals
from segformer.corpus.errors import UserError
from segformer.corpus.values.proposal import IMPORTED


@dataclass(frozen=True)
class UnstartedEssay:
    """An essay that nobody has started, and how its proposal was made, if it has one."""

    id: int
    language: str
    method: str | None
    model_hash: str | None
    settings: Mapping[str, Any] | None


@dataclass(frozen=True, kw_only=True)
class Version:
    number: int
    hash: str
    languages: tuple[str, ...]
    """The languages that it is used for. Essays in other languages use the shipped model."""
    base_number: int | None
    """The uploaded version that it was fine-tuned from; None when that was a shipped model."""
    report: Mapping[str, Any] | None
    """How its fine-tuning went; None for a model that was uploaded."""
    created_at: datetime

    @property
    def name(self) -> str:
        return f"version-{self.number}"


@needs("leader")
def add_version(
    database: Database,
    actor: Person,
    project_id: int,
    *,
    archive: bytes,
    hash: str,
    languages: Sequence[str],
    base_number: int | None = None,
    report: Mapping[str, Any] | None = None,
) -> Version:
    """Stores a new version in one transaction. It is not used until it is activated."""
    values = {"hash": hash, "languages": list(languages), "base_number": base_number, "report": report}
    with database.writing() as connection:
        lock_project(connection, project_id)
        number = _next(connection, project_id, model_versions.c.number)
        row = connection.execute(
            sa.insert(model_versions).returning(model_versions),
            {**values, "project_id": project_id, "person_id": actor.id, "number": number},
        ).one()
        connection.execute(sa.insert(model_archives), {"version_id": row.id, "archive": archive})
    return _version(row)


@needs("leader")
def list_versions(database: Database, actor: Person, project_id: int) -> tuple[Version, ...]:
    """The project's versions, newest first."""
    with database.reading() as connection:
        return tuple(map(_version, connection.execute(_kept(project_id).order_by(model_versions.c.number.desc()))))


@needs("member")
def activated_versions(database: Database, actor: Person, project_id: int) -> tuple[Version, ...]:
    """The version in use, then the earlier ones that a rollback returns to.

    Empty while the shipped models are in use.
    """
    query = _kept(project_id).where(model_versions.c.turn.is_not(None)).order_by(model_versions.c.turn.desc())
    with database.reading() as connection:
        return tuple(map(_version, connection.execute(query)))


@needs("member")
def version_archive(database: Database, actor: Person, project_id: int, number: int) -> bytes:
    with database.reading() as connection:
        query = sa.select(model_archives.c.archive).filter_by(version_id=_row(connection, project_id, number).id)
        return connection.execute(query).scalar_one()


@needs("leader")
def activate_version(database: Database, actor: Person, project_id: int, number: int | None) -> None:
    """Puts this version in use. With None, the project goes back to the shipped models."""
    with database.writing() as connection:
        lock_project(connection, project_id)
        if number is None:
            connection.execute(sa.update(model_versions).filter_by(project_id=project_id).values(turn=None))
        else:
            chosen = sa.update(model_versions).filter_by(id=_row(connection, project_id, number).id)
            connection.execute(chosen.values(turn=_next(connection, project_id, model_versions.c.turn)))


@needs("leader")
def retire_version(database: Database, actor: Person, project_id: int, number: int) -> None:
    """Deactivates a version but keeps it. If it was in use, the version that was in use before it takes over."""
    with database.writing() as connection:
        connection.execute(sa.update(model_versions).filter_by(project_id=project_id, number=number).values(turn=None))


@needs("leader")
def delete_version(database: Database, actor: Person, project_id: int, number: int) -> None:
    """Deletes the version's weights. The proposals that it made are kept."""
    with database.writing() as connection:
        lock_project(connection, project_id)
        row = _row(connection, project_id, number)
        if row.turn == _next(connection, project_id, model_versions.c.turn) - 1:
            raise UserError(f"Version {number} is in use: roll back before you delete it.")
        connection.execute(sa.update(model_versions).filter_by(id=row.id).values(turn=None))
        connection.execute(sa.delete(model_archives).filter_by(version_id=row.id))


@needs("leader")
def unstarted_essays(database: Database, actor: Person, project_id: int) -> list[UnstartedEssay]:
    """The essays that nobody has started, except those with imported boundaries, which are somebody's work."""
    query = (
        sa.select(essays.c.id, essays.c.language, *proposals.c["method", "model_hash", "settings"])
        .outerjoin(proposals, proposals.c.id == essays.c.proposal_id)
        .where(essays.c.project_id == project_id, proposals.c.method.is_distinct_from(IMPORTED), ~IS_BEGUN)
        .order_by(essays.c.id)
    )
    with database.reading() as connection:
        return [UnstartedEssay(*row) for row in connection.execute(query)]


@needs("leader")
def finished_essays(database: Database, actor: Person, project_id: int) -> list[tuple[int, str, bool]]:
    """The id and the text's hash of each essay that somebody has finished, and whether it has current gold."""
    query = sa.select(essays.c.id, essays.c.split_hash.label("hash"), IS_SETTLED.label("gold"))
    query = query.where(essays.c.project_id == project_id, IS_SETTLED | HAS_ANNOTATION)
    with database.reading() as connection:
        return [(row.id, row.hash, row.gold) for row in connection.execute(query.order_by(essays.c.id))]


@needs("leader")
def count_outdated_gold(database: Database, actor: Person, project_id: int) -> int:
    query = sa.select(sa.func.count()).select_from(essays).where(essays.c.project_id == project_id, HAS_OUTDATED_GOLD)
    with database.reading() as connection:
        return connection.execute(query).scalar_one()


def _kept(project_id: int) -> sa.Select[Any]:
    return sa.select(model_versions).join(model_archives).where(model_versions.c.project_id == project_id)


def _row(connection: sa.Connection, project_id: int, number: int) -> Row:
    row = connection.execute(_kept(project_id).where(model_versions.c.number == number)).first()
    if row is None:
        raise NotFoundError(f"This project has no version {number} of its model: it may have been deleted.")
    return row


def _next(connection: sa.Connection, project_id: int, column: sa.Column[int]) -> int:
    return 1 + (connection.scalar(sa.select(sa.func.max(column)).where(model_versions.c.project_id == project_id)) or 0)


def _version(row: Row) -> Version:
    return Version(
        number=row.number,
        hash=row.hash,
        languages=tuple(row.languages),
        base_number=row.base_number,
        report=row.report,
        created_at=row.created_at,
    )
