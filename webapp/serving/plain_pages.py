"""The pages that do not use Streamlit: signing in, joining, and the error page when the app cannot be shown."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit
from starlette.responses import HTMLResponse, Response

from segformer.annotations.errors import DatabaseError
from segformer.annotations.identity.passwords import MIN_LENGTH
from segformer.corpus.errors import UserError
from segformer.jobs.logs import log_fault
from segformer.webapp.parts.templates import render
from segformer.webapp.serving.errors import status_of

Fields = Mapping[str, str]


def plain_page(template: str, fields: Fields, error: UserError | None = None, **context: Any) -> Response:
    context |= {"fields": defaultdict(str, fields), "error": error, "fonts": _fonts(), "min_length": MIN_LENGTH}
    status = 200 if error is None else status_of(error)
    return HTMLResponse(render(template, **context), status, {"Cache-Control": "no-store"})


def error_page(error: UserError) -> Response:
    log_fault(error)
    return plain_page("unavailable.html" if isinstance(error, DatabaseError) else "refused.html", {}, error)


@cache
def _fonts() -> dict[str, str]:
    """The paths of Streamlit's font files, whose names change with its version."""
    root = Path(streamlit.__file__).parent / "static"
    patterns = {"Source Sans": "SourceSans*Upright*", "Source Serif": "SourceSerif*Roman*"}
    return {
        family: path.relative_to(root).as_posix()
        for family, pattern in patterns.items()
        for path in root.glob(f"static/media/{pattern}.woff2")
    }
