"""The route that exports a project."""

from typing import Annotated, Any

from fastapi import Query, Response

from segformer.webapp.api.authentication import Caller, router_for
from segformer.webapp.api.shapes import Id, Parameters
from segformer.webapp.api.thread_pools import file_pool
from segformer.webapp.routes.downloads import ExportQuery, export_response

router = router_for("Import and export")

_FILE: dict[str, Any] = {
    "description": "One file, or a ZIP when the export has several. `Content-Disposition` names it.",
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    "headers": {
        "Segformer-Warnings": {
            "description": "Warnings about this export. Non-ASCII characters are percent-encoded.",
            "schema": {"type": "string"},
        }
    },
}


class ExportOptions(ExportQuery, Parameters):
    pass


@router.get(
    "/projects/{project_id}/export", summary="Export a project", response_class=Response, responses={200: _FILE}
)
@file_pool
def export_essays(caller: Caller, project_id: Id, asked: Annotated[ExportOptions, Query()]) -> Response:
    """A leader gets everybody's finished work. Other members get their own essays and their own work.

    Unless `complete` is set, the names of people and files are replaced by pseudonyms, excluded lines are masked, and
    notes and the columns not listed in `metadata` are left out.

    The file is a consistent snapshot of the project, and is written in full before it is sent.
    """
    return export_response(caller, project_id, asked)
