"""The editor's routes that run the model: proposals, their steps, attention, figures, summaries and labels."""

import base64
import threading
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any

from cachetools import TTLCache
from pydantic import BaseModel, Field, NonNegativeInt
from starlette.responses import Response

from segformer.annotations.editor.editing import Workspace, read_essay
from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.errors import ConflictError
from segformer.annotations.library.projects import get_project
from segformer.corpus.errors import InputError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import LEVELS, Segment, Segmentation
from segformer.jobs.labels.proposing import propose_labels
from segformer.model.describing.figures.captions import caption
from segformer.model.describing.figures.scene import FigureFormat, View, scene_of
from segformer.model.describing.phrases.key_phrases import unit_phrases
from segformer.model.describing.summaries import describe
from segformer.model.segmenting.progress import Progress
from segformer.webapp.editor.messages import Target, proposal_json
from segformer.webapp.editor.pasted import pasted_essay
from segformer.webapp.editor.readable_page import readable_page
from segformer.webapp.editor.segmenting import (
    Level,
    Settings,
    first_proposal,
    proposal_by,
    segmenter_for_essay,
    trace_of,
    with_decided_gaps_kept,
)
from segformer.webapp.editor.warm_up import LONGEST_PASTED, warm_up
from segformer.webapp.serving.endpoint import Id, json_route
from segformer.webapp.serving.thread_pools import ThreadPool
from segformer.webapp.visitor import Visitor

if TYPE_CHECKING:
    from numpy.typing import NDArray

LARGEST_WINDOW = 200
Ticket = Annotated[str, Field(max_length=64)]
"""A random id by which the browser polls its request's progress."""

# Concurrent requests share the encoder in turns, so a short essay need not wait for the end of a long one.
proposing_pool = ThreadPool(threads=3, max_waiting=200)
explaining_pool = ThreadPool(threads=2, max_waiting=400)
labelling_pool = ThreadPool(threads=4, max_waiting=400)
drawing_pool = ThreadPool(threads=1, max_waiting=20)

_reports: TTLCache[str, dict[str, Any]] = TTLCache(1000, ttl=600)
_reports_lock = threading.Lock()


class InferenceRequest(Target):
    split_revision: int
    settings: Settings = Settings()
    ticket: Ticket = ""


class Segments(InferenceRequest):
    levels: dict[int, Level] = Field(default_factory=dict)
    """The level of each boundary."""

    def segmentation(self, essay: Essay) -> Segmentation:
        return Segmentation.nested(len(essay), self.levels)


class ProposeRequest(Segments):
    """A request to propose around the person's decisions. A barrier that is not in `levels` has level 1."""

    barriers: list[NonNegativeInt]
    ruled_out: list[NonNegativeInt]
    method: str = "segformer"


class MovedSegments(Segments):
    origins: dict[int, int] = Field(default_factory=dict)
    """For each boundary that was moved, where it was proposed."""


class PassWindow(InferenceRequest):
    step: NonNegativeInt
    head: int | None
    first: NonNegativeInt
    end: int


class EditorView(Segments):
    """What the editor has on screen."""

    step: int | None
    head: int | None
    first: int
    end: int

    def view(self, *, sentences: bool = False) -> View:
        return View(step=self.step, head=self.head, start=self.first, size=self.end - self.first, sentences=sentences)


class FigureRequest(EditorView):
    format: FigureFormat = "svg"
    sentences: bool = False


class PageRequest(EditorView):
    labels: dict[int, dict[Level, str]] = Field(default_factory=dict)
    """The labels by start and level."""
    titles: dict[int, str] = Field(default_factory=dict)


class Pasted(BaseModel):
    project: Id
    text: str = Field(max_length=LONGEST_PASTED)


class ProgressQuestion(BaseModel):
    ticket: Ticket = ""


def _propose_first(visitor: Visitor, request: InferenceRequest) -> dict[str, Any]:
    workspace = _workspace(visitor, request)
    return proposal_json(*first_proposal(visitor, workspace, _progress_for(request.ticket)), workspace.essay)


