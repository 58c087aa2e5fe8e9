"""Stores the hash that decides an essay's subset, and whether its id came from a file's name."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("essays", sa.Column("split_hash", sa.Text))
    op.add_column("essays", sa.Column("key_is_file_name", sa.Boolean))
    connection = op.get_bind()
    read = sa.text("SELECT id, project_id, key, hash, unspaced_hash, metadata FROM essays JOIN texts ON essay_id = id")
    rows = connection.execute(read.columns(metadata=sa.JSON)).all()
    # Every essay keeps the subset of its exact text. Copies that differ in white space all take the lowest percentile
    # among them, which is the nearest to train: a model may have learned from one, so none may become a test essay.
    split_hashes: dict[tuple[int, str], str] = {}
    for row in sorted(rows, key=lambda row: (int(row.hash or "0", 16) % 100, row.id)):
        split_hashes.setdefault((row.project_id, row.unspaced_hash), row.hash)
    values = [
        {
            "id": row.id,
            "hash": split_hashes[row.project_id, row.unspaced_hash],
            # The origin of an id was not stored. Only tables and corpora bring metadata, and there a row without an
            # id got the file's name and a number. In doubt, the id counts as a file's name, and exports withhold it.
            "is_file_name": not row.metadata or bool(re.search(r"\s|-\d+$", row.key)),
        }
        for row in rows
    ]
    if values:
        write = sa.text("UPDATE essays SET split_hash = :hash, key_is_file_name = :is_file_name WHERE id = :id")
        connection.execute(write, values)
