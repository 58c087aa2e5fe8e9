"""The API's own threads. The pages' routes have others, so no number of calls keeps an editor from saving."""

import functools
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

import anyio

from annotations.errors import ThrottledError

P = ParamSpec("P")
T = TypeVar("T")


class Lane:
    """Decorates a blocking function, which then waits for one of `threads`, or is refused when the line is full."""

    def __init__(self, threads: int, line: int) -> None:
        self.limiter = anyio.CapacityLimiter(threads)
        self.line = line

    def __call__(self, function: Callable[P, T]) -> Callable[P, Awaitable[T]]:
        @functools.wraps(function)
        async def in_turn(*args: P.args, **kwargs: P.kwargs) -> T:
            if self.limiter.statistics().tasks_waiting >= self.line:
                raise ThrottledError("Too many calls like this one are waiting: send fewer at once.")
            return await anyio.to_thread.run_sync(functools.partial(function, *args, **kwargs), limiter=self.limiter)

        return in_turn


model_lane = Lane(threads=2, line=32)
file_lane = Lane(threads=2, line=8)
quick_lane = Lane(threads=4, line=1000)
