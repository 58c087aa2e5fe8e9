"""Runs Streamlit and our own routes as one server."""

import logging
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext

import streamlit as st
import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Route, Router

from segformer.annotations.identity.accounts import invite
from segformer.annotations.identity.people import local_person
from segformer.annotations.identity.sessions import has_accounts
from segformer.annotations.storage.database import check_sqlite_version
from segformer.corpus.errors import UserError
from segformer.corpus.limits import MB
from segformer.jobs.background.worker_process import child_worker
from segformer.model.methods.registry import allow_remote_methods
from segformer.webapp import demo
from segformer.webapp.api.mount import API
from segformer.webapp.routes import assets, health, sign_in
from segformer.webapp.serving.body_limit import BodyLimit
from segformer.webapp.serving.errors import HANDLERS
from segformer.webapp.serving.lazy import LazyApp, import_lock
from segformer.webapp.serving.proxy import BehindProxy, checked_base_path
from segformer.webapp.serving.same_site import SameSiteOnly
from segformer.webapp.serving.sign_in_gate import Gate
from segformer.webapp.serving.streamlit_setup import set_up_streamlit
from segformer.webapp.serving.uploads import DemoUploads
from segformer.webapp.visitor import is_loopback, shared_database, site

FIRST_PAGE_SECONDS = 3
"""The worker starts this much later, so that it does not compete with the first page for the CPU."""
SWITCH_SECONDS = 0.0005
"""Python's thread switch interval.

A save has to get the GIL back after every database call, and a download after every chunk. Beside a busy thread, the
default of 5 ms adds up to seconds.
"""

_FIRST_ROUTES = [*assets.ROUTES, *health.ROUTES, *sign_in.ROUTES]

log = logging.getLogger(__name__)


def build_app(host: str, allowed_hosts: Sequence[str] = (), *, is_demo: bool = False, base_path: str = "") -> st.App:
    """Without `allowed_hosts`, a server on a public address answers to any host name."""
    site.base_path = checked_base_path(base_path)
    site.is_exposed = bool(allowed_hosts) or not is_loopback(host)
    site.demo = demo.Demo() if is_demo else None
    allow_remote_methods(not is_demo)
    limits = {"server.maxUploadSize": demo.UPLOAD_MEGABYTES} if is_demo else {}
    set_up_streamlit({**limits, "server.address": host})
    names = allowed_hosts if allowed_hosts or is_loopback(host) else None
    rest = LazyApp(lambda: run_in_threadpool(lambda: Router(own_routes(), redirect_slashes=False)))
    return st.App(
        _show_app,
        lifespan=_preparing,
        routes=[*_FIRST_ROUTES, Route("/ui/{rest:path}", rest), Route(API.path, rest)],
        middleware=middleware(names),
        exception_handlers=HANDLERS,
        on_script_error=_show_fault,
    )


def own_routes() -> list[BaseRoute]:
    with import_lock:
        from segformer.webapp.routes import downloads, editing, inference, judging
    return [API, *_FIRST_ROUTES, *downloads.ROUTES, *editing.ROUTES, *inference.ROUTES, *judging.ROUTES]


def _show_app() -> None:
    with import_lock:
        from segformer.webapp.shell import show_app
    show_app()


def _show_fault(error: Exception) -> bool:
    with import_lock:
        from segformer.webapp.shell import show_fault
    return show_fault(error)


def _import_first_page() -> None:
    with import_lock:
        # Streamlit imports numpy and Pillow when it draws the logo.
        import numpy  # noqa: F401
        import PIL.ImageFile  # noqa: F401

        import segformer.webapp.screens.start
        import segformer.webapp.shell  # noqa: F401


@asynccontextmanager
async def _preparing(_: st.App) -> AsyncIterator[None]:
    """Imports the first page while the browser is still loading Streamlit's JavaScript."""
    threading.Thread(target=_import_first_page, name="prepare", daemon=True).start()
    yield


def middleware(host_names: Sequence[str] | None) -> list[Middleware]:
    return [
        Middleware(BehindProxy, site.base_path),
        Middleware(SameSiteOnly, names=host_names),
        Middleware(Gate),
        Middleware(BodyLimit),
        Middleware(DemoUploads),
    ]


def serve(
    host: str,
    port: int,
    announce: Callable[[str], None],
    *,
    allowed_hosts: Sequence[str] = (),
    is_demo: bool = False,
    worker: bool = False,
    base_path: str = "",
    admin_link: bool = True,
) -> None:
    """Serves until interrupted. Once the port is bound and the database open, `announce` gets lines for the user."""
    listener = _listen(host, port)
    sys.setswitchinterval(SWITCH_SECONDS)
    app = build_app(host, allowed_hosts, is_demo=is_demo, base_path=base_path)
    config = uvicorn.Config(app, log_config=None, log_level="warning", timeout_graceful_shutdown=3, ws="auto")
    if site.demo is not None:
        check_sqlite_version()  # Check now: the demo opens no database until its first visitor.
        config.ws_max_size = 2 * demo.UPLOAD_MEGABYTES * MB
        threading.Thread(target=site.demo.expire_idle_visitors, name="demo", daemon=True).start()
    lacks_admin = not is_demo and not has_accounts(shared_database()) and site.is_exposed
    name = "localhost" if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
    address = f"http://{name}:{listener.getsockname()[1]}{site.base_path}"
    announce(f"SegFormer Studio is at {address}")
    if lacks_admin and admin_link:
        announce(f"To become its admin, open this link, which works once: {address}/join?token={_first_admins_token()}")
    elif lacks_admin:
        announce("It has no account yet. To become its admin, run: segformer users add NAME")
    log.info("The server starts on %s port %d.", host, listener.getsockname()[1])
    with child_worker(after=FIRST_PAGE_SECONDS) if worker and not is_demo else nullcontext():
        uvicorn.Server(config).run(sockets=[listener])


def _first_admins_token() -> str:
    database = shared_database()
    alone = local_person(database)
    return invite(database, alone, alone.id)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = (error.strerror or str(error)).split(" (while")[0]
        raise UserError(f"Cannot listen on {host} port {port} ({reason}): choose another with --port.") from error
    # Connections inherit this. Without it a small answer waits 40 ms for the browser's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
