"""Access that was ended stays ended when a backup is restored over it."""

from contextlib import suppress
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from segformer.annotations.backup.backups import ACCESS_FROM_BACKUP, restore_backup, save_backup
from segformer.annotations.campaign.members import add_members, list_members, set_disabled, set_roles
from segformer.annotations.errors import NotFoundError, SignedOutError
from segformer.annotations.identity import accounts
from segformer.annotations.identity.api_tokens import add_api_token, person_with_api_token, revoke_api_token
from segformer.annotations.identity.people import Person, local_person, person_id_for
from segformer.annotations.identity.sessions import accept_invitation, read_invitation, sign_in
from segformer.annotations.library.projects import create_project, default_project, delete_project
from segformer.annotations.storage.tables import assignments, people
from tests.annotations.backup.test_backups import both, with_essay
from tests.annotations.examples import PASSWORD, save

NEW_PASSWORD = "another long password"
NAMES = ("disabled", "reset", "demoted", "removed", "scripter")


def team_in(studio):
    database, _ = studio
    accounts.add_account(*studio, "leader", PASSWORD)
    team = {name: accounts.add_account(*studio, name, PASSWORD, admin=name == "demoted").person for name in NAMES}
    essay_id, project = with_essay(studio), default_project(*studio).id
    links = add_members(*studio, project, [*NAMES, "invited"], "annotator")
    with database.writing() as connection:
        for person in team.values():
            connection.execute(sa.insert(assignments).values(essay_id=essay_id, person_id=person.id, role="annotator"))
    token = add_api_token(database, team["scripter"], "leaked")
    return SimpleNamespace(**team, project=project, link=links["invited"], token=token)


def change_everybodys_access(studio, team):
    database, _ = studio
    set_disabled(*studio, team.disabled.id, True)
    accounts.set_password(*studio, team.reset.id, NEW_PASSWORD)
    accounts.set_admin(*studio, team.demoted.id, False)
    set_roles(*studio, team.project, team.removed.id, [])
    revoke_api_token(database, team.scripter, "leaked")
    accept_invitation(database, team.link, NEW_PASSWORD)
    newcomer = accounts.add_account(*studio, "newcomer", PASSWORD).person
    add_members(*studio, team.project, ["newcomer"], "validator")
    team.new_token = add_api_token(database, newcomer, "nightly")


def can_sign_in(database, name, password):
    with suppress(SignedOutError):
        return bool(sign_in(database, name, password, "here"))
    return False


def roles_in(studio, project):
    return {member.account.person.name: member.roles for member in list_members(*studio, project)}


def check_the_changes_hold(studio, team):
    database, _ = studio
    assert person_with_api_token(database, team.token) is None
    with pytest.raises(NotFoundError, match="used already"):
        read_invitation(database, team.link)
    assert not can_sign_in(database, "disabled", PASSWORD) and not can_sign_in(database, "reset", PASSWORD)
    assert can_sign_in(database, "reset", NEW_PASSWORD) and can_sign_in(database, "invited", NEW_PASSWORD)
    assert [each.person.name for each in accounts.list_accounts(*studio) if each.is_admin] == ["leader"]
    roles = roles_in(studio, team.project)
    assert "removed" not in roles and roles["newcomer"] == ("validator",)
    assert person_with_api_token(database, team.new_token).name == "newcomer"
    with database.reading() as connection:
        assert set(connection.scalars(sa.select(people.c.name).join(assignments))) == {"reset", "demoted", "scripter"}


@both
def test_an_older_backup_brings_back_no_access(new_studio, back_end, file):
    team = team_in(studio := new_studio(back_end))
    save_backup(*studio, file)
    change_everybodys_access(studio, team)
    restored = restore_backup(*studio, file, overwrite=True)
    assert restored.notes == ()
    check_the_changes_hold(studio, team)
    restore_backup(*studio, restored.safety_copy, overwrite=True)
    check_the_changes_hold(studio, team)


def test_a_newer_backup_ends_access_in_a_copy_of_the_server(new_studio, file):
    team, copy = team_in(studio := new_studio()), new_studio()
    save_backup(*studio, file)
    assert restore_backup(*copy, file).notes == (ACCESS_FROM_BACKUP,)
    assert person_with_api_token(copy[0], team.token)
    change_everybodys_access(studio, team)
    save_backup(*studio, file, overwrite=True)
    restore_backup(*copy, file, overwrite=True)
    check_the_changes_hold(copy, team)


def test_a_deleted_project_comes_back_with_its_team_but_without_who_was_removed(new_studio, file):
    team = team_in(studio := new_studio())
    save_backup(*studio, file)
    set_roles(*studio, team.project, team.removed.id, [])
    delete_project(*studio, team.project)
    other = create_project(*studio, "Lakes")
    add_members(*studio, other.id, ["outsider"], "leader")
    (note,) = restore_backup(*studio, file, overwrite=True).notes
    assert note.startswith("removed is no longer annotator in")
    assert set(roles_in(studio, team.project)) == {*NAMES, "invited"} - {"removed"}


@pytest.mark.parametrize("both_annotated", [False, True])
def test_a_backup_from_before_the_first_account_does_not_open_the_server(new_studio, file, both_annotated):
    database, _ = studio = new_studio()
    essay_id = with_essay(studio)
    with database.writing() as connection:
        imported = Person(person_id_for(connection, "leader"), "leader", is_local=True)
    save(database, imported, essay_id, ("note", 0, "imported"))
    if both_annotated:
        save(*studio, essay_id, ("note", 0, "my own"))
    save_backup(*studio, file)
    delete_project(*studio, default_project(*studio).id)
    accounts.add_account(*studio, "leader", PASSWORD)
    restore_backup(*studio, file, overwrite=True)
    assert can_sign_in(database, "leader", PASSWORD) and local_person(database).name == "leader"
    names = [each.person.name for each in accounts.list_accounts(*studio)]
    assert names == ["leader", *["leader (imported)"] * both_annotated]
