"""A whole fine-tuning: from corrected essays to a checkpoint, with its report, in a folder."""

import shutil
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mode

from segformer.corpus.measures.metrics import score
from segformer.corpus.measures.scored import all_as_scored, as_scored
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.checkpoints.archive import atomic_folder, essays_learned
from segformer.model.checkpoints.checkpoint import LABELS, Checkpoint
from segformer.model.labelling.labeller import Labeller, common_labels
from segformer.model.methods.registry import segformer_for
from segformer.model.methods.segformer.scale import PAPER_ODDS, shifted
from segformer.model.methods.segformer.segmenter import SegFormerSegmenter
from segformer.model.network.config import ModelConfig, threshold_name
from segformer.model.segmenting.levels import at_level
from segformer.model.segmenting.options import Granularity
from segformer.model.segmenting.progress import Progress
from segformer.model.training import loop
from segformer.model.training.assembly import new_learner, write_checkpoint
from segformer.model.training.corpora import Corpus
from segformer.model.training.examples import Example
from segformer.model.training.finetuning import choices
from segformer.model.training.finetuning.comparison import Comparison, LabelComparison
from segformer.model.training.finetuning.dataset import Corrected, Dataset
from segformer.model.training.finetuning.report import Point, Report
from segformer.model.training.learner import Learner, windows_in
from segformer.model.training.recipe import THRESHOLDS, Recipe
from segformer.model.training.validation import mean_costs, sweep

POINTS = 10

ByScale = Mapping[Granularity, Sequence[Example]]
"""The same essays at each scale that is trained, the finest last."""


def finetune(
    dataset: Dataset,
    output: Path,
    *,
    adapter: bool = False,
    seed: int = 0,
    in_use: Callable[[str], str | None] | None = None,
    progress: Progress = lambda *_: None,
    on_point: Callable[[Point], None] = lambda _: None,
) -> Report:
    """`output` is written whole or not at all. The callbacks may raise to cancel.

    `in_use` gives, for a language, the model to compare with. By default that is the base.
    """
    began, base = time.monotonic(), dataset.base
    original = segformer_for("", str(base.folder), progress, disk_cache=True)
    by_scale, taught = (_examples_by_scale(dataset, some) for some in (dataset.learning, dataset.model_labelled))
    *_, (finest, examples) = by_scale.items()
    if not adapter:
        # Fills the vector cache, using the encoder that the test will use too.
        original.vectors(windows_in(base.config, [*examples, *taught[finest]]), progress)
    # Learning to tell the labels apart helps the network with the boundaries. `_learn_labels` gives the labels.
    labels = choices.labels_of(examples)
    config = replace(
        base.config,
        languages_trained=dataset.languages,
        topics=labels or base.config.topics,
        granularity_thresholds={},
        fixed_scale=not base.config.learns_scales,
    )
    trainer = _Trainer(base, config, adapter, seed, progress, on_point, [])
    learner, thresholds = trainer.train(by_scale, taught)
    if labels and config.task == "classes":
        alike = [each for each in taught[finest] if any(section.label in labels for section in each.sections)]
        trainer.train_labels(learner, [*examples, *alike])

    with atomic_folder(output) as draft:
        write_checkpoint(learner, _with_thresholds(config, thresholds), draft, base)
        new = SegFormerSegmenter(Checkpoint.open(draft), None if adapter else original.vectors)
        if config.task != "classes":
            labels = _learn_labels(dataset, new, progress)
            new = SegFormerSegmenter(Checkpoint.open(draft), new.vectors)
        old = [
            segformer_for(each.essay.language, in_use(each.essay.language), progress, disk_cache=True)
            if in_use
            else original
            for each in dataset.testing
        ]
        *by_level, comparison = _compared(dataset, old, new, progress)
        report = Report(
            base=base.name,
            base_hash=base.hash,
            compared_with=" and ".join(sorted({each.name for each in old})),
            essays=len(examples),
            teaching=dataset.teaching,
            left_out=dataset.left_out,
            labels=labels,
            adapter=adapter,
            seed=seed,
            threshold=thresholds[examples[0].scale(config)],
            comparison=replace(comparison, labels=_labels_compared(dataset, old, new)),
            by_level=tuple(by_level),
            seconds=round(time.monotonic() - began, 1),
            curve=tuple(trainer.curve),
        )
        learned = {name for essay, _ in (*dataset.learning, *dataset.model_labelled) for name in essay.hashes}
        report.write(draft, essays_learned(base.folder) | learned)
    return report


