"""Our JavaScript and CSS, and the Plotly library that the Python package ships."""

import gzip
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from segformer.webapp.parts.component import ASSETS


class _RevalidatedFiles(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        # File names have no version, so revalidate: after an upgrade a browser must not mix old and new modules.
        response.headers["Cache-Control"] = "no-cache"
        return response


def _plotly_file() -> Path:
    package = find_spec("plotly")
    assert package and package.origin
    return Path(package.origin).parent / "package_data" / "plotly.min.js"


@cache
def _gzipped_plotly() -> bytes:
    """Plotly, compressed once. Streamlit would compress its megabytes again for every visitor."""
    return gzip.compress(_plotly_file().read_bytes(), compresslevel=4)


def _plotly(request: Request) -> Response:
    headers = {"Cache-Control": "max-age=86400", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return FileResponse(_plotly_file(), media_type="text/javascript", headers=headers)
    return Response(_gzipped_plotly(), media_type="text/javascript", headers={**headers, "Content-Encoding": "gzip"})


ROUTES = [Route("/ui/plotly.min.js", _plotly), Mount("/ui/assets", _RevalidatedFiles(directory=ASSETS))]
