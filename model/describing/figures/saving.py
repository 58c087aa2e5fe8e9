"""Saves the figure of an essay, for the command and for Python."""

from dataclasses import replace
from pathlib import Path
from typing import cast, get_args

from segformer.corpus.errors import InputError
from segformer.corpus.outputs import check_output, staging_folder
from segformer.corpus.values.essay import Essay
from segformer.model.describing.figures.scene import FigureFormat, View, scene_of
from segformer.model.methods.request import Request
from segformer.model.segmenting.fitting import within_limits
from segformer.model.segmenting.progress import Progress
from segformer.model.segmenting.sizes import Ruler


def save_figure(
    request: Request, essay: Essay, view: View, path: Path, *, overwrite: bool, progress: Progress | None = None
) -> None:
    """The path's suffix chooses the format."""
    format = path.suffix.lower().removeprefix(".")
    if format not in get_args(FigureFormat):
        raise InputError(f"A figure's name must end in .svg, .pdf or .png, but is {path.name}.")
    check_output(path, overwrite=overwrite)
    segmenter = request.segformer_for(essay, progress)
    trace = segmenter.trace(essay, request.options, progress=progress)
    trace = replace(trace, proposal=within_limits(Ruler(essay, request.limits), trace.proposal))
    from segformer.model.describing.figures.drawing import figure_file

    content = figure_file(scene_of(segmenter, essay, request.options, trace, view), cast(FigureFormat, format))
    with staging_folder(path.parent, overwrite=overwrite) as draft:
        (draft / path.name).write_bytes(content)
