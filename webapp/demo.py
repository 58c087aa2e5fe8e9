"""The demo for a public host: each visitor has a small database in memory, which is dropped soon after they leave."""

import secrets
import threading
import time
from functools import partial

from cachetools import TTLCache
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from segformer.annotations.errors import ThrottledError
from segformer.annotations.storage.database import Database
from segformer.corpus.counting import counted
from segformer.corpus.limits import DEMO_CHARACTERS, check
from segformer.corpus.values.essay import Essay

SCREENS = ("", "essay", "library", "export", "compare", "about")
ROUTES = ("/ui/editor/", "/ui/export", "/ui/assets/", "/ui/plotly.min.js")
"""The pages and routes that a demo allows. With an allowlist, a new one cannot write a visitor's text to disk."""

ESSAY_CHARACTERS = DEMO_CHARACTERS
ESSAY_SENTENCES = 1000
UPLOAD_MEGABYTES = 1
DATABASE_BYTES = 5_000_000
VISITORS = 200
IDLE_MINUTES = 30
RATES = {
    "visitors": parse("40 per hour"),
    "pages": parse("240 per minute"),
    "requests": parse("1200 per minute"),
    "essays": parse("30 per 10 minutes"),
    "uploads": parse("30 per 10 minutes"),
    "proposals": parse("120 per minute"),
    "figures": parse("10 per minute"),
}
"""Rate limits. They count per IP address, since anybody can get a new cookie."""
_ESSAY_IDS = 900_000_000
_COSTLY_ROUTES = {
    **dict.fromkeys(
        ("/ui/editor/propose-first", "/ui/editor/propose", "/ui/editor/read-ahead", "/ui/editor/steps"), "proposals"
    ),
    **dict.fromkeys(("/ui/editor/figure", "/ui/editor/page"), "figures"),
}


class Demo:
    def __init__(self) -> None:
        self._databases: TTLCache[str, Database] = TTLCache(VISITORS, ttl=IDLE_MINUTES * 60)
        self._lock = threading.Lock()
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def database_for(self, token: str, address: str, path: str | None) -> Database:
        """The database of the visitor with this cookie. `path` is the route that they call, None for a page."""
        self.spend("pages" if path is None else "requests", address)
        if path in _COSTLY_ROUTES:
            self.spend(_COSTLY_ROUTES[path], address)
        with self._lock:
            database = self._databases.get(token) or self._admit_visitor(address)
            self._databases[token] = database  # resets its time to live
        return database

    def expire_idle_visitors(self) -> None:
        """Drops idle visitors' databases every minute. The cache itself expires entries only when it is used."""
        while True:
            time.sleep(60)
            with self._lock:
                self._databases.expire()

    def _admit_visitor(self, address: str) -> Database:
        # Refuse the newcomer, or the full cache would evict the work of an active visitor.
        if len(self._databases) >= VISITORS:
            raise ThrottledError("The demo is full. Try again in a few minutes.")
        self.spend("visitors", address)
        # A tab from an expired visit has the same cookie. Random ids keep it from editing an essay of the new visit.
        last_id = secrets.randbelow(_ESSAY_IDS)
        return Database.in_memory(DATABASE_BYTES, partial(self._admit_essay, address), last_essay_id=last_id)

    def _admit_essay(self, address: str, essay: Essay) -> None:
        check(len(essay.text), ESSAY_CHARACTERS, "characters", "For the demo, this essay")
        check(len(essay), ESSAY_SENTENCES, "sentences", "For the demo, this essay")
        self.spend("essays", address)

    def spend(self, what: str, address: str) -> None:
        if not self._limiter.hit(RATES[what], what, address):
            raise ThrottledError(_limit_message(what))

    def limit_reached(self, what: str, address: str) -> str | None:
        """The error message if this rate limit is used up, or else None."""
        return None if self._limiter.test(RATES[what], what, address) else _limit_message(what)


def _limit_message(what: str) -> str:
    rate = RATES[what]
    period = counted(rate.multiples, rate.GRANULARITY.name)
    return f"This demo's limit on {what} is reached ({rate.amount:,} in {period}). Try again a little later."
