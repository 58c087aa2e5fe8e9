"""One campaign with somebody in every role, and words planted where only some of them may find them."""

from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from segformer.annotations.campaign.judgements import create_round
from segformer.annotations.campaign.members import add_members, set_disabled
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.api_tokens import add_api_token, revoke_api_token
from segformer.annotations.identity.people import Person, local_person
from segformer.annotations.identity.sessions import sign_in, sign_out, signed_in_person
from segformer.annotations.library.projects import create_project, update_project
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import assignments
from segformer.corpus.values.segmentation import Segmentation
from tests.annotations.examples import FINISH, PASSWORD, essay, proposal, save, store

ESSAY = essay("EssayWords")
PROPOSAL = proposal(3, model="ProposalWords", settings={"seen": "ProposalWords"}, probabilities=(0.7654321,) * 7)
SECRETS = {
    "project": ("ProjectWords",),
    "essay": ("EssayWords",),
    "proposal": ("ProposalWords", "7654321"),
    "other work": ("ColleagueWords",),
}


@dataclass(frozen=True)
class Part:
    """`holds` are the rights on the campaign and its essay, and `sees` the secrets that may be shown."""

    role: str | None
    holds: tuple[str, ...]
    sees: tuple[str, ...]
    works_as: str = "annotator"


_ASSIGNED = ("person", "member", "assignee")
PARTS = {
    "admin": Part(None, (*_ASSIGNED, "validator", "leader", "admin"), tuple(SECRETS)),
    "leader": Part("leader", (*_ASSIGNED, "validator", "leader"), tuple(SECRETS)),
    "validator": Part("validator", (*_ASSIGNED, "validator"), ("project", "essay", "other work"), "validator"),
    "annotator": Part("annotator", _ASSIGNED, ("project", "essay", "proposal")),
    "blind": Part("annotator", _ASSIGNED, ("project", "essay")),
    "blind, finished": Part("annotator", _ASSIGNED, ("project", "essay")),
    "blind validator": Part("validator", (*_ASSIGNED, "validator"), ("project", "essay", "other work"), "validator"),
    "blind leader": Part("leader", (*_ASSIGNED, "validator", "leader"), ("project", "essay", "other work")),
    "unassigned": Part("annotator", ("person", "member"), ("project",)),
    "outsider": Part(None, ("person",), ()),
    "disabled": Part("leader", (), ()),
    "signed out": Part("leader", (), ()),
}
BLIND = tuple(name for name in PARTS if name.startswith("blind"))
"""Those who are blind on this essay."""


@dataclass(frozen=True)
class World:
    path: Path
    project_id: int
    essay_id: int
    round_id: int
    colleague: Person
    people: dict[str, Person]
    sessions: dict[str, str]
    api_tokens: dict[str, str]


def leaks(part, shown):
    """The secrets in `shown` that this part may not see."""
    return [name for name, words in SECRETS.items() if name not in PARTS[part].sees and any(w in shown for w in words)]


def build_world(path):
    database = Database.open(f"sqlite:///{path}")
    me = local_person(database)
    project = create_project(database, me, "ProjectWords").id
    update_project(database, me, project, guidelines="ProjectWords")
    essay_id = store(database, me, project, ESSAY, PROPOSAL)
    judged = store(database, me, project, essay("judged by every member"))
    segmentations = (essay("judged by every member"), [Segmentation.of(8, [2]), Segmentation.of(8, [4])])
    round_id = create_round(database, me, project, "Round", {"a": "a", "b": "b"}, {judged: segmentations}).id

    people, sessions, api_tokens = {}, {}, {}
    for name in (*PARTS, "ColleagueWords"):
        add_account(database, me, name, PASSWORD)
        sessions[name] = sign_in(database, name, PASSWORD, "here")
        people[name] = signed_in_person(database, sessions[name])
        api_tokens[name] = add_api_token(database, people[name], "script")
        if role := PARTS.get(name, PARTS["annotator"]).role:
            add_members(database, me, project, [name], role)
    add_members(database, me, create_project(database, me, "Elsewhere").id, ["outsider"], "leader")
    set_disabled(database, me, people["disabled"].id, True)
    revoke_api_token(database, people["signed out"], "script")
    sign_out(database, sessions["signed out"])
    # Without a session, as in a job that the person started earlier, so that being disabled is what stops them.
    people["disabled"] = Person(people["disabled"].id, "disabled")

    add_members(database, me, project, ["blind leader"], "annotator")
    # Having seen the proposal before the essay became blind, these two may go on seeing it.
    for name in ("admin", "leader"):
        open_essay(database, people[name], essay_id)
    with database.writing() as connection:
        for name in ("annotator", "validator", "ColleagueWords", *BLIND):
            role = PARTS.get(name, PARTS["annotator"]).works_as
            row = {"essay_id": essay_id, "person_id": people[name].id, "role": role, "blind": name in BLIND}
            connection.execute(sa.insert(assignments), row)
    colleague = people.pop("ColleagueWords")
    open_essay(database, colleague, essay_id)
    save(database, colleague, essay_id, ("note", 0, "ColleagueWords"), ("label", 0, "ColleagueWords"), FINISH)
    save(database, people["blind, finished"], essay_id, FINISH)
    database.close()
    return World(path, project, essay_id, round_id, colleague, people, sessions, api_tokens)
