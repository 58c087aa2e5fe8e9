"""`segformer users`: manages accounts, for an operator with direct access to the database."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import urlencode

import typer

from segformer.cli.console import console
from segformer.corpus.errors import UserError

if TYPE_CHECKING:
    from segformer.annotations.identity.people import Person
    from segformer.annotations.storage.database import Database

users = typer.Typer(help="Manage the accounts of the web app.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(users, name="users")

Name = Annotated[str, typer.Argument(help="The name with which the person signs in.", show_default=False)]
Link = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Print a one-time link to the server at this address, in place of a password."),
]


@users.command()
def add(
    name: Name,
    admin: Annotated[bool, typer.Option("--admin", help="Make an admin. The first account always is one.")] = False,
    project: Annotated[str | None, typer.Option(help="Also add the person to this project.")] = None,
    role: Annotated[
        Literal["annotator", "validator", "leader"], typer.Option(help="Their role in that project.")
    ] = "annotator",
    link: Link = None,
) -> None:
    """Create an account. The password is asked for, or read from standard input."""
    from segformer.annotations.campaign.members import add_members
    from segformer.annotations.identity.accounts import add_account
    from segformer.annotations.identity.sessions import has_accounts
    from segformer.annotations.library.projects import find_project

    database, me = _open(create=project is None)
    is_first = not has_accounts(database)
    if is_first and link:
        if project:
            raise UserError("The first account is an admin's, who has every project: leave out --project.")
        _print_link(database, me, me, link, name=name)
        return
    joined = None if project is None else find_project(database, me, project)
    account = add_account(database, me, name, None if link else _password(), admin=admin)
    if joined:
        add_members(database, me, joined.id, [name], role)
    if link:
        _print_link(database, me, account.person, link)
    console.print(f"{account.person.name} is added{' as an admin' if account.is_admin else ''}.")
    if is_first:
        console.print("The work done so far is theirs, and the web app now asks everybody to sign in.")


@users.command("list")
def list_() -> None:
    """Print each person's name, status and roles, separated by tabs."""
    from segformer.annotations.campaign.members import list_members
    from segformer.annotations.identity.accounts import list_accounts
    from segformer.annotations.library.projects import list_projects

    database, me = _open()
    teams = [(project, list_members(database, me, project.id)) for project in list_projects(database, me)]
    for account in list_accounts(database, me):
        roles = ["admin"] * account.is_admin + [
            f"{role} in {project.name}"
            for project, members in teams
            for member in members
            if member.account.person == account.person
            for role in member.roles
        ]
        print(account.person.name, account.status, ", ".join(roles), sep="\t")


@users.command()
def reset(name: Name, link: Link = None) -> None:
    """Set a new password, which signs the person out everywhere."""
    from segformer.annotations.identity.accounts import find_account, set_password

    database, me = _open()
    person = find_account(database, me, name).person
    if link:
        _print_link(database, me, person, link)
    else:
        set_password(database, me, person.id, _password())
        console.print(f"{person.name} has a new password.")


@users.command()
def disable(name: Name) -> None:
    """Sign the person out and keep them out. Their work stays."""
    _set_disabled(name, True)


@users.command()
def enable(name: Name) -> None:
    """Let a disabled person sign in again."""
    _set_disabled(name, False)


def _set_disabled(name: str, disabled: bool) -> None:
    from segformer.annotations.campaign.members import set_disabled
    from segformer.annotations.identity.accounts import find_account

    database, me = _open()
    person = find_account(database, me, name).person
    set_disabled(database, me, person.id, disabled)
    console.print(f"{person.name} is {'disabled' if disabled else 'enabled'}.")


def _open(*, create: bool = False) -> "tuple[Database, Person]":
    from segformer.annotations.identity.people import local_person
    from segformer.annotations.storage.database import Database

    database = Database.open(create=create)
    return database, local_person(database)


def _password() -> str:
    """Reads the password from a prompt or stdin. As an option it would show in the process list and shell history."""
    if sys.stdin.isatty():
        return typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")


def _print_link(database: "Database", me: "Person", person: "Person", address: str, **prefilled: str) -> None:
    from segformer.annotations.identity.accounts import invite

    print(f"{address.rstrip('/')}/join?{urlencode({'token': invite(database, me, person.id), **prefilled})}")
