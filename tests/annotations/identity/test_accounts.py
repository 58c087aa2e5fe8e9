from datetime import timedelta

import pytest
import sqlalchemy as sa

from segformer.annotations.campaign.members import add_members, invite_member, list_members, set_disabled, set_roles
from segformer.annotations.errors import ForbiddenError, NotFoundError, SignedOutError, ThrottledError
from segformer.annotations.identity import passwords
from segformer.annotations.identity.accounts import (
    add_account,
    change_password,
    find_account,
    invite,
    list_accounts,
    set_admin,
    set_password,
)
from segformer.annotations.identity.sessions import (
    Invitation,
    accept_invitation,
    has_accounts,
    read_invitation,
    sign_in,
    sign_out,
    signed_in_person,
)
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project, list_projects
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage import tables
from segformer.corpus.errors import InputError
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from tests.annotations.examples import FINISH, PASSWORD, essay, join, save, store


def travel(monkeypatch, module, **delay):
    later = tables.now() + timedelta(**delay)
    monkeypatch.setattr(f"segformer.annotations.identity.{module}.now", lambda: later)


def import_as(database, me, project, name, text):
    add_records(database, me, project, [Record(essay=text, segmentation=Segmentation.of(8))], annotator=name)


def test_the_first_admins_link_carries_over_work_done_alone_and_works_once(database, me, project):
    save(database, me, store(database, me, project, essay("own")), FINISH)
    import_as(database, me, project, "leader", essay("imported"))
    link = invite(database, me, me.id)
    assert (has_accounts(database), read_invitation(database, link)) == (False, Invitation(None, False))
    leader = signed_in_person(database, accept_invitation(database, link, PASSWORD, "leader"))
    assert [record.maker.name for record in stream_records(database, leader, project)] == ["leader", "leader"]
    assert [(each.person, each.is_admin) for each in list_accounts(database, leader)] == [(leader, True)]
    with pytest.raises(NotFoundError, match="used already"):
        accept_invitation(database, link, PASSWORD, "somebody else")


def test_the_first_admin_cannot_take_a_name_that_would_lose_work(database, me, project):
    save(database, me, store(database, me, project, essay()), FINISH)
    import_as(database, me, project, "leader", essay())
    with pytest.raises(InputError, match="another name"):
        add_account(database, me, "leader", PASSWORD)
    assert not has_accounts(database)
    assert len(next(stream_records(database, me, project)).annotations) == 2


def test_nobody_is_invited_before_there_is_an_admin(database, me, project):
    with pytest.raises(InputError, match="your own account first"):
        add_members(database, me, project, ["a"], "annotator")


def test_no_secret_is_stored(database, admin):
    secrets = [PASSWORD, sign_in(database, "admin", PASSWORD, "here"), invite(database, admin, admin.id)]
    with pytest.raises(SignedOutError):
        sign_in(database, PASSWORD, "admin", "here")
    with database.reading() as connection:
        stored = str([connection.execute(sa.select(table)).all() for table in tables.metadata.sorted_tables])
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in secrets)


@pytest.mark.parametrize("end", ["sign out", "disable", "reset", "expire"])
def test_a_session_that_has_ended_gives_no_rights_even_to_a_page_that_is_still_open(database, admin, end, monkeypatch):
    add_account(database, admin, "a", PASSWORD)
    token = sign_in(database, " a ", PASSWORD, "here")
    person = signed_in_person(database, token)
    assert list_projects(database, person) == ()
    match end:
        case "sign out":
            sign_out(database, token)
        case "disable":
            set_disabled(database, admin, person.id, True)
        case "reset":
            set_password(database, admin, person.id, "another password")
        case "expire":
            for module in ("tokens", "access"):
                travel(monkeypatch, module, days=31)
    assert signed_in_person(database, token) is None
    with pytest.raises(SignedOutError):
        list_projects(database, person)


