"""Scores a method against a corpus's true boundaries."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from segformer.corpus.errors import UserError
from segformer.corpus.measures.baselines import baselines
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.measures.metrics import estimate
from segformer.corpus.measures.scored import all_as_scored
from segformer.corpus.measures.truth import true_boundaries
from segformer.corpus.values.record import Record
from segformer.model.checkpoints.archive import essays_learned
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.request import Request
from segformer.model.segmenting.progress import Progress


@dataclass(frozen=True, kw_only=True)
class Scored:
    """A method's figures and the baselines', against one set of true boundaries."""

    scores: dict[str, Estimate]
    """Fractions, by measure: `pk`, `window_diff`, `f1`, `precision` and `recall` among them."""
    baselines: dict[str, dict[str, Estimate]]
    """The same for cuts that need no model, such as `no boundary`."""

    def as_json(self) -> dict[str, Any]:
        return {
            **_values(self.scores),
            "intervals": {name: [figure.low, figure.high] for name, figure in self.scores.items()},
            "baselines": {name: _values(figures) for name, figures in self.baselines.items()},
        }


@dataclass(frozen=True, kw_only=True)
class Evaluation(Scored):
    """Its own figures are on all boundaries, whatever their levels."""

    essays: int
    method: str
    models: list[str]
    settings: dict[str, Any]
    by_level: dict[int, Scored] = field(default_factory=dict)
    """With levels: on the boundaries down to each level but the finest."""

    def as_json(self) -> dict[str, Any]:
        by_level = [{"level": level, **each.as_json()} for level, each in self.by_level.items()]
        return {
            **super().as_json(),
            "essays": self.essays,
            "method": self.method,
            "models": self.models,
            "settings": self.settings,
            **({"by_level": by_level} if by_level else {}),
        }


def evaluation_of(
    request: Request,
    records: Iterable[Record],
    corpus: str,
    warn: Callable[[str], None],
    progress: Progress | None = None,
) -> Evaluation:
    """`corpus` is what messages call the records. Essays that the model was fine-tuned on are left out."""
    model = request.model
    # Whatever the method: `auto` runs the model too, and Transeg reads its vectors.
    checkpoint = None if model is None else Checkpoint.open(model)
    classes = request.method.name == "segformer" and checkpoint is not None and checkpoint.config.task == "classes"
    known = true_boundaries(records, corpus, warn, classes=classes)
    learned = essays_learned(checkpoint.folder) if checkpoint else frozenset()
    unseen = [(essay, truth) for essay, truth in known if not essay.is_among(learned)]
    if not unseen:
        raise UserError(f"{model} was fine-tuned on all the essays in {corpus}, so they cannot test it: give others.")
    if left_out := len(known) - len(unseen):
        warn(f"{model} was fine-tuned on {left_out} of the {len(known)} essays, and those are left out.")
    essays, truths = zip(*unseen, strict=True)
    coarser = range(1, request.options.levels)
    outlines = [truth.with_levels_from_paths() for truth in truths] if coarser else truths
    if coarser and all(each.depth == 1 for each in outlines):
        warn(f"No essay in {corpus} has levels, so every true boundary counts as one of level 1.")
    proposals = list(request.propose(essays, warn, progress))
    trivial = baselines(essays)

    def scored(level: int | None) -> Scored:
        references = all_as_scored(essays, outlines, level)
        return Scored(
            scores=estimate(references, all_as_scored(essays, (each.segmentation for each in proposals), level)),
            baselines={name: estimate(references, cuts) for name, cuts in trivial.items()},
        )

    return Evaluation(
        **vars(scored(None)),
        by_level={level: scored(level) for level in coarser},
        essays=len(essays),
        method=request.method.name,
        models=sorted({proposal.model for proposal in proposals if proposal.model}),
        settings=request.settings,
    )


def _values(figures: dict[str, Estimate]) -> dict[str, float | None]:
    return {name: figure.value for name, figure in figures.items()}
