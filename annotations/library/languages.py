"""Correcting the language of stored essays. Nobody's work changes."""

from collections.abc import Iterable
from contextlib import suppress

import sqlalchemy as sa

from segformer.annotations.editor.sentences import ESSAYS_WITH_TEXTS, can_split, essay_of, essay_row
from segformer.annotations.editor.work import begun_work, store_split
from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import essays, proposals
from segformer.corpus.errors import InputError
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.language import checked_language
from segformer.corpus.values.proposal import IMPORTED


@needs("leader")
def correct_language(
    database: Database, actor: Person, project_id: int, essay_ids: Iterable[int], language: str
) -> int:
    """Sets the essays' language, one transaction each, and returns how many changed.

    An essay that nobody has started and that came without boundaries is also split into sentences again, and needs a
    new proposal.
    """
    language, changed = checked_language(language), 0
    for essay_id in essay_ids:
        with suppress(NotFoundError):  # It was deleted meanwhile.
            with database.reading() as connection:
                row = essay_row(connection, essay_id, ESSAYS_WITH_TEXTS)
            if row.project_id == project_id and row.language != language:
                starts = _starts_in(essay_of(row), language)  # too slow to do under the write lock
                with database.writing() as connection:
                    _store(connection, essay_id, language, set(row.starts), starts)
                changed += 1
    return changed


def _starts_in(essay: Essay, language: str) -> set[int]:
    """Where the sentences start in this language. Sentences that came from a file, not the splitter, are kept."""
    before, after = (_split(essay, each) for each in (essay.language, language))
    if before != set(essay.offsets):
        return set(essay.offsets)
    return {essay.offsets[0], *(offset for offset in after if can_split(essay, offset))}


def _split(essay: Essay, language: str) -> set[int]:
    with suppress(InputError):  # A file can state a language that has no splitter.
        return set(split_essay(essay.text, id=essay.id, language=language).offsets)
    return set()


def _store(connection: sa.Connection, essay_id: int, language: str, imported: set[int], starts: set[int]) -> None:
    update = sa.update(essays).filter_by(id=essay_id)
    connection.execute(update.values(language=language))
    came_with_boundaries = connection.scalar(sa.select(proposals.c.id).filter_by(essay_id=essay_id, method=IMPORTED))
    if came_with_boundaries or begun_work(connection, essay_id):
        return
    connection.execute(update.values(proposal_id=None))
    changes = {offset: offset in starts for offset in starts ^ imported}
    if changes != dict(essay_row(connection, essay_id).split_changes):
        store_split(connection, essay_id, changes, starts)