def test_an_invitation_is_no_session_and_expires(database, admin, project, monkeypatch):
    link = add_members(database, admin, project, ["a"], "annotator")["a"]
    assert signed_in_person(database, link) is None
    assert add_members(database, admin, project, ["a", "admin"], "validator") == {}
    with pytest.raises(InputError, match="at least 10"):
        accept_invitation(database, link, "short")
    assert read_invitation(database, link) == Invitation("a", False)
    member, _ = list_members(database, admin, project)
    assert (member.account.status, member.roles) == ("invited", ("annotator", "validator"))
    travel(monkeypatch, "tokens", days=8)
    with pytest.raises(NotFoundError):
        read_invitation(database, link)


@pytest.mark.parametrize("name", ["admin", "nobody"])
def test_guessing_is_throttled_alike_for_names_with_and_without_an_account(database, admin, name, monkeypatch):
    for _ in range(passwords.TRIES_FOR_NAME_AT_ADDRESS):
        with pytest.raises(SignedOutError, match="name or the password is wrong"):
            sign_in(database, name, "a guess", "there")
    with pytest.raises(ThrottledError):
        sign_in(database, name, PASSWORD, "there")
    travel(monkeypatch, "passwords", minutes=16)
    assert sign_in(database, "admin", PASSWORD, "there")


def test_guessing_from_many_addresses_is_throttled_too(database, admin):
    with pytest.raises(ThrottledError):
        for number in range(passwords.TRIES_FOR_NAME + 1):
            with pytest.raises(SignedOutError):
                sign_in(database, "admin", "a guess", f"address {number}")


def test_changing_the_password_keeps_only_this_session(database, admin):
    here, there = (sign_in(database, "admin", PASSWORD, "here") for _ in range(2))
    with pytest.raises(InputError, match="current password"):
        change_password(database, signed_in_person(database, here), "a guess", "another password")
    change_password(database, signed_in_person(database, here), PASSWORD, "another password")
    assert (signed_in_person(database, here), signed_in_person(database, there)) == (admin, None)
    assert sign_in(database, "admin", "another password", "here")


def test_a_disabled_account_cannot_sign_in_until_it_is_enabled(database, admin):
    person = add_account(database, admin, "a", PASSWORD).person
    set_disabled(database, admin, person.id, True)
    with pytest.raises(SignedOutError, match="disabled"):
        sign_in(database, "a", PASSWORD, "here")
    set_disabled(database, admin, person.id, False)
    assert sign_in(database, "a", PASSWORD, "here")


def test_the_last_admin_stays(database, admin):
    add_account(database, admin, "not yet joined", None, admin=True)
    for change, value in ((set_disabled, True), (set_admin, False)):
        with pytest.raises(InputError, match="only admin"):
            change(database, admin, admin.id, value)
    assert find_account(database, admin, "admin").status == "active"


def test_a_leader_gets_no_link_that_opens_more_than_their_own_project(database, admin, project):
    (leader,) = join(database, admin, project, "leader", "leader")
    join(database, admin, create_project(database, admin, "Other").id, "annotator", "elsewhere")
    add_account(database, admin, "future admin", None, admin=True)
    names = ["admin", "elsewhere", "future admin"]
    links = add_members(database, leader, project, [*names, "new"], "annotator")
    assert list(links) == ["new"]
    for name in names:
        with pytest.raises(ForbiddenError):
            invite_member(database, leader, project, find_account(database, admin, name).person.id)
    set_admin(database, admin, find_account(database, admin, "new").person.id, True)
    with pytest.raises(NotFoundError):
        read_invitation(database, links["new"])
    with pytest.raises(InputError, match="yourself"):
        set_roles(database, leader, project, leader.id, ["annotator"])


def test_a_name_is_one_person_in_any_letter_case(database, admin, project):
    account = add_account(database, admin, "Émile", PASSWORD)
    with pytest.raises(InputError, match="Émile has an account already"):
        add_account(database, admin, "ÉMILE", PASSWORD)
    add_members(database, admin, project, ["émile", "éMILE"], "annotator")
    assert [each.account for each in list_members(database, admin, project)] == [account]
    assert signed_in_person(database, sign_in(database, "émile", PASSWORD, "here")) == account.person
