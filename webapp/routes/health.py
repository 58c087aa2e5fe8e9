"""`/health`, for a load balancer or a monitor: whether edits can be saved, and whether jobs lack a worker."""

import asyncio
import threading
from concurrent.futures import Future

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from segformer.annotations.errors import DatabaseError
from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import count_unattended_jobs
from segformer.corpus.errors import UserError
from segformer.jobs.logs import log_fault
from segformer.webapp.serving.same_site import HEALTH
from segformer.webapp.visitor import shared_database, site

TIMEOUT_SECONDS = 3.0


class _Probe:
    """Checks the database in its own thread, one check at a time, since a hung database blocks the shared threads."""

    def __init__(self) -> None:
        self._answer: Future[int] | None = None

    async def unattended_jobs(self) -> int:
        if self._answer is None or self._answer.done():
            self._answer = Future()
            self._answer.set_running_or_notify_cancel()  # a caller that times out must not cancel it for others
            threading.Thread(target=self._ask, args=[self._answer], name="health", daemon=True).start()
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._answer), TIMEOUT_SECONDS)
        except TimeoutError:
            raise DatabaseError(f"The database has not answered for {TIMEOUT_SECONDS:g} seconds.") from None

    @staticmethod
    def _ask(answer: "Future[int]") -> None:
        try:
            database = shared_database()
            database.check_writable()
            answer.set_result(count_unattended_jobs(database, local_person(database)))
        except Exception as error:
            answer.set_exception(error)


_probe = _Probe()


async def _health(request: Request) -> Response:
    headers = {"Cache-Control": "no-store"}
    try:
        waiting = 0 if site.demo else await _probe.unattended_jobs()
    except UserError as error:
        log_fault(error)
        return JSONResponse({"status": "unavailable", "error": str(error)}, 503, headers)
    return JSONResponse({"status": "ok", "jobs_without_worker": waiting}, 200, headers)


ROUTES = [Route(HEALTH, _health, name="health")]
