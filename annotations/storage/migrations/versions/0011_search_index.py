"""A full-text index of every three characters in `search_texts`, which now holds the metadata too."""

import sqlalchemy as sa
from alembic import op

from segformer.annotations.storage.search_index import searched_text

revision = "0011"
down_revision = "0010"

_ADD = "INSERT INTO search_index (rowid, folded) VALUES (new.essay_id, new.folded);"
_REMOVE = "INSERT INTO search_index (search_index, rowid, folded) VALUES ('delete', old.essay_id, old.folded);"
_STATEMENTS = {
    "sqlite": (
        """CREATE VIRTUAL TABLE search_index USING fts5 (
            folded, content = search_texts, content_rowid = essay_id,
            tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0
        )""",
        "INSERT INTO search_index (search_index) VALUES ('rebuild')",
        f"CREATE TRIGGER search_text_added AFTER INSERT ON search_texts BEGIN {_ADD} END",
        f"CREATE TRIGGER search_text_changed AFTER UPDATE ON search_texts BEGIN {_REMOVE} {_ADD} END",
        f"CREATE TRIGGER search_text_removed AFTER DELETE ON search_texts BEGIN {_REMOVE} END",
    ),
    # PostgreSQL's parser finds no words in Chinese, and none at all outside ASCII under the C locale. A tsvector
    # holds 1 MB, so a text with more trigrams than fit is marked as one that every search has to read.
    "postgresql": (
        """CREATE FUNCTION search_trigrams(folded text) RETURNS tsvector LANGUAGE sql IMMUTABLE AS $$
            SELECT CASE WHEN count(*) > 50000 THEN 'unindexed'::tsvector ELSE array_to_tsvector(array_agg(gram)) END
            FROM (
                SELECT DISTINCT found[1] AS gram
                FROM generate_series(1, 3) AS shift, regexp_matches(substr(folded, shift), '...', 'g') AS found
                WHERE strpos(found[1], ' ') = 0
            ) AS grams
        $$""",
        "ALTER TABLE search_texts ADD trigrams tsvector GENERATED ALWAYS AS (search_trigrams(folded)) STORED",
        "CREATE INDEX search_index ON search_texts USING gin (trigrams)",
    ),
}


def upgrade() -> None:
    connection = op.get_bind()
    read = sa.text("SELECT key, title, metadata, text FROM essays JOIN texts ON essay_id = id WHERE id = :id")
    write = sa.text("UPDATE search_texts SET folded = :folded WHERE essay_id = :id")
    for essay_id in connection.scalars(sa.text("SELECT essay_id FROM texts")).all():
        essay = connection.execute(read.columns(metadata=sa.JSON), {"id": essay_id}).one()
        connection.execute(write, {"id": essay_id, "folded": searched_text(*essay)})
    for statement in _STATEMENTS[connection.dialect.name]:
        connection.exec_driver_sql(statement)