def _examples_by_scale(dataset: Dataset, essays: Sequence[Corrected]) -> ByScale:
    """A network without a scale input can learn only one scale, so it gets the finest."""
    options, learns_scales = dataset.options, dataset.base.config.learns_scales
    levels = range(1 if learns_scales else options.levels, options.levels + 1)
    return {
        scale: [replace(Example.of(essay, dataset.at(truth, level)), granularity=scale) for essay, truth in essays]
        for level in levels
        for scale in [at_level(options, level).granularity if learns_scales else "auto"]
    }


@dataclass(frozen=True)
class _Trainer:
    base: Checkpoint
    config: ModelConfig
    adapter: bool
    seed: int
    progress: Progress
    on_point: Callable[[Point], None]
    curve: list[Point]

    def train(self, by_scale: ByScale, taught: ByScale) -> tuple[Learner, dict[Granularity, float]]:
        """Returns the learner and each scale's threshold. An adapter is trained only once, because it is slow.

        `taught` are the essays that a teacher labelled. None of those is set aside.
        """

        def with_taught(scales: Iterable[Sequence[Example]]) -> list[list[Example]]:
            return [[*own, *others] for own, others in zip(scales, taught.values(), strict=True)]

        parts = [choices.split_off_validation(examples) for examples in by_scale.values()]
        training, finest_aside = parts[-1]
        rehearses = len(training) + len(finest_aside) < choices.REHEARSED_UNDER and not self.adapter
        learner = self._trained(with_taught(training for training, _ in parts), finest_aside, final=not rehearses)

        def threshold(aside: Sequence[Example]) -> float:
            costs = mean_costs(aside, sweep(learner, aside, THRESHOLDS), Recipe())
            return choices.chosen_threshold(costs, len(aside), self._usual(aside))

        thresholds: dict[Granularity, float] = {}
        for examples, (_, aside) in zip(by_scale.values(), parts, strict=True):
            thresholds |= dict.fromkeys((example.scale(self.config) for example in examples), threshold(aside))
        return self._trained(with_taught(by_scale.values()), [], final=True) if rehearses else learner, thresholds

    def train_labels(self, learner: Learner, examples: Sequence[Example]) -> None:
        """Trains only the network's topic classifier, by which a model for classes places its boundaries."""
        for name, parameter in learner.named_parameters():
            parameter.requires_grad_(name.startswith("network.topic."))
        recipe = choices.recipe_for_labels(len(examples), self.config, self.seed)
        essays = [Corpus(examples, scale="auto")]
        loop.fit(learner, essays, [], recipe, lambda now: self.progress("Learning the labels", now.step, now.steps))

    def _usual(self, examples: Sequence[Example]) -> float:
        if not self.config.learns_scales:
            return self.config.thresholds["peak"]
        shown = 2 * sum(example.shows_paragraphs for example in examples) >= len(examples)
        scale = mode(example.scale(self.config) for example in examples)
        return self.config.scale_thresholds[threshold_name(scale, shown)]

    def _trained(self, scales: Sequence[Sequence[Example]], aside: Sequence[Example], *, final: bool) -> Learner:
        """Keeps the last weights. On so few essays, the best step would only be the luckiest."""
        training = scales[-1]
        recipe = choices.recipe_for(len(training), self.config, adapter=self.adapter, seed=self.seed)
        corpora = [Corpus(examples, scale="auto") for examples in scales]
        kept = choices.scales_to_replay(self.config, [examples[0].granularity for examples in scales])
        corpora += [Corpus(choices.replay_examples(training, scale), scale="auto") for scale in kept]
        recipe = replace(recipe, teacher_weight=1, teacher_scales=kept)
        teacher = self.base if kept else None
        learner = new_learner(
            self.config, recipe, training, self.base, self.progress, held_out=aside, teacher=teacher, disk_cache=True
        )
        usual, truth = self._usual(training), [example.segmentation for example in aside]
        losses: list[float] = []

        def add_point(epoch: float) -> None:
            pk = score(truth, sweep(learner, aside, [usual])[usual]).pk if aside else None
            self.curve.append(Point(final, round(epoch, 2), sum(losses) / len(losses) if losses else None, pk))
            self.on_point(self.curve[-1])
            losses.clear()

        def after_step(report: loop.Report) -> None:
            self.progress("Learning" if final else "Rehearsing", report.step, report.steps)
            losses.append(report.loss or 0.0)
            if report.step * POINTS % report.steps < POINTS:
                add_point(recipe.epochs * report.step / report.steps)

        if aside:
            add_point(0)
        loop.fit(learner, corpora, [], recipe, after_step)
        return learner


