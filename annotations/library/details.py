"""Editing an essay's title and metadata. An import recognises an essay by its text, and changes neither."""

import json
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.sentences import ESSAYS_WITH_TEXTS, essay_row
from segformer.annotations.errors import require_unchanged
from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person, checked_name
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.search_index import purge_index, searched_text, value_text
from segformer.annotations.storage.tables import essays, search_texts, texts
from segformer.corpus.errors import InputError
from segformer.corpus.values.essay import Essay, normalised_text

MAX_TITLE_LENGTH = 500
MAX_VALUE_LENGTH = 10_000


@needs("leader")
def edit_details(
    database: Database,
    actor: Person,
    essay_id: int,
    *,
    title: str | None = None,
    metadata: Mapping[str, str] | None = None,
    seen: Essay | None = None,
) -> None:
    """Changes the title and the metadata fields that are given. An empty string removes the title or field.

    `seen` is the essay as the form showed it: if an edited value has changed since, nothing is saved.
    """
    with database.writing() as connection:
        row = essay_row(connection, essay_id, ESSAYS_WITH_TEXTS)
        if seen:
            if title is not None:
                require_unchanged(row.title, seen.title)
            for name in metadata or ():
                require_unchanged(value_text(row.metadata.get(name)), value_text(seen.metadata.get(name)))
        title = row.title if title is None else _checked(" ".join(title.split()), "A title", MAX_TITLE_LENGTH) or None
        fields = _edited(row.metadata, metadata or {})
        connection.execute(sa.update(essays).filter_by(id=essay_id).values(title=title))
        connection.execute(sa.update(texts).filter_by(essay_id=essay_id).values(metadata=fields))
        searched = searched_text(row.key, title, fields, row.text)
        connection.execute(sa.update(search_texts).filter_by(essay_id=essay_id).values(folded=searched))
        purge_index(connection)


def _edited(stored: Mapping[str, Any], changes: Mapping[str, str]) -> dict[str, Any]:
    fields = dict(stored)
    for given, text in changes.items():
        name = given if given in stored else checked_name(given, "field")
        if value := _checked(text.strip(), f"The field “{name}”", MAX_VALUE_LENGTH):
            fields[name] = _with_type_of(stored.get(name), value)
        else:
            fields.pop(name, None)
    return fields


def _with_type_of(before: object, text: str) -> object:
    """Parses `text` as JSON if the old value was a number, boolean or list and `text` is exactly a JSON value."""
    if before is not None and not isinstance(before, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(text, parse_constant=str)
            if value_text(value) == text:
                return value
    return text


def _checked(text: str, subject: str, limit: int) -> str:
    if len(text) > limit:
        raise InputError(f"{subject} can have at most {limit:,} characters, and this one has {len(text):,}.")
    if any(unicodedata.category(each) in ("Cc", "Cs") and not each.isspace() for each in text):
        raise InputError(f"{subject} cannot hold a control character.")
    return normalised_text(text)
