"""The tables. A backup copies exactly those listed here. Positions are character offsets unless noted otherwise."""

import secrets
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData()
Json = sa.JSON(none_as_null=True)
Query = sa.Select[*tuple[Any, ...]]
Row = sa.Row[*tuple[Any, ...]]


class UtcDateTime(sa.TypeDecorator[datetime]):
    """A datetime in UTC. SQLite would return a plain DateTime without its time zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def new_identity() -> str:
    return secrets.token_hex(8)


def key() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def required(name: str, type_: Any, default: Any = None) -> sa.Column[Any]:
    return sa.Column(name, type_, nullable=False, default=default)


def part_of(name: str, table: str, *, primary_key: bool = False) -> sa.Column[int]:
    """A foreign key with ON DELETE CASCADE."""
    return sa.Column(
        name, sa.Integer, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, primary_key=primary_key
    )


people = sa.Table(
    "people",
    metadata,
    key(),
    required("name", sa.Text),
    sa.Column("password_hash", sa.Text),  # null without an account
    required("is_admin", sa.Boolean, False),
    required("is_disabled", sa.Boolean, False),
    sa.Column("access_changed_at", UtcDateTime),  # the last change of their account, roles, links or API tokens
    sa.UniqueConstraint("name"),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("hash", sa.Text, primary_key=True),
    part_of("person_id", "people"),
    required("purpose", sa.Text),
    required("expires_at", UtcDateTime),
    # Only API tokens have these three.
    sa.Column("name", sa.Text),
    sa.Column("created_at", UtcDateTime),
    sa.Column("used_at", UtcDateTime),
    sa.Index("tokens_by_name", "person_id", "name", unique=True),
)

sign_in_attempts = sa.Table(
    "sign_in_attempts",
    metadata,
    key(),
    required("name_hash", sa.Text),
    required("address", sa.Text),
    required("made_at", UtcDateTime, now),
)

installation = sa.Table(
    "installation",
    metadata,
    sa.Column("identity", sa.Text, primary_key=True),
    sa.Column("local_person_id", sa.Integer, sa.ForeignKey("people.id"), nullable=False),
    sa.Column("checked_at", UtcDateTime),  # /health writes this to find out whether writing works
)

projects = sa.Table(
    "projects",
    metadata,
    key(),
    required("name", sa.Text),
    required("guidelines", sa.Text, ""),
    required("labels", Json, []),
    required("annotators_per_essay", sa.Integer, 2),
    required("blind_share", sa.Double, 0.0),
    required("queue_order", sa.Text, "in_order"),
    required("created_at", UtcDateTime, now),
    sa.Column("pseudonym_key", sa.Text, default=lambda: secrets.token_hex()),
    sa.Column("levels", sa.Integer, nullable=False, default=1, server_default="1"),
    sa.Column("closed_labels", sa.Boolean, nullable=False, default=False, server_default=sa.false()),
    sa.Column("label_descriptions", Json),
    sa.Column("proposal_defaults", Json),
    sa.Column("publication", Json),
    sa.Column("renamed_labels", Json),
    sa.UniqueConstraint("name"),
)

memberships = sa.Table(
    "memberships",
    metadata,
    part_of("project_id", "projects", primary_key=True),
    part_of("person_id", "people", primary_key=True),
    sa.Column("role", sa.Text, primary_key=True),
)

essays = sa.Table(
    "essays",
    metadata,
    key(),
    part_of("project_id", "projects"),
    required("key", sa.Text),  # the `id` of the essay's record
    sa.Column("title", sa.Text),
    required("language", sa.Text),
    required("hash", sa.Text),
    required("snippet", sa.Text),
    required("sentence_count", sa.Integer),
    required("split_changes", Json, []),  # [offset, whether a sentence starts there], overriding `texts.starts`
    required("split_revision", sa.Integer, 0),
    sa.Column("proposal_id", sa.Integer),  # the proposal that a new annotation starts from
    required("created_at", UtcDateTime, now),
    sa.Column("unspaced_hash", sa.Text),  # the hash of the text without its white space
    sa.Column("line_changes", Json),  # [offset, kind of edit, value], overriding the headings and exclusions
    sa.Column("split_hash", sa.Text),  # decides train, dev or test; `hash` is of the exact text
    sa.Column("key_is_file_name", sa.Boolean),
    sa.Index("essays_by_hash", "project_id", "hash"),
    sa.Index("essays_by_unspaced_hash", "project_id", "unspaced_hash"),
)

essay_name = sa.func.coalesce(sa.func.nullif(essays.c.title, ""), essays.c.key).label("name")

# The primary key omits the role, so nobody can be assigned to both annotate and validate one essay.
assignments = sa.Table(
    "assignments",
    metadata,
    part_of("essay_id", "essays", primary_key=True),
    part_of("person_id", "people", primary_key=True),
    required("role", sa.Text),
    required("blind", sa.Boolean, False),
    sa.Column("returned_note", sa.Text),
)

# The essay as it was imported; only its metadata and times change. Kept apart so that a list reads small rows only.
texts = sa.Table(
    "texts",
    metadata,
    part_of("essay_id", "essays", primary_key=True),
    required("starts", Json),
    required("ends", Json),
    sa.Column("paragraph_starts", Json),  # sentence numbers, like `headings`
    required("headings", Json),
    required("metadata", Json),
    required("text", sa.Text),
    sa.Column("heading_levels", Json),
    sa.Column("excluded", Json),
    sa.Column("timed_spans", Json),  # [start, end, and the seconds of both], for a transcript
)

# SQLite ignores the case of ASCII letters only, so the text is folded once, in Python. See `search_index.py`.
search_texts = sa.Table(
    "search_texts", metadata, part_of("essay_id", "essays", primary_key=True), required("folded", sa.Text)
)

# The meaning of a stretch of text, as the sentence encoder for `language` gives it. It can be computed again.
segment_vectors = sa.Table(
    "segment_vectors",
    metadata,
    part_of("essay_id", "essays", primary_key=True),
    sa.Column("start", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("end", sa.Integer, primary_key=True, autoincrement=False),
    required("language", sa.Text),
    required("vector", sa.LargeBinary),
)

proposals = sa.Table(
    "proposals",
    metadata,
    key(),
    part_of("essay_id", "essays"),
    required("fingerprint", sa.Text),
    required("method", sa.Text),
    sa.Column("model", sa.Text),
    sa.Column("model_hash", sa.Text),
    sa.Column("threshold", sa.Double),
    sa.Column("uncertainty", sa.Double),
    required("segment_count", sa.Integer),
    required("created_at", UtcDateTime, now),
    required("segments", Json),  # [offset, heading, label, note], then any level, sublabels and their probabilities
    required("settings", Json),
    required("steps", Json),
    required("tentative", Json),
    sa.Column("probabilities", Json),  # [offset of the sentence after the gap, probability]
    sa.UniqueConstraint("essay_id", "fingerprint"),
)

# One person's work on one essay in one role. The columns from `proposal_id` on cache the result of replaying `edits`.
annotations = sa.Table(
    "annotations",
    metadata,
    key(),
    part_of("essay_id", "essays"),
    sa.Column("person_id", sa.Integer, sa.ForeignKey("people.id"), nullable=False),
    required("role", sa.Text),
    sa.Column("first_proposal_id", sa.Integer),
    sa.Column("proposal_id", sa.Integer),
    required("revision", sa.Integer, 0),  # 0 while the essay has only been opened
    required("state", sa.Text, "not_looked_at"),
    required("finished", sa.Boolean, False),
    sa.Column("finished_at", sa.Text),
    sa.Column("changed_at", UtcDateTime),
    sa.Column("active_at", UtcDateTime),
    required("seconds", sa.Double, 0.0),
    required("segment_count", sa.Integer, 1),
    sa.Column("corrections", sa.Integer),  # boundaries added, removed or moved; null without a proposal
    required("boundaries", Json, []),  # numbers of the essay's current sentences
    required("marks", Json, {}),
    required("is_copy", sa.Boolean, False),  # begun from somebody else's work
    sa.UniqueConstraint("essay_id", "person_id", "role"),
)

# The history of each essay's gold. Each row has a snapshot of the annotation that became gold.
golds = sa.Table(
    "golds",
    metadata,
    key(),
    part_of("essay_id", "essays"),
    part_of("annotation_id", "annotations"),
    required("revision", sa.Integer),
    required("marks", Json),
    sa.Column("finished_at", sa.Text),
    required("act", sa.Text),
    required("decided_at", UtcDateTime, now),
    sa.Column("restorer_id", sa.Integer, sa.ForeignKey("people.id")),
    sa.Column("replaces_id", sa.Integer),
    required("came_outdated", sa.Boolean, False),  # an imported file marked it as outdated
    sa.Column("standing", sa.Boolean),  # true for the current gold, else null, so the constraint allows one
    sa.UniqueConstraint("essay_id", "standing"),
    sa.Index("golds_by_annotation", "annotation_id"),
)

# The annotations that a gold was made from, each with its last revision that has the same content as at that time.
gold_sources = sa.Table(
    "gold_sources",
    metadata,
    part_of("gold_id", "golds", primary_key=True),
    part_of("annotation_id", "annotations", primary_key=True),
    required("revision", sa.Integer),
    sa.Index("gold_sources_by_annotation", "annotation_id"),
)

# Who has seen a method's boundaries for an essay outside the editor. `showings` records those seen in the editor.
sightings = sa.Table(
    "sightings",
    metadata,
    part_of("essay_id", "essays", primary_key=True),
    part_of("person_id", "people", primary_key=True),
    sa.Column("seen_at", UtcDateTime, default=now),  # the first time; null if an earlier release stored the row
)

showings = sa.Table(
    "showings",
    metadata,
    key(),
    part_of("annotation_id", "annotations"),
    part_of("proposal_id", "proposals"),
    required("shown_at", UtcDateTime, now),
    sa.UniqueConstraint("annotation_id", "proposal_id"),
    sa.Index("showings_by_proposal", "proposal_id"),
)

IMPORT_CLIENT = "import"
"""The `client` of the edits that an import writes."""

edits = sa.Table(
    "edits",
    metadata,
    key(),
    part_of("annotation_id", "annotations"),
    required("client", sa.Text),
    required("seq", sa.BigInteger),
    required("kind", sa.Text),
    required("offset", sa.Integer),
    sa.Column("value", Json),
    required("made_at", UtcDateTime, now),
    sa.UniqueConstraint("annotation_id", "client", "seq"),
)

# In judging, boundaries are numbers of the sentences as they were when the round was created.
rounds = sa.Table(
    "judging_rounds",
    metadata,
    key(),
    part_of("project_id", "projects"),
    required("name", sa.Text),
    required("methods", Json),  # [name, full description]
    required("created_at", UtcDateTime, now),
)

# Each row keeps the sentences that the methods saw, so that a later split or merge cannot move what the judges rated.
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

jobs = sa.Table(
    "jobs",
    metadata,
    key(),
    part_of("project_id", "projects"),
    sa.Column("person_id", sa.Integer, sa.ForeignKey("people.id"), nullable=False),
    required("kind", sa.Text),
    required("settings", Json),
    required("state", sa.Text, "waiting"),
    required("attempt", sa.Integer, 0),
    required("progress", Json, {}),
    sa.Column("error", sa.Text),
    required("created_at", UtcDateTime, now),
    required("seen_at", UtcDateTime, now),  # when its worker last reported
    sa.Column("claim", sa.Text),  # random, and new each time a worker takes the job
    sa.Index("jobs_by_state", "state"),
)

# The input files of jobs that have not ended. They are in the database because the worker may be on another host.
job_files = sa.Table(
    "job_files",
    metadata,
    part_of("job_id", "jobs", primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    required("data", sa.LargeBinary),
)

model_versions = sa.Table(
    "model_versions",
    metadata,
    key(),
    part_of("project_id", "projects"),
    sa.Column("person_id", sa.Integer, sa.ForeignKey("people.id"), nullable=False),
    required("number", sa.Integer),
    required("hash", sa.Text),
    required("languages", Json),
    sa.Column("base_number", sa.Integer),
    sa.Column("report", Json),
    sa.Column("turn", sa.Integer),  # rises with each activation: the highest is in use, and rolling back clears it
    required("created_at", UtcDateTime, now),
    sa.UniqueConstraint("project_id", "number"),
)

# Deleting a version deletes only this row, so that its number is never reused.
model_archives = sa.Table(
    "model_archives",
    metadata,
    part_of("version_id", "model_versions", primary_key=True),
    required("archive", sa.LargeBinary),
)