def _learn_labels(dataset: Dataset, model: SegFormerSegmenter, progress: Progress) -> tuple[str, ...]:
    """Writes a labeller into the model's folder, and returns its labels. Without any, the base's labeller is kept."""
    levels, file = dataset.options.levels, model.checkpoint.folder / LABELS
    scheme = common_labels(unit.label for _, truth in dataset.learning for unit in truth.within(levels).units())
    essays = [each for each in (*dataset.learning, *dataset.model_labelled) if scheme and each.segmentation.guesses]
    outlines = []
    for done, (essay, truth) in enumerate(essays, 1):
        outlines += model.outlines(essay, truth.within(levels))
        progress("Learning the labels", done, len(essays))
    labeller = Labeller.fit(outlines, scheme)
    if labeller.labels:
        labeller.write(file)
    elif (dataset.base.folder / LABELS).exists():
        shutil.copyfile(dataset.base.folder / LABELS, file)
    return labeller.labels


def _with_thresholds(config: ModelConfig, taught: Mapping[Granularity, float]) -> ModelConfig:
    """Sets the thresholds of the trained scales. The other scales keep theirs."""
    if config.learns_scales:
        own = {threshold_name(scale, shown): peak for scale, peak in taught.items() for shown in (True, False)}
        return replace(config, scale_thresholds=config.scale_thresholds | own)
    peak = taught["auto"]
    return replace(config, thresholds={**config.thresholds, "peak": peak, "paper": shifted(peak, PAPER_ODDS)})


def _labels_compared(
    dataset: Dataset, old: Sequence[SegFormerSegmenter], new: SegFormerSegmenter
) -> LabelComparison | None:
    """Both models label the true segments of the test essays."""
    essays, options = [each.essay for each in dataset.testing], dataset.options
    truths = [each.segmentation.within(options.levels) for each in dataset.testing]
    before, after = (
        [model.labelled(essay, truth, options) for model, essay, truth in zip(models, essays, truths, strict=True)]
        for models in (old, [new] * len(old))
    )
    return LabelComparison.of(*(all_as_scored(essays, side) for side in (truths, before, after)))


def _compared(
    dataset: Dataset, old: Sequence[SegFormerSegmenter], new: SegFormerSegmenter, progress: Progress
) -> list[Comparison]:
    """One comparison for each level, from the top."""
    testing = dataset.testing
    before: list[Segmentation] = []
    after: list[Segmentation] = []
    for done, ((essay, _), earlier) in enumerate(zip(testing, old, strict=True)):
        progress("Testing", done, len(testing))
        for found, segmenter in ((before, earlier), (after, new)):
            found.append(next(segmenter.propose([essay], dataset.options)).segmentation)
    progress("Testing", len(testing), len(testing))
    sides = [each.segmentation for each in testing], before, after

    def flat(side: Sequence[Segmentation], level: int) -> list[Segmentation]:
        return [
            as_scored(dataset.at(each, level), essay.excluded) for (essay, _), each in zip(testing, side, strict=True)
        ]

    return [Comparison.of(*(flat(side, level) for side in sides)) for level in range(1, dataset.options.levels + 1)]
