"""The web app's use of the model: choosing a checkpoint, and caching the traces of recent inference."""

import threading
from dataclasses import asdict, dataclass, replace
from itertools import chain, repeat
from typing import TYPE_CHECKING, Annotated

from cachetools import LRUCache, cached
from pydantic import Field

from segformer.annotations.editor.editing import Workspace
from segformer.annotations.editor.marks import inherited_part
from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.errors import ForbiddenError
from segformer.corpus.errors import InputError, UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import LEVELS, Segmentation
from segformer.jobs.models import project_model
from segformer.jobs.proposals import proposal_for, segmenter_in
from segformer.model.methods import registry
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress
from segformer.webapp.visitor import Visitor

if TYPE_CHECKING:
    from segformer.model.methods.segformer.segmenter import SegFormerSegmenter
    from segformer.model.methods.segformer.trace import Trace

Level = Annotated[int, Field(ge=LEVELS[0], le=LEVELS[-1])]
PROBABILITIES_KEPT = 3_000_000
TRACES_KEPT = 100
MOST_SEGMENTS = 500
"""Asking for a number of segments takes one pass for each, and a trace keeps every pass in memory."""


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """The options, plus the person's decisions that inference started from.

    A proposal stores them to rebuild its trace.
    """

    barrier_offsets: tuple[int, ...] = ()
    barrier_levels: tuple[Level, ...] = ()
    """The level of each barrier. Missing ones are 1."""
    ruled_out_offsets: tuple[int, ...] = ()


def refuse_if_blind(workspace: Workspace) -> None:
    if workspace.blind:
        raise ForbiddenError("This essay is annotated without the model.")


def segmenter_for_essay(
    visitor: Visitor, workspace: Workspace, progress: Progress | None = None
) -> "SegFormerSegmenter":
    refuse_if_blind(workspace)
    return project_segmenter(visitor, workspace.project.id, workspace.essay.language, progress)


def project_segmenter(
    visitor: Visitor, project_id: int, language: str, progress: Progress | None = None
) -> "SegFormerSegmenter":
    model = project_model(visitor.database, visitor.person, project_id, language)
    return registry.segformer_for(language, model, progress)


def first_proposal(visitor: Visitor, workspace: Workspace, progress: Progress | None = None) -> tuple[int, Proposal]:
    """Makes and stores the essay's first proposal, by the project's defaults. Returns its id and the proposal."""
    acting, essay = (visitor.database, visitor.person), workspace.essay

    def traced(options: Options) -> Proposal:
        segmenter = segmenter_for_essay(visitor, workspace, progress)
        return trace_of(segmenter, essay, Settings(**asdict(options)), progress).proposal

    refuse_if_blind(workspace)
    if (proposal := proposal_for(*acting, workspace.project.id, essay, progress, segformer=traced)) is None:
        raise InputError("This project's essays start empty. Add the boundaries yourself.")
    return add_proposal(*acting, workspace.essay_id, proposal, essay=essay), proposal


def _size_of(trace: "Trace") -> int:
    probabilities = sum(len(each.probabilities) for each in trace.passes)
    return min(PROBABILITIES_KEPT, max(PROBABILITIES_KEPT // TRACES_KEPT, probabilities))


def _trace_key(segmenter: "SegFormerSegmenter", essay: Essay, settings: Settings, progress: object = None) -> object:
    return segmenter.hash, essay.hash, hash(essay), settings


# With `condition`, a request for a trace that is being computed waits for it instead of computing it again.
@cached(LRUCache(PROBABILITIES_KEPT, _size_of), key=_trace_key, condition=threading.Condition())
def trace_of(
    segmenter: "SegFormerSegmenter", essay: Essay, settings: Settings, progress: Progress | None = None
) -> "Trace":
    _check_segments(settings)
    numbers = {offset: sentence for sentence, offset in enumerate(essay.offsets)}
    given = zip(settings.barrier_offsets, chain(settings.barrier_levels, repeat(1)), strict=False)
    barriers = {numbers[offset]: level for offset, level in given if offset in numbers}
    ruled_out = [numbers[offset] for offset in settings.ruled_out_offsets if offset in numbers]
    return segmenter.trace(essay, settings, barriers=barriers, ruled_out=ruled_out, progress=progress)


def proposal_by(
    method: str, visitor: Visitor, workspace: Workspace, settings: Settings, progress: Progress | None = None
) -> Proposal:
    """Only SegFormer starts from the decisions in `settings`. Any other method reads the essay afresh."""
    refuse_if_blind(workspace)
    chosen, essay = registry.method_named(method), workspace.essay
    if chosen.explains:
        return trace_of(segmenter_for_essay(visitor, workspace, progress), essay, settings, progress).proposal
    _check_segments(settings)
    segmenter = segmenter_in(visitor.database, visitor.person, workspace.project.id, chosen, essay.language, progress)
    return next(segmenter.propose([essay], settings, progress))


def _check_segments(settings: Settings) -> None:
    if (settings.segments or 0) > MOST_SEGMENTS:
        raise UserError(f"Ask for at most {MOST_SEGMENTS} segments here, or choose a granularity.")


def with_decided_gaps_kept(proposal: Proposal, decided: set[int], earlier: Proposal | None) -> Proposal:
    """The new proposal, but with the previous proposal's boundaries at the gaps that the person already decided.

    That way, what they accepted, added and removed still counts as accepted, added and removed.
    """
    offered = earlier.segmentation.segments if earlier else ()
    inherited = {each.start: inherited_part(each, proposal.method) for each in offered if each.start in decided}
    found = [each for each in proposal.segmentation.segments if each.start not in decided]
    segments = tuple(sorted((*found, *inherited.values()), key=lambda each: each.start))
    probabilities = tuple(
        earlier.probability_of(gap) if earlier and gap in inherited else probability
        for gap, probability in enumerate(proposal.probabilities or (), start=1)
    )
    segmentation = Segmentation(proposal.segmentation.sentence_count, segments)
    steps = (tuple(gap for gap in step if gap not in decided) for step in proposal.steps)
    return replace(
        proposal,
        segmentation=segmentation,
        probabilities=None if proposal.probabilities is None else probabilities,
        steps=tuple(filter(None, steps)),
        tentative=tuple(gap for gap in proposal.tentative if gap not in decided),
    )
