"""The operator's own methods: from installed packages, from SEGFORMER_METHODS, or named as `my_module:function`.

Importing runs code, so nothing here may be called with a name that came from a page or a request.
"""

import os
import pkgutil
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NoReturn

from segformer.corpus.errors import UserError
from segformer.model.methods.function import function_method, what_and_where
from segformer.model.methods.protocol import Method

ENTRY_POINTS = "segformer.methods"
VARIABLE = "SEGFORMER_METHODS"


def installed_methods() -> tuple[Method, ...]:
    """One that cannot be imported is listed all the same, and says why when it is run."""
    return _installed(os.environ.get(VARIABLE, ""))


def imported_method(place: str, name: str) -> Method:
    """`place` is `my_module:function`. The module is installed, or lies in the current folder."""
    _look_in_current_folder()
    return _imported(place, name)


def imported_length(place: str) -> Callable[[str], float]:
    """The function that measures a text, named as a method is."""
    _look_in_current_folder()
    return _function(place, f"The length function {place}")


def _look_in_current_folder() -> None:
    """Adds the folder to Python's path after the libraries, so that a file there cannot stand in for one.

    It goes before our checkout, which `make install` puts on the path, and whose `model/` would hide a `model.py`.
    """
    if (folder := str(Path.cwd())) not in sys.path:
        checkout = Path(__file__).resolve().parents[2]
        places = (number for number, entry in enumerate(sys.path) if Path(entry).resolve() == checkout)
        sys.path.insert(next(places, len(sys.path)), folder)


@cache
def _installed(listed: str) -> tuple[Method, ...]:
    found = []
    places = [(each.name, f"{each.module}:{each.attr or ''}", _imported) for each in entry_points(group=ENTRY_POINTS)]
    for name, place, load in (*places, *((name, place, imported_method) for name, place in _named_places(listed))):
        try:
            found.append(load(place, name))
        except UserError as error:
            found.append(_broken(name, error))
    return tuple(found)


def _named_places(listed: str) -> Iterator[tuple[str, str]]:
    """From `name=my_module:function,other_module:function`. Without a name, a method has the function's."""
    for item in filter(str.strip, listed.split(",")):
        name, _, place = (part.strip() for part in item.rpartition("="))
        yield name or place.rpartition(":")[2], place


def _imported(place: str, name: str) -> Method:
    found = _function(place, f"The method {name}")
    return function_method(found, name, title=getattr(found, "title", None), remote=getattr(found, "remote", None))


def _function(place: str, subject: str) -> Callable[..., Any]:
    try:
        found = pkgutil.resolve_name(place)
    except (Exception, SystemExit) as error:
        is_missing = isinstance(error, ImportError | AttributeError | ValueError)
        detail = str(error) if is_missing else f"{type(error).__name__}: {what_and_where(error)}"
        raise UserError(f"{subject} cannot be imported.", detail=detail) from error
    if not callable(found):
        raise UserError(f"{subject} must be a function, as in my_module:function.", detail=f"{place} is not")
    return found


def _broken(name: str, error: UserError) -> Method:
    def factory(*_: object, **__: object) -> NoReturn:
        raise UserError(str(error), detail=error.detail)

    return Method(name=name, title=name, description=str(error), factory=factory)
