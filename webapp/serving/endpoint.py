"""JSON routes for our own components."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from segformer.corpus.invalid import describe_validation_error
from segformer.webapp.serving.thread_pools import ThreadPool
from segformer.webapp.visitor import Visitor, visitor_of

Body = TypeVar("Body", bound=BaseModel)
Id = Annotated[int, Field(gt=0, lt=2**31)]


def json_route(
    path: str, body_type: type[Body], handle: Callable[[Visitor, Body], Any], pool: ThreadPool | None = None
) -> Route:
    """A POST route at `/ui/PATH`. `handle` runs in a thread, and its result is sent as JSON unless it is a `Response`.

    Slow work needs a `pool`. While it waits there, the body's `ticket` identifies its place in the queue.
    """

    def admit(request: Request, content: bytes) -> tuple[Visitor, Body]:
        visitor = visitor_of(request)
        try:
            return visitor, body_type.model_validate_json(content)
        except ValidationError as error:
            raise HTTPException(422, describe_validation_error(error.errors())) from None

    def answer(visitor: Visitor, body: Body) -> Response:
        result = handle(visitor, body)
        return result if isinstance(result, Response) else JSONResponse(result)

    async def endpoint(request: Request) -> Response:
        content = await request.body()
        if pool is None:
            return await run_in_threadpool(lambda: answer(*admit(request, content)))
        visitor, body = await run_in_threadpool(admit, request, content)
        return await pool.run(partial(answer, visitor, body), getattr(body, "ticket", ""))

    return Route(f"/ui/{path}", endpoint, methods=["POST"], name=path)
