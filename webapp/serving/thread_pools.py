"""Separate thread pools for slow kinds of work, so that no amount of it keeps an editor from saving."""

import functools
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

import anyio

from segformer.annotations.errors import ThrottledError

P = ParamSpec("P")
T = TypeVar("T")


class ThreadPool:
    """A pool of `threads` with a queue of at most `max_waiting` calls. A call is refused when the queue is full.

    As a decorator, it turns a blocking function into an async one that runs in the pool.
    """

    def __init__(self, threads: int, max_waiting: int) -> None:
        self.limiter = anyio.CapacityLimiter(threads)
        self.max_waiting = max_waiting
        self._tickets: dict[object, str] = {}

    def __call__(self, function: Callable[P, T]) -> Callable[P, Awaitable[T]]:
        @functools.wraps(function)
        async def in_turn(*args: P.args, **kwargs: P.kwargs) -> T:
            return await self.run(functools.partial(function, *args, **kwargs))

        return in_turn

    async def run(self, work: Callable[[], T], ticket: str = "") -> T:
        if self.limiter.statistics().tasks_waiting >= self.max_waiting:
            raise ThrottledError("Too many requests like this one are waiting: try again in a moment.")
        turn = object()

        def begin() -> T:
            del self._tickets[turn]
            return work()

        self._tickets[turn] = ticket
        try:
            return await anyio.to_thread.run_sync(begin, limiter=self.limiter)
        finally:
            self._tickets.pop(turn, None)

    def place_of(self, ticket: str) -> int | None:
        """The ticket's position in the queue, counted from 1. None if it is not waiting."""
        waiting = list(self._tickets.values())
        return waiting.index(ticket) + 1 if ticket and ticket in waiting else None
