"""Limits on the files that Streamlit receives. It keeps each one in memory until the visitor's tab is closed."""

import asyncio
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from segformer.corpus.errors import UserError
from segformer.corpus.limits import LimitError
from segformer.webapp import demo
from segformer.webapp.serving.errors import error_response
from segformer.webapp.visitor import DEMO_COOKIE, address_of, current_address, site, visitor_of

UPLOADS = "/_stcore/upload_file/"
"""Streamlit's route. The session's id and the file's id follow."""
SECONDS_TO_SEND = 120
SECONDS_KEPT = 120
"""How long the demo keeps a file that no page reads."""
_LARGEST_REQUEST = demo.UPLOAD_MEGABYTES * 1024 * 1024
"""The limit for a file plus the form around it. Starlette would write a file of more than 1 MiB to disk."""


def take_content(upload: UploadedFile) -> bytes:
    """Returns an uploaded file's content and deletes Streamlit's copy. For a page that reads the file only once."""
    if context := get_script_run_ctx():
        _delete(context.session_id, upload.file_id)
    return upload.getvalue()


def reason_to_refuse_uploads() -> str | None:
    """Why an upload would be refused now, if it would. Show it beforehand: Streamlit's box shows only a status code."""
    return site.demo.limit_reached("uploads", current_address()) if site.demo else None


def _delete(session_id: str, file_id: str) -> None:
    if runtime.exists() and isinstance(files := runtime.get_instance().uploaded_file_mgr, MemoryUploadedFileManager):
        files.remove_file(session_id, file_id)


@dataclass(frozen=True)
class _KeptFile:
    session_id: str
    file_id: str


class DemoUploads:
    """Counts a demo's uploads against its limits, and keeps only the latest file of each visitor."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._latest: dict[str, _KeptFile] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if site.demo is None or scope["type"] != "http" or not scope["path"].startswith(UPLOADS):
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        try:
            await run_in_threadpool(visitor_of, request)  # This counts the request, and the visitor if they are new.
            if request.method == "PUT":
                site.demo.spend("uploads", address_of(request))
                receive = _replaying(await _body_of(request), receive)
        except (UserError, HTTPException, ClientDisconnect) as error:
            return await error_response(error)(scope, receive, send)
        try:
            await self.app(scope, receive, send)
        finally:
            if request.method == "PUT":
                session_id, _, file_id = scope["path"].removeprefix(UPLOADS).partition("/")
                self._keep_only(request.cookies[DEMO_COOKIE], _KeptFile(session_id, file_id))

    def _keep_only(self, visitor: str, file: _KeptFile) -> None:
        if (earlier := self._latest.get(visitor)) and earlier != file:
            self._forget(visitor, earlier)
        self._latest[visitor] = file
        asyncio.get_running_loop().call_later(SECONDS_KEPT, self._forget, visitor, file)

    def _forget(self, visitor: str, file: _KeptFile) -> None:
        if self._latest.get(visitor) is file:
            del self._latest[visitor]
            _delete(file.session_id, file.file_id)


async def _body_of(request: Request) -> bytes:
    """Reads the body before Streamlit does, so that no part of an oversized file is written to disk."""
    too_large = f"The file is too large: the demo takes files of up to {demo.UPLOAD_MEGABYTES} MB."
    if int(request.headers.get("content-length", 0)) > _LARGEST_REQUEST:
        raise LimitError(too_large)
    body = bytearray()
    try:
        async with asyncio.timeout(SECONDS_TO_SEND):
            async for chunk in request.stream():
                body += chunk
                if len(body) > _LARGEST_REQUEST:
                    raise LimitError(too_large)
    except TimeoutError:
        raise HTTPException(408, f"The file did not arrive within {SECONDS_TO_SEND} seconds.") from None
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    messages: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return messages.pop() if messages else await receive()

    return receive_again
