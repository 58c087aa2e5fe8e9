"""`segformer serve`."""

import logging
import os
import signal
from typing import Annotated, NoReturn

import typer

from segformer.cli.console import console, warn

commands = typer.Typer()
log = logging.getLogger(__name__)


@commands.command()
def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Unless it is localhost, everybody must sign in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(envvar="PORT", min=0, max=65535, help="The port to listen on.")] = 8501,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            envvar="SEGFORMER_HOSTS",
            help="Answer only to this host name and to localhost, and ask for sign-in. May be repeated.",
        ),
    ] = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Let anybody try their own essay, within limits. Nothing is stored.")
    ] = False,
    worker: Annotated[
        bool, typer.Option(help="Also run fine-tunings and proposals. Without it, start `segformer worker`.")
    ] = True,
    public: Annotated[bool, typer.Option("--public", help="Do not warn about listening on a public address.")] = False,
    base_path: Annotated[
        str,
        typer.Option(metavar="PATH", envvar="SEGFORMER_BASE_PATH", help="Serve under this path, such as /studio."),
    ] = "",
    admin_link: Annotated[
        bool, typer.Option(help="Print the first admin's one-time link. Turn it off where the output is kept as a log.")
    ] = True,
) -> None:
    """Start the web app."""
    from segformer.jobs.logs import start_logging
    from segformer.webapp import server
    from segformer.webapp.visitor import is_loopback

    if not is_loopback(host) and not public:
        warn(f"Other machines can reach {host}, and nothing is encrypted on the way without a proxy that adds TLS.")
    start_logging()
    # uvicorn finishes the requests in progress first, and then passes the signal on.
    signal.signal(signal.SIGTERM, _stop)
    server.serve(
        host,
        port,
        console.print,
        allowed_hosts=allow_host or (),
        is_demo=demo,
        worker=worker,
        base_path=base_path,
        admin_link=admin_link,
    )


def _stop(*_: object) -> NoReturn:
    log.info("The server has stopped.")
    # An orderly exit would wait for pages that are still running, or abort in torch if one is computing.
    os._exit(0)
