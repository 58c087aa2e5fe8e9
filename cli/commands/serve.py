"""`segformer serve`."""

from typing import Annotated

import typer

from cli.console import console, warn
from corpus.errors import UserError

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(envvar="PORT", min=0, max=65535, help="The port to listen on.")] = 8501,
    public: Annotated[bool, typer.Option("--public", help="Allow an address that other machines can reach.")] = False,
) -> None:
    """Start the web app."""
    from webapp.guard import is_loopback

    if not is_loopback(host):
        if not public:
            raise UserError(f"Other machines can reach {host} and there is no sign-in: add --public to allow that.")
        warn(f"Anyone who can reach {host} can read, change and delete every essay.")

    from webapp import server

    server.serve(host, port, announce=lambda address: console.print(f"SegFormer Studio is at {address}"))
