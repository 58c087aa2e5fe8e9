"""Keeps spaCy from importing torch, which more than doubles its time and memory and which only trained pipelines use.

spaCy has no setting for this, and stays without torch for as long as the process lives. So it is done only in the
`segformer` command's own process, and never in a program that imports us.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

is_allowed = False


@contextmanager
def hidden_torch() -> Iterator[None]:
    finder = _Finder()
    if is_allowed:
        # A new list each time, since another thread may be going through the old one.
        sys.meta_path = [finder, *sys.meta_path]
    try:
        yield
    finally:
        sys.meta_path = [each for each in sys.meta_path if each is not finder]


class _Finder:
    """Hides torch from one thread only: another may be loading the model."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def find_spec(self, fullname: str, path: object, target: object = None) -> None:
        if fullname == "torch" and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(name=fullname)
