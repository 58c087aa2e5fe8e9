"""Runs Streamlit and our own routes as one server."""

import socket
from collections.abc import Callable
from typing import Any

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit.web.bootstrap import load_config_options

import webapp.routes
from corpus.errors import UserError
from webapp.discovery import declared
from webapp.guard import SameSiteOnly
from webapp.shell import show_app, show_fault
from webapp.theme import THEME
from webapp.visitor import shared_database

STREAMLIT_OPTIONS: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "logger.hideWelcomeMessage": True,
    # With torch imported, a collection after every run makes each one ten times slower.
    "runner.postScriptGC": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    **THEME,
}


def build_app(host: str) -> st.App:
    load_config_options({**STREAMLIT_OPTIONS, "server.address": host})
    return st.App(
        show_app,
        routes=[route for routes in declared(webapp.routes, "ROUTES") for route in routes],
        middleware=[Middleware(SameSiteOnly, host=host)],
        on_script_error=show_fault,
    )


def serve(host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serves until interrupted. `announce` is given the address once the port is ours and the database is open."""
    listener = _listen(host, port)
    shared_database()
    config = uvicorn.Config(build_app(host), log_level="warning", timeout_graceful_shutdown=3, ws="auto")
    announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
    uvicorn.Server(config).run(sockets=[listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = (error.strerror or str(error)).split(" (while")[0]
        raise UserError(f"Cannot listen on {host} port {port} ({reason}): choose another with --port.") from error
    # Connections inherit this. Without it a small answer waits 40 ms for the browser's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
