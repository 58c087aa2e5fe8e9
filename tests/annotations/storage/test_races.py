"""Two processes do conflicting things at once. Each has a `Database` of its own, so only the database can part them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import sqlalchemy as sa

from segformer.annotations.campaign.assignments import assign_essays, list_progress
from segformer.annotations.campaign.judgements import create_round
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.marks import Edit
from segformer.annotations.editor.saving import save_edits
from segformer.annotations.identity.accounts import add_account, invite, list_accounts, set_admin
from segformer.annotations.identity.sessions import accept_invitation
from segformer.annotations.jobs import add_job, claim_job
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project
from segformer.annotations.model_versions import add_version
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from tests.annotations.examples import PASSWORD, essay, join, save, store


@pytest.fixture
def database(database_url):
    with closing(Database.open()) as database:
        yield database


@pytest.fixture
def at_once(database):
    """Neither commits before the other has got as far, unless it is waiting. Gives what was not refused."""
    meeting = threading.Barrier(2)

    def meet(_):
        with suppress(threading.BrokenBarrierError):
            meeting.wait(0.2)

    def attempt(call):
        with closing(Database.open()) as own, suppress(UserError):
            sa.event.listen(own.engine, "commit", meet)
            return [call(own)]
        return []

    def run(first, second=None):
        with ThreadPoolExecutor() as pool:
            return [result for results in pool.map(attempt, (first, second or first)) for result in results]

    return run


def test_a_batch_that_is_sent_twice_is_stored_once(database, me, project, at_once):
    essay_id = store(database, me, project, essay())
    saved = at_once(lambda own: save_edits(own, me, essay_id, "tab", [Edit("tab", 1, "note", 0, "twice")]))
    assert [each.revision for each in saved] == [1, 1]


def test_a_join_never_swallows_a_boundary(database, admin, project, at_once):
    essay_id, offset = store(database, admin, project, essay()), essay().offsets[3]
    (other,) = join(database, admin, project, "leader", "other")
    at_once(
        lambda own: save(own, admin, essay_id, ("sentence", offset, False)),
        lambda own: save(own, other, essay_id, ("boundary", offset, True)),
    )
    assert open_essay(database, other, essay_id).segmentation == Segmentation.of(8, [3])


def test_one_of_the_last_two_admins_stays(database, me, admin, at_once):
    other = add_account(database, me, "other", PASSWORD, admin=True).person
    at_once(lambda own: set_admin(own, me, admin.id, False), lambda own: set_admin(own, me, other.id, False))
    assert sum(each.is_admin for each in list_accounts(database, me)) == 1


def test_a_link_works_once(database, admin, at_once):
    link = invite(database, admin, add_account(database, admin, "new", None).person.id)
    assert len(at_once(lambda own: accept_invitation(own, link, PASSWORD))) == 1


def test_essays_are_assigned_once(database, admin, project, at_once):
    store(database, admin, project, essay())
    join(database, admin, project, "annotator", "a", "b", "c")
    assert len(at_once(lambda own: assign_essays(own, admin, project))) == 2
    assert sum(each.assigned for each in list_progress(database, admin, project)) == 2


def test_two_imports_of_one_file_add_one_essay(database, me, project, at_once):
    assert len(at_once(lambda own: store(own, me, project, essay()))) == 2
    assert list_essays(database, me, project).total == 1


def test_two_projects_import_work_of_one_new_person(database, me, at_once):
    projects = [create_project(database, me, name).id for name in ("Rivers", "Lakes")]
    record = Record(essay=essay(), segmentation=Segmentation.of(8, [3]))
    assert len(at_once(lambda own: add_records(own, me, projects.pop(), [record], annotator="new"))) == 2


def test_one_finetuning_is_added(me, project, at_once):
    assert len(at_once(lambda own: add_job(own, me, project, "finetune", {}))) == 1


def test_one_worker_gets_a_job(database, me, project, at_once):
    add_job(database, me, project, "propose", {})
    assert sorted(map(bool, at_once(claim_job))) == [False, True]


def test_versions_get_numbers_of_their_own(me, project, at_once):
    added = at_once(lambda own: add_version(own, me, project, archive=b"", hash="", languages=["en"]))
    assert sorted(each.number for each in added) == [1, 2]


def test_a_rounds_name_is_given_once(database, me, project, at_once):
    proposed = {store(database, me, project, essay()): (essay(), [Segmentation.of(8, [2])] * 2)}
    assert len(at_once(lambda own: create_round(own, me, project, "First", {"a": "", "b": ""}, proposed))) == 1


@pytest.mark.parametrize("back_end", ["sqlite", "postgresql"])
def test_processes_that_start_together_set_up_one_database(back_end, request):
    url = request.getfixturevalue("postgres").new_database(migrated=False) if back_end == "postgresql" else None
    meeting = threading.Barrier(4)

    def start(_):
        meeting.wait()
        with closing(Database.open(url)) as own:
            return own.identity

    with ThreadPoolExecutor(meeting.parties) as pool:
        assert len(set(pool.map(start, range(meeting.parties)))) == 1
