"""Runs the worker as a process: standalone, or as a child that starts and stops with the server."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

NICENESS = 10
LONGEST_PAUSE = 60
"""In seconds. The pause before a dead worker is started again doubles up to this."""

log = logging.getLogger(__name__)


def run_worker(*, until_input_ends: bool = False) -> NoReturn:
    """Works until it is signalled, at low priority so that editing on the same machine stays responsive."""
    if sys.platform != "win32":
        os.nice(NICENESS)
    # torch's idle threads would otherwise spin on the cores that the server needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    if until_input_ends:
        threading.Thread(target=_set_at_end_of_input, args=[stop], daemon=True).start()

    from segformer.annotations.storage.database import Database
    from segformer.jobs.background.worker import Worker

    Worker(Database.open()).work(until=stop)
    # An orderly exit would abort in torch if a job's thread is still computing.
    os._exit(0)


@contextmanager
def child_worker(after: float = 0) -> Iterator[None]:
    """Keeps a child worker running, after a delay of `after` seconds. A pipe makes it exit when this process does."""
    reading, writing = os.pipe()
    ended = threading.Event()

    def keep_running() -> None:
        pause = 1
        ended.wait(after)
        while not ended.is_set():
            worker = subprocess.run(
                [sys.executable, "-P", "-m", "segformer", "worker", "--until-input-ends"], stdin=reading
            )
            if not ended.wait(pause):
                log.warning("The worker ended with status %d, and is started again.", worker.returncode)
            pause = min(2 * pause, LONGEST_PAUSE)

    keeper = threading.Thread(target=keep_running, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        ended.set()
        os.close(writing)
        keeper.join(5)
        os.close(reading)


def _set_at_end_of_input(event: threading.Event) -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    event.set()
