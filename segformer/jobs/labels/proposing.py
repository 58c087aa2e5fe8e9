"""Chooses the label to propose for each segment of an open essay, as the person has cut it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from segformer.annotations.editor.editing import Workspace
from segformer.annotations.errors import ForbiddenError
from segformer.annotations.identity.people import Person
from segformer.annotations.library.labelled_work import work_to_learn
from segformer.annotations.library.projects import get_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.annotation import CLASSIFIER, DESCRIPTIONS, ProposedLabel
from segformer.corpus.values.segmentation import Guesses, Segmentation
from segformer.corpus.values.topics import asks_for_topics, without_topics
from segformer.jobs.labels.learning import MOST_ESSAYS, Task, TrainedClassifier, classifier_for, encoder_for
from segformer.jobs.models import project_model, project_options
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.labelling.descriptions import DescribedLabels
from segformer.model.labelling.features import Outline
from segformer.model.labelling.labeller import Labeller
from segformer.model.methods import registry


@dataclass(frozen=True)
class LabelProposals:
    labels: tuple[ProposedLabel, ...] = ()
    is_learning: bool = False
    """Whether a newer classifier is on its way, so that it is worth asking again."""


def propose_labels(
    database: Database, actor: Person, workspace: Workspace, segmentation: Segmentation, origins: Mapping[int, int]
) -> LabelProposals:
    """`origins` gives, for each boundary that was moved, where the proposal has it."""
    if workspace.blind:
        raise ForbiddenError("This essay is annotated without the model.")
    if not workspace.project.proposes_labels:
        return LabelProposals()
    sources = _Sources(database, actor, workspace, segmentation, origins)
    project = sources.project
    found: dict[tuple[int, int], ProposedLabel] = {}
    units = {(unit.sentences.start, unit.level) for unit in segmentation.units()}
    for name, guesses in sources.best_first():
        for unit in units & guesses.keys() - found.keys():
            label = project.renamed_labels.get(guesses[unit].label, guesses[unit].label)
            if label in project.labels or not project.closed_labels:
                found[unit] = ProposedLabel(*unit, label, name, guesses[unit].probability)
        if len(found) == len(units):
            break
    return LabelProposals(tuple(found[unit] for unit in sorted(found)), sources.is_learning)


class _Sources:
    def __init__(
        self,
        database: Database,
        actor: Person,
        workspace: Workspace,
        segmentation: Segmentation,
        origins: Mapping[int, int],
    ) -> None:
        self.database, self.actor, self.workspace = database, actor, workspace
        self.essay, self.segmentation, self.origins = workspace.essay, segmentation, origins
        self.project = get_project(database, actor, workspace.project.id)
        self.model = registry.sentence_model(self.essay.language)
        self.is_learning = False

    def best_first(self) -> Iterator[tuple[str, Guesses]]:
        """Each proposer's name and guesses. A later one is only computed if the earlier ones leave a segment open."""
        proposal = self.workspace.proposal
        if proposal and not (proposal.is_imported or proposal.is_segformers):
            yield proposal.model or proposal.method, self._followed(proposal.segmentation)
        only = "en" if self.essay.language == "en" else None  # The multilingual encoder learns across languages.
        allowed = work_to_learn(self.database, self.actor, self.workspace.essay_id, 4 * MOST_ESSAYS, only)
        learned: TrainedClassifier | None = TrainedClassifier(Labeller({}))
        if allowed.work:
            task = Task(work=allowed.work, scheme=self.project.labels, levels=self.project.levels, model=self.model)
            learned, self.is_learning = classifier_for(self.database, self.project.id, task)
        if learned is None:
            return
        if learned.labeller.labels:
            # Where it proposes nothing, it has learned that people give no label.
            yield CLASSIFIER, learned.labeller.guesses(self._outlines)
            return
        if not allowed.is_own:  # A fine-tuned model has learned from other people too.
            yield from self._by_model()
            if proposal and proposal.is_segformers:
                yield proposal.model or proposal.method, self._followed(without_topics(proposal).segmentation)
        yield from self._by_descriptions(learned)

    @cached_property
    def _outlines(self) -> list[Outline]:
        return encoder_for(self.database, self.model).outlines(self.essay, self.segmentation)

    def _followed(self, proposed: Segmentation) -> Guesses:
        """A proposal's labels, on the segments that start where it proposed or were moved from there."""
        guesses, levels, found = proposed.guesses, {0: 1, **proposed.levels}, {}
        vacated = levels.keys() - set(self.segmentation.starts)
        for segment in self.segmentation.segments:
            origin = self.origins[segment.start] if self.origins.get(segment.start) in vacated else segment.start
            for level in range(segment.level, self.project.levels + 1):
                # Like a person's label, the first one stays with its boundary when the level changes.
                if guess := guesses.get((origin, levels.get(origin, 0) if level == segment.level else level)):
                    found[segment.start, level] = guess
        return found

    def _by_model(self) -> Iterator[tuple[str, Guesses]]:
        model = project_model(self.database, self.actor, self.project.id, self.essay.language)
        has_own = model is not None and Checkpoint.open(model).has_own_labels
        if has_own or asks_for_topics(self.project.labels):
            segmenter = registry.segformer_for(self.essay.language, model)
            guesses = segmenter.guesses(self.essay, self.segmentation, project_options(self.project))
            yield (
                segmenter.name,
                {at: each for at, each in guesses.items() if has_own or each.label in self.project.labels},
            )

    def _by_descriptions(self, learned: TrainedClassifier) -> Iterator[tuple[str, Guesses]]:
        if len(self.project.label_descriptions) > 1:
            descriptions = {label: self.project.label_descriptions.get(label, "") for label in self.project.labels}
            described = DescribedLabels(descriptions, encoder_for(self.database, self.model).vectors.meanings)
            if not described.fail_on(learned.outlines):
                yield DESCRIPTIONS, described.guesses(self._outlines)
