"""When somebody was shown a method's boundaries, since what they see after their work cannot have swayed it."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("sightings", sa.Column("seen_at", sa.DateTime))
