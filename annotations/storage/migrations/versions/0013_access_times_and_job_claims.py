"""What a restore needs to keep ended access ended and to stop running jobs, and the value that /health writes."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("people", sa.Column("access_changed_at", sa.DateTime))
    op.add_column("jobs", sa.Column("claim", sa.Text))
    op.add_column("installation", sa.Column("checked_at", sa.DateTime))