def _read_ahead(visitor: Visitor, pasted: Pasted) -> None:
    project = get_project(visitor.database, visitor.person, pasted.project)
    warm_up.read_ahead(visitor, project, pasted_essay(pasted.text))


def _propose(visitor: Visitor, request: ProposeRequest) -> dict[str, Any]:
    workspace, progress = _workspace(visitor, request), _progress_for(request.ticket)
    essay, barriers, ruled_out = workspace.essay, set(request.barriers), set(request.ruled_out)
    given = sorted(barriers.intersection(range(len(essay))))
    settings = replace(
        request.settings,
        barrier_offsets=tuple(essay.offsets[gap] for gap in given),
        barrier_levels=tuple(request.levels.get(gap, 1) for gap in given) if request.levels else (),
        ruled_out_offsets=tuple(offset for gap, offset in enumerate(essay.offsets) if gap in ruled_out),
    )
    found = proposal_by(request.method, visitor, workspace, settings, progress)
    proposal = with_decided_gaps_kept(found, (barriers | ruled_out) - {0}, workspace.proposal)
    proposal_id = add_proposal(visitor.database, visitor.person, request.essay, proposal, personal=True, essay=essay)
    return proposal_json(proposal_id, proposal, essay)


def _steps(visitor: Visitor, request: InferenceRequest) -> dict[str, Any]:
    workspace = _workspace(visitor, request)
    trace = trace_of(segmenter_for_essay(visitor, workspace), workspace.essay, request.settings)
    return {
        "model": trace.proposal.model,
        "barriers": trace.passes[0].barriers,
        "steps": [each.added for each in trace.passes[:-1]],
        "captions": [caption(trace, step) for step in range(len(trace.passes))],
        "passes": [{"level": each.level, "threshold": each.threshold} for each in trace.passes],
        "levels": trace.proposal.segmentation.levels,
        "probabilities": trace.proposal.probabilities,
    }


def _pass(visitor: Visitor, request: PassWindow) -> dict[str, Any]:
    """One pass of inference, within a window of sentences and the gaps between them."""
    workspace = _workspace(visitor, request)
    segmenter = segmenter_for_essay(visitor, workspace)
    passes = trace_of(segmenter, workspace.essay, request.settings).passes
    window = range(request.first, min(request.end, request.first + LARGEST_WINDOW, len(workspace.essay)))
    if request.step >= len(passes) or not window:
        raise InputError("The essay has no such step or no such sentences.")
    shown, gaps = passes[request.step], slice(window.start, window.stop - 1)
    attention = segmenter.attention(
        workspace.essay, request.settings, shown.barriers, window, request.head, shown.level
    )
    follows = request.step > 0 and passes[request.step - 1].level == shown.level
    return {
        "probabilities": shown.probabilities[gaps],
        "previous": passes[request.step - 1].probabilities[gaps] if follows else None,
        "attention": {
            "first": window.start,
            "size": len(window),
            "forward": _packed(attention.forward),
            "backward": _packed(attention.backward),
        },
    }


def _describe(visitor: Visitor, request: Segments) -> list[dict[str, Any]]:
    workspace = _workspace(visitor, request)
    essay, segmentation = workspace.essay, request.segmentation(workspace.essay)
    summaries = describe(segmenter_for_essay(visitor, workspace), essay, segmentation, request.settings)
    described: dict[int, dict[str, Any]] = {
        start: {
            "central_sentence": each.central_sentence,
            "phrases": each.key_phrases,
            "units": {},
        }
        for start, each in zip(segmentation.starts, summaries, strict=True)
    }
    for unit, phrases in zip(segmentation.units(), unit_phrases(essay, segmentation), strict=True):
        if phrases != described[unit.sentences.start]["phrases"]:
            described[unit.sentences.start]["units"][unit.level] = phrases
    return list(described.values())


