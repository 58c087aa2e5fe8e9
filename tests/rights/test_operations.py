"""Every role against every function of `annotations` that takes a database. New ones are found by themselves."""

import importlib
import inspect
from collections.abc import Iterator
from pathlib import Path

import pytest

from segformer import annotations
from segformer.annotations.editor.marks import Edit
from segformer.annotations.errors import ForbiddenError
from segformer.annotations.library.filters import EssayFilter
from segformer.annotations.segments.query import SegmentQuery
from segformer.corpus.errors import UserError
from tests.annotations.examples import PASSWORD, proposal
from tests.rights.world import BLIND, PARTS, SECRETS, leaks


def _operations():
    folder = Path(annotations.__file__).parent
    for file in folder.rglob("*.py"):
        if file.name == "env.py":  # Alembic's, which runs when it is imported
            continue
        parts = file.relative_to(folder.parents[1]).with_suffix("").parts
        module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
        for name, function in inspect.getmembers(module, inspect.isfunction):
            is_own = function.__module__ == module.__name__ and not name.startswith("_")
            if is_own and "database" in inspect.signature(function).parameters:
                yield f"{file.stem}.{name}", function


OPERATIONS = dict(_operations())
assert len(OPERATIONS) == len(list(_operations())), "Two modules of one name have functions of one name."
WITHOUT_ACTOR = {
    "people.local_person",
    # A password or a token stands for the person.
    *(f"sessions.{name}" for name in ("has_accounts", "sign_in", "sign_out", "signed_in_person")),
    *(f"sessions.{name}" for name in ("read_invitation", "accept_invitation")),
    "api_tokens.person_with_api_token",
    # The worker's own.
    *(f"jobs.{name}" for name in ("claim_job", "report_job", "abandon_job")),
}
OPEN_TO_NON_LEADERS = {
    "person": "rights_of change_password list_projects find_project find_or_create_project default_project "
    "has_blind_work any_job_running add_api_token list_api_tokens revoke_api_token",
    "member": "get_project list_essays list_queue next_essay stream_records stream_records_with_ids add_proposal "
    "project_snapshot list_rounds count_blind_sheets judging_queue open_sheet save_verdicts "
    "activated_versions version_archive selected_essays filter_choices preview_discarding discard_annotations "
    "segmented_essays find_segments metadata_columns annotator_names request_vectors open_vector_job",
    "assignee": "get_essay open_essay read_essay save_edits role_for read_situation begin_from authorize_method_view "
    "work_to_learn",
    "validator": "send_back make_gold",
}
REFUSED_FURTHER = {
    "proposals.add_proposal": {*BLIND, "unassigned"} - {"blind leader"},  # who stores the job's
    "essays.authorize_method_view": BLIND,
    "validation.send_back": {"blind leader"},  # who annotates it
    "validation.make_gold": {"blind leader"},
    "visible.segmented_essays": {name for name, part in PARTS.items() if "leader" not in part.holds},  # the colleague's
    "projects.find_or_create_project": {"outsider"},
    "members.invite_member": {"admin", "leader", "blind leader"},  # the colleague has a password already
}


def arguments_for(function, database, world, part):
    known = {
        "database": database,
        "actor": world.people[part],
        "project_id": world.project_id,
        "essay_id": world.essay_id,
        "round_id": world.round_id,
        "person_id": world.colleague.id,
        "role": PARTS[part].works_as,
        "name": "ProjectWords",
        "annotator": world.colleague.name,
        "note": "Look again.",
        "client": "tab",
        "edits": [Edit("tab", 1, "proposal", 0, 1), Edit("tab", 2, "finished", 0, True)],
        "proposal": proposal(2),
        "current": PASSWORD,
        "new": PASSWORD,
        "changes": {},
        "number": 1,
        "most": 10,
        "annotation_id": 1,
        "basis": "",
        "essay_ids": [world.essay_id],
        "wanted": EssayFilter(),
        "query": SegmentQuery(),
    }
    wanted = {
        name: parameter
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind != parameter.VAR_KEYWORD and (parameter.default is parameter.empty or name in known)
    }
    return {name: known.get(name) for name in wanted}


def outcome(function, arguments):
    """All that the caller gets to see, or None when they are refused."""
    try:
        result = function(**arguments)
        return repr(list(result) if isinstance(result, Iterator) else result)
    except ForbiddenError:
        return None
    except UserError as error:
        return str(error).replace(repr(arguments.get("name")), "")


def test_every_operation_declares_a_right():
    assert {name for name, function in OPERATIONS.items() if not hasattr(function, "right")} == WITHOUT_ACTOR


def test_what_is_not_listed_here_is_for_leaders_or_admins():
    declared = {(getattr(function, "right", "admin"), function.__name__) for function in OPERATIONS.values()}
    listed = {(right, name) for right, names in OPEN_TO_NON_LEADERS.items() for name in names.split()}
    assert {(right, name) for right, name in declared if right not in ("leader", "admin")} == listed


@pytest.mark.parametrize("name", sorted(OPERATIONS.keys() - WITHOUT_ACTOR))
def test_every_role_against(name, world, fresh_database):
    function, untouched = OPERATIONS[name], fresh_database()
    for part in PARTS:
        if function.right not in PARTS[part].holds or part in REFUSED_FURTHER.get(name, ()):
            assert outcome(function, arguments_for(function, untouched, world, part)) is None, part
            continue
        arguments = arguments_for(function, fresh_database(), world, part)
        if None in arguments.values():
            assert function.right in ("leader", "admin"), "Add this function's arguments to arguments_for."
            continue
        shown = outcome(function, arguments)
        assert shown is not None, part
        assert not leaks(part, shown), part


def test_the_planted_secrets_can_be_found(world, fresh_database):
    calls = (OPERATIONS["streaming.stream_records"], OPERATIONS["editing.open_essay"])
    shown = "".join(outcome(call, arguments_for(call, fresh_database(), world, "leader")) for call in calls)
    assert leaks("outsider", shown) == list(SECRETS)
