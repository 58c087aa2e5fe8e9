"""The segmenters that an evaluation or a round of judging compares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from segformer.annotations.identity.people import Person
from segformer.annotations.model_versions import Version, list_versions
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.models import version_folder
from segformer.model.checkpoints.archive import essays_learned
from segformer.model.checkpoints.checkpoint import SHIPPED_NAMES, Checkpoint
from segformer.model.methods.registry import methods, propose_for_all
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

_SHIPPED = {f"SegFormer ({name})": name for name in SHIPPED_NAMES}


@dataclass(frozen=True)
class Entry:
    """A contender's segmentations of some essays. `detail` gives the checkpoints' hashes and the settings."""

    name: str
    detail: str
    segmentations: Sequence[Segmentation]

    def only(self, numbers: Iterable[int]) -> Self:
        return replace(self, segmentations=[self.segmentations[number] for number in numbers])


@dataclass(frozen=True)
class Contender:
    name: str
    method: str = "segformer"
    model: str | None = None
    options: Options = field(default_factory=Options)

    def run(self, essays: Sequence[Essay], progress: Progress | None = None) -> Entry:
        proposals = []
        for proposal in propose_for_all(essays, self.options, self.method, self.model, progress, disk_cache=True):
            proposals.append(proposal)
            if progress:
                progress(f"Segmenting with {self.name}", len(proposals), len(essays))
        return Entry(self.name, self._detail(proposals), [proposal.segmentation for proposal in proposals])

    def _detail(self, proposals: Sequence[Proposal]) -> str:
        models = sorted({f"{each.model} {each.model_hash[:8]}" for each in proposals if each.model_hash})
        paragraphs = [] if self.options.paragraphs else ["no paragraphs"]
        levels = [f"{self.options.levels} levels"] if self.options.levels > 1 else []
        return ", ".join([*models, f"granularity {self.options.granularity}", *levels, *paragraphs])


def learned_by(contenders: Iterable[Contender]) -> set[str]:
    """The hashes of the essays that any contender was fine-tuned on. Scoring on them would favour it."""
    folders = (Checkpoint.open(each.model).folder for each in contenders if each.model)
    return {essay for folder in folders for essay in essays_learned(folder)}


def contender_names(database: Database, actor: Person, project_id: int) -> list[str]:
    """Every method, the project's own models, and the shipped checkpoints."""
    return [*(each.title for each in methods().values()), *_versions(database, actor, project_id), *_SHIPPED]


def contender_named(database: Database, actor: Person, project_id: int, name: str, options: Options) -> Contender:
    """`name` is one of `contender_names` or, for a local user only, the folder of a checkpoint."""
    if method := {each.title: each.name for each in methods().values()}.get(name):
        return Contender(name, method, options=options)
    if version := _versions(database, actor, project_id).get(name):
        return Contender(name, model=str(version_folder(database, actor, project_id, version)), options=options)
    if name not in _SHIPPED and not actor.is_local:
        raise UserError(f"There is no segmenter named {name!r}.")
    return Contender(name, model=_SHIPPED.get(name, name), options=options)


def _versions(database: Database, actor: Person, project_id: int) -> dict[str, Version]:
    return {f"SegFormer (version {each.number})": each for each in list_versions(database, actor, project_id)}
