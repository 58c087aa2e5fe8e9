"""A project in any format."""

from typing import Annotated, Any

from fastapi import Query, Response

from segformer.webapp.api.admission import Caller, router_for
from segformer.webapp.api.lanes import file_lane
from segformer.webapp.api.shapes import Id, Parameters
from segformer.webapp.routes.downloads import ExportQuery, export_response

router = router_for("Import and export")

_FILE: dict[str, Any] = {
    "description": "One file, or a ZIP when the export has several. `Content-Disposition` names it.",
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    "headers": {
        "Segformer-Warnings": {
            "description": "What to know about this export, with other than ASCII percent-encoded.",
            "schema": {"type": "string"},
        }
    },
}


class ExportOptions(ExportQuery, Parameters):
    pass


@router.get(
    "/projects/{project_id}/export", summary="Export a project", response_class=Response, responses={200: _FILE}
)
@file_lane
def export_essays(caller: Caller, project_id: Id, asked: Annotated[ExportOptions, Query()]) -> Response:
    """A leader gets everybody's finished work. Other members get their own essays and their own work.

    Unless it is `complete`, people and files' names go under pseudonyms, excluded lines are masked, and notes and the
    columns not named in `metadata` are left out.
    The file holds the project as it was at one moment, and is whole before it is sent.
    """
    return export_response(caller, project_id, asked)
