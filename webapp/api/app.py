"""The API's routes as one application, with its OpenAPI description."""

from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse
from markdown_it import MarkdownIt

from segformer.webapp.api import PREFIX, exporting, importing, jobs, library, segmenting, segments
from segformer.webapp.api.errors import HANDLERS, MEANINGS
from segformer.webapp.api.thread_pools import quick_pool
from segformer.webapp.serving.plain_pages import plain_page
from segformer.webapp.visitor import site

app = FastAPI(
    title="SegFormer Studio",
    version="1",
    description="Segment texts, import and export essays, and follow jobs. A token has exactly its owner's rights.",
    openapi_url=None,
    redirect_slashes=False,
    exception_handlers=HANDLERS,
    generate_unique_id_function=lambda route: route.name,
    # FastAPI would send requests to any OpenTelemetry set-up that it finds, and requests contain essays.
    telemetry={"tracing": False, "metrics": False, "logs": False},
)
for part in (segmenting, library, segments, importing, exporting, jobs):
    app.include_router(part.router)


def _description() -> dict[str, Any]:
    return app.openapi() | {"servers": [{"url": site.base_path or "/"}]}


@app.get("/api/openapi.json", include_in_schema=False)
@app.get(f"{PREFIX}/openapi.json", include_in_schema=False)
@quick_pool
def get_description() -> Response:
    return JSONResponse(_description())


@app.get(f"{PREFIX}/docs", include_in_schema=False)
@quick_pool
def get_reference() -> Response:
    markdown = MarkdownIt("js-default").render
    return plain_page("api-reference.html", {}, api=_description(), errors=MEANINGS, markdown=markdown)
