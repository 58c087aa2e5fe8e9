"""The times of a transcript."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("texts", sa.Column("timed_spans", sa.JSON(none_as_null=True)))
