"""`segformer tokens`: manages HTTP API tokens, for an operator with direct access to the database."""

from typing import TYPE_CHECKING, Annotated

import typer

from segformer.cli.console import console
from segformer.corpus.errors import UserError

if TYPE_CHECKING:
    from segformer.annotations.identity.people import Person
    from segformer.annotations.storage.database import Database

tokens = typer.Typer(help="Manage the tokens of the HTTP API.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(tokens, name="tokens")

Owner = Annotated[str, typer.Argument(help="The person whose account the token uses.", show_default=False)]
Name = Annotated[str, typer.Argument(help="The token's name, such as what it is for.", show_default=False)]


@tokens.command()
def add(
    person: Owner, name: Name, days: Annotated[int, typer.Option(metavar="N", help="How long it lasts.")] = 90
) -> None:
    """Print a new token. It cannot be shown again."""
    from segformer.annotations.identity.api_tokens import add_api_token

    print(add_api_token(*_acting_as(person), name, days))


@tokens.command("list")
def list_() -> None:
    """Print each token's person, name, and days of creation, last use and expiry, separated by tabs."""
    from segformer.annotations.identity.accounts import list_accounts
    from segformer.annotations.identity.api_tokens import list_api_tokens
    from segformer.annotations.identity.people import local_person
    from segformer.annotations.storage.database import Database

    database = Database.open(create=False)
    for account in list_accounts(database, local_person(database)):
        for token in list_api_tokens(database, account.person) if account.status == "active" else ():
            used = token.used_at.date() if token.used_at else "never"
            print(account.person.name, token.name, token.created_at.date(), used, token.expires_at.date(), sep="\t")


@tokens.command()
def revoke(person: Owner, name: Name) -> None:
    """Revoke a token immediately."""
    from segformer.annotations.identity.api_tokens import revoke_api_token

    revoke_api_token(*_acting_as(person), name)
    console.print(f"The token {name} is revoked.")


def _acting_as(name: str) -> "tuple[Database, Person]":
    from segformer.annotations.identity.accounts import find_account
    from segformer.annotations.identity.people import local_person
    from segformer.annotations.storage.database import Database

    database = Database.open(create=False)
    account = find_account(database, local_person(database), name)
    if account.status == "disabled":
        raise UserError(f"{account.person.name} is disabled, and so has no tokens.")
    return database, account.person