def _labels(visitor: Visitor, request: MovedSegments) -> dict[str, Any]:
    workspace = _workspace(visitor, request)
    segmentation = request.segmentation(workspace.essay)
    return asdict(propose_labels(visitor.database, visitor.person, workspace, segmentation, request.origins))


def _figure(visitor: Visitor, request: FigureRequest) -> Response:
    workspace, progress = _workspace(visitor, request), _progress_for(request.ticket)
    segmenter, essay = segmenter_for_essay(visitor, workspace, progress), workspace.essay
    trace = trace_of(segmenter, essay, request.settings, progress)
    progress("Drawing the figure", 0, 1)
    from segformer.model.describing.figures.drawing import figure_file

    view = request.view(sentences=request.sentences)
    scene = scene_of(segmenter, essay, request.settings, trace, view, request.levels)
    return _file(figure_file(scene, request.format))


def _page(visitor: Visitor, request: PageRequest) -> Response:
    workspace, progress = _workspace(visitor, request), _progress_for(request.ticket)
    segmenter, essay = segmenter_for_essay(visitor, workspace, progress), workspace.essay
    progress("Drawing the page's figures", 0, 1)
    segmentation = request.segmentation(essay)
    segments = tuple(
        replace(_labelled(each, request.labels.get(each.start, {})), heading=request.titles.get(each.start))
        for each in segmentation.segments
    )
    page = readable_page(segmenter, essay, request.settings, request.view(), replace(segmentation, segments=segments))
    return _file(page.encode())


def _labelled(segment: Segment, labels: Mapping[int, str]) -> Segment:
    label, *sublabels = (labels.get(level) or None for level in LEVELS[segment.level - 1 :])
    return replace(segment, label=label, sublabels=tuple(sublabels))


def _file(content: bytes) -> Response:
    return Response(content, media_type="application/octet-stream")


def _progress(visitor: Visitor, question: ProgressQuestion) -> dict[str, Any] | None:
    if place := proposing_pool.place_of(question.ticket) or drawing_pool.place_of(question.ticket):
        activity = f"The server is busy. You are number {place} in the queue"
        return {"activity": activity, "done": 0, "total": 0, "place": place}
    with _reports_lock:
        return _reports.get(question.ticket)


def _progress_for(ticket: str) -> Progress:
    def tell(activity: str, done: int, total: int) -> None:
        with _reports_lock:
            # A task of a single step has no useful progress, so report no total instead of a bar at zero.
            _reports[ticket] = {"activity": activity, "done": done, "total": total if total > 1 else 0}

    return tell


def _workspace(visitor: Visitor, request: InferenceRequest) -> Workspace:
    workspace = read_essay(visitor.database, visitor.person, request.essay)
    if workspace.split_revision != request.split_revision:
        raise ConflictError("The essay's sentences have just changed: try again.")
    return workspace


def _packed(weights: "NDArray[Any]") -> str:
    """The weights in base64, one byte each. A byte stores the square root, which gives small weights more precision."""
    return base64.b64encode((weights**0.5 * 255).round().astype("uint8").tobytes()).decode()


ROUTES = [
    json_route("editor/propose-first", InferenceRequest, _propose_first, proposing_pool),
    json_route("editor/propose", ProposeRequest, _propose, proposing_pool),
    json_route("editor/read-ahead", Pasted, _read_ahead, explaining_pool),
    json_route("editor/steps", InferenceRequest, _steps, explaining_pool),
    json_route("editor/pass", PassWindow, _pass, explaining_pool),
    json_route("editor/describe", Segments, _describe, explaining_pool),
    json_route("editor/labels", MovedSegments, _labels, labelling_pool),
    json_route("editor/figure", FigureRequest, _figure, drawing_pool),
    json_route("editor/page", PageRequest, _page, drawing_pool),
    json_route("editor/progress", ProgressQuestion, _progress),
    json_route("editor/progress/warm-up", ProgressQuestion, lambda *_: asdict(warm_up.state)),
]
