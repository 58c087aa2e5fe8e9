"""The tables of rounds of judging. Boundaries are sentence numbers, under the split that the round froze."""

import sqlalchemy as sa

from annotations.tables import Json, Moment, key, metadata, now, part_of, required

rounds = sa.Table(
    "judging_rounds",
    metadata,
    key(),
    part_of("project_id", "projects"),
    required("name", sa.Text),
    required("methods", Json),  # [name, what exactly it was]
    required("created_at", Moment, now),
)

# Each keeps the split that the methods saw, so that mending a sentence later cannot move what the judges rated.
round_essays = sa.Table(
    "judging_essays",
    metadata,
    key(),
    part_of("round_id", "judging_rounds"),
    part_of("essay_id", "essays"),
    required("spans", Json),
    sa.Column("paragraph_starts", Json),
    required("headings", Json),
    required("boundaries", Json),  # by the method's name
    sa.UniqueConstraint("round_id", "essay_id"),
)

judgements = sa.Table(
    "judgements",
    metadata,
    key(),
    part_of("round_essay_id", "judging_essays"),
    sa.Column("person_id", sa.Integer, sa.ForeignKey("people.id"), nullable=False),
    required("verdicts", Json),  # [boundary, verdict]
    required("finished", sa.Boolean),
    sa.UniqueConstraint("round_essay_id", "person_id"),
)
