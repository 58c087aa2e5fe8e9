"""Scores a method against a corpus's true boundaries."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from segformer.corpus.counting import some_named
from segformer.corpus.errors import UserError
from segformer.corpus.measures.baselines import baselines
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.measures.label_scores import LabelScores
from segformer.corpus.measures.metrics import estimate
from segformer.corpus.measures.mistakes import EssayScore, essay_scores
from segformer.corpus.measures.predictions import moved_note, predictions_for
from segformer.corpus.measures.scored import all_as_scored
from segformer.corpus.measures.truth import true_boundaries
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.checkpoints.archive import essays_learned
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.protocol import MethodError
from segformer.model.methods.registry import segformer_for
from segformer.model.methods.request import Request
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

Warn = Callable[[str], None]


@dataclass(frozen=True, kw_only=True)
class Scored:
    """A method's figures and the baselines', against one set of true boundaries."""

    scores: dict[str, Estimate]
    """Fractions, by measure: `pk`, `window_diff`, `f1`, `precision` and `recall` among them."""
    baselines: dict[str, dict[str, Estimate]]
    """The same scores for baselines that need no model, such as `no boundary`."""

    def as_json(self) -> dict[str, Any]:
        return {
            **_values(self.scores),
            "intervals": {name: [figure.low, figure.high] for name, figure in self.scores.items()},
            "baselines": {name: _values(figures) for name, figures in self.baselines.items()},
        }


@dataclass(frozen=True, kw_only=True)
class EssayResult(EssayScore):
    """The boundaries are the essay's own sentence numbers, excluded lines counted."""

    id: str
    boundaries: list[int]
    true_boundaries: list[int]


@dataclass(frozen=True, kw_only=True)
class Evaluation(Scored):
    """The top-level scores count all boundaries, whatever their levels."""

    essays: int
    method: str
    models: list[str]
    settings: dict[str, Any]
    by_level: dict[int, Scored] = field(default_factory=dict)
    """With levels: the scores on the boundaries down to each level except the finest."""
    by_essay: list[EssayResult] = field(default_factory=list, repr=False)
    """In the corpus's order."""
    left_out: list[str] = field(default_factory=list)
    """The ids of the essays that the method failed on, or that the predictions lack."""
    labels: LabelScores | None = None
    """None unless both the corpus and the method have labels."""

    def as_json(self) -> dict[str, Any]:
        by_level = [{"level": level, **each.as_json()} for level, each in self.by_level.items()]
        return {
            **super().as_json(),
            "essays": self.essays,
            "method": self.method,
            "models": self.models,
            "settings": self.settings,
            **({"by_level": by_level} if by_level else {}),
            **({"labels": self.labels.as_json()} if self.labels else {}),
            "left_out": self.left_out,
            "by_essay": [{"id": each.id, **asdict(each)} for each in self.by_essay],
        }


def evaluation_of(
    request: Request,
    records: Iterable[Record],
    corpus: str,
    warn: Warn,
    progress: Progress | None = None,
) -> Evaluation:
    """`corpus` is what messages call the records. Essays that the model was fine-tuned on are left out."""
    model = request.model
    # Applies to every method: `auto` runs the model too, and Transeg uses its vectors.
    checkpoint = None if model is None else Checkpoint.open(model)
    classes = request.method.name == "segformer" and checkpoint is not None and checkpoint.config.task == "classes"
    known = true_boundaries(records, corpus, warn, classes=classes)
    learned = essays_learned(checkpoint.folder) if checkpoint else frozenset()
    unseen = [(essay, truth) for essay, truth in known if not essay.is_among(learned)]
    if not unseen:
        raise UserError(f"{model} was fine-tuned on all the essays in {corpus}, so they cannot test it: give others.")
    if left_out := len(known) - len(unseen):
        warn(f"{model} was fine-tuned on {left_out} of the {len(known)} essays, and those are left out.")
    proposals: list[Proposal | None] = []
    errors = []
    for answer in request.attempt([essay for essay, _ in unseen], warn, progress):
        proposals.append(None if isinstance(answer, MethodError) else answer)
        errors += [answer] if isinstance(answer, MethodError) else []
    if len(errors) == len(unseen):
        raise MethodError(errors[0].with_detail) from errors[0].__cause__
    for error in errors:
        warn(error.with_detail)
    if errors:
        warn(f"The method failed on {len(errors):,} of {len(unseen):,} essays, and those are left out of its scores.")
    scored = _evaluation(request.method.name, request.settings, unseen, proposals, corpus, warn)
    labeller = model if request.method.uses_model else None
    answered = [(*case, proposal.segmentation) for case, proposal in zip(unseen, proposals, strict=True) if proposal]
    return replace(scored, labels=label_scores(answered, request.options, labeller, disk_cache=request.disk_cache))


