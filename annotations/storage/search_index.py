"""The full-text index over `search_texts`: FTS5 on SQLite, and a tsvector on PostgreSQL.

Its terms are trigrams, so it finds a part of a German compound, and Chinese, which has no spaces. The database updates
the index by itself, so `tables.py` does not list it and backups do not copy its rows.
"""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from segformer.annotations.storage.tables import search_texts

INDEX = "search_index"
"""The prefix of the index's tables in SQLite."""
_APOSTROPHES = re.compile("[\u2018\u2019\u201b\u02b9\u02bb\u02bc\u2032\uff07`\u00b4]")
_MAX_TRIGRAMS = 30
_FTS = sa.table(INDEX, sa.column("rowid"), sa.column(INDEX))
# Let PostgreSQL split the query into trigrams as it split the texts: with SQL_ASCII it counts bytes, not characters.
_HAS_TRIGRAMS = sa.text(
    """trigrams @@ (
        SELECT CAST(string_agg(CAST(array_to_tsvector(ARRAY[gram]) AS text), ' & ') || ' | unindexed' AS tsquery)
        FROM unnest(tsvector_to_array(search_trigrams(:trigrams))) AS gram
    )"""
)


def folded(text: str) -> str:
    """The form in which texts and queries are compared: without case, and with one kind of apostrophe."""
    return _APOSTROPHES.sub("'", unicodedata.normalize("NFC", text.casefold())).replace("\0", " ")


def value_text(value: object) -> str:
    """A value of an essay's metadata, as it is shown, searched and filtered by."""
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def searched_text(key: str, title: str | None, metadata: Mapping[str, Any], text: str) -> str:
    # JSON can hold half a surrogate pair, which a text column cannot.
    values = " ".join(map(value_text, metadata.values())).encode(errors="replace").decode()
    return " ".join(folded(f"{key} {title or ''} {values} {text}").split())


def essays_containing(connection: sa.Connection, words: Sequence[str]) -> sa.Select[int]:
    """A query for the ids of the essays that contain all these folded words. The index only narrows the candidates."""
    found = sa.select(search_texts.c.essay_id).where(
        *(search_texts.c.folded.contains(word, autoescape=True) for word in words)
    )
    trigrams = list(dict.fromkeys(word[at : at + 3] for word in words for at in range(len(word) - 2)))[:_MAX_TRIGRAMS]
    if not trigrams:
        return found
    if connection.dialect.name == "sqlite":
        query = " AND ".join('"' + each.replace('"', '""') + '"' for each in trigrams)
        return found.where(search_texts.c.essay_id.in_(sa.select(_FTS.c.rowid).where(_FTS.c[INDEX].match(query))))
    return found.where(_HAS_TRIGRAMS.bindparams(trigrams=" ".join(trigrams)))


def purge_index(connection: sa.Connection) -> None:
    """Call this after deleting or changing a text. Until FTS5 is optimised it keeps the old terms, also in backups."""
    if connection.dialect.name == "sqlite":
        connection.execute(sa.insert(_FTS).values({INDEX: "optimize"}))