def evaluation_of_predictions(
    predictions: Iterable[Record], name: str, request: Request, records: Iterable[Record], corpus: str, warn: Warn
) -> Evaluation:
    """`name` is what to call the predictions. No method is run, so of `request` only the levels may be set."""
    levels = request.options.levels
    if replace(request, disk_cache=False) != Request.of(levels=levels):
        raise UserError("Predictions are scored as they are, so no method, model or option but levels goes with them.")
    known = true_boundaries(records, corpus, warn)
    found = list(predictions_for([essay for essay, _ in known], predictions, name))
    lacking = [essay.name for (essay, _), each in zip(known, found, strict=True) if each is None]
    if len(lacking) == len(known):
        raise UserError(f"{name} has boundaries for no essay of {corpus}. Essays are matched by their text.")
    if lacking:
        warn(f"{name} lacks {len(lacking):,} of {len(known):,} essays, which are left out: {some_named(lacking)}.")
    if moved := sum(each[1] for each in found if each):
        warn(moved_note(moved))
    proposals = [each[0] if each else None for each in found]
    answered = [(*case, proposal.segmentation) for case, proposal in zip(known, proposals, strict=True) if proposal]
    scored = _evaluation(name, {"levels": levels}, known, proposals, corpus, warn)
    return replace(scored, labels=label_scores(answered, request.options))


def label_scores(
    cases: Sequence[tuple[Essay, Segmentation, Segmentation]],
    options: Options,
    model: str | None = None,
    *,
    disk_cache: bool = False,
) -> LabelScores | None:
    """Each case is an essay, its truth and a method's proposal.

    A `model` that learned labels is asked to label the true segments, so that a wrong cut is not counted twice. Any
    other method is scored on the labels in its proposals.
    """
    essays, truths = [essay for essay, *_ in cases], [truth.within(options.levels) for _, truth, _ in cases]
    found = [proposed.within(options.levels) for *_, proposed in cases]
    if model and Checkpoint.open(model).has_own_labels and any(truth.guesses for truth in truths):
        segmenter = segformer_for("", model, disk_cache=disk_cache)
        found = [segmenter.labelled(essay, truth, options) for essay, truth in zip(essays, truths, strict=True)]
    return LabelScores.of(all_as_scored(essays, truths), all_as_scored(essays, found))


def _evaluation(
    method: str,
    settings: dict[str, Any],
    known: Sequence[tuple[Essay, Segmentation]],
    answers: Sequence[Proposal | None],
    corpus: str,
    warn: Warn,
) -> Evaluation:
    pairs = list(zip(known, answers, strict=True))
    essays, truths, proposals = zip(*((*case, proposal) for case, proposal in pairs if proposal), strict=True)
    coarser = range(1, settings["levels"])
    outlines = [truth.with_levels_from_paths() for truth in truths] if coarser else truths
    if coarser and all(each.depth == 1 for each in outlines):
        warn(f"No essay in {corpus} has levels, so every true boundary counts as one of level 1.")
    found, trivial = [each.segmentation for each in proposals], baselines(essays)

    def scored(level: int | None) -> Scored:
        references = all_as_scored(essays, outlines, level)
        return Scored(
            scores=estimate(references, all_as_scored(essays, found, level)),
            baselines={name: estimate(references, cuts) for name, cuts in trivial.items()},
        )

    scores = essay_scores(all_as_scored(essays, truths), all_as_scored(essays, found))
    return Evaluation(
        **vars(scored(None)),
        by_level={level: scored(level) for level in coarser},
        by_essay=[
            EssayResult(
                **vars(score), id=str(essay.id), boundaries=list(own.boundaries), true_boundaries=list(truth.boundaries)
            )
            for score, essay, own, truth in zip(scores, essays, found, truths, strict=True)
        ],
        left_out=[str(essay.id) for (essay, _), proposal in pairs if proposal is None],
        essays=len(essays),
        method=method,
        models=sorted({proposal.model for proposal in proposals if proposal.model}),
        settings=settings,
    )


def _values(figures: dict[str, Estimate]) -> dict[str, float | None]:
    return {name: figure.value for name, figure in figures.items()}
