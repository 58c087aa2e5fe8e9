"""The segmenters that an evaluation or a round of judging compares."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from segformer.annotations.identity.people import Person
from segformer.annotations.library.other_methods import prediction_names
from segformer.annotations.model_versions import Version, list_versions
from segformer.annotations.storage.database import Database
from segformer.corpus.counting import counted, some_named
from segformer.corpus.errors import UserError
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.guidance import with_project_guidance
from segformer.jobs.models import version_folder
from segformer.model.checkpoints.archive import essays_learned
from segformer.model.checkpoints.checkpoint import SHIPPED_NAMES, Checkpoint
from segformer.model.methods.protocol import Method, MethodError
from segformer.model.methods.registry import everyday_methods, methods, try_for_all
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

_SHIPPED = {f"SegFormer ({name})": name for name in SHIPPED_NAMES}


@dataclass(frozen=True)
class Entry:
    """A contender's segmentations of some essays. `detail` gives the checkpoints' hashes and the settings."""

    name: str
    detail: str
    segmentations: Mapping[int, Segmentation]
    """By the essay's place in the list that was given. One that it has no proposal for is missing."""
    missing: str = ""
    """A note that counts and names those."""


@dataclass(frozen=True)
class Contender:
    name: str
    method: str | Method = "segformer"
    model: str | None = None
    options: Options = field(default_factory=Options)
    from_file: bool = False
    """Its proposals are the imported predictions of this name, so nothing is run."""

    def run(self, records: Sequence[Record], progress: Progress | None = None) -> Entry:
        if self.from_file:
            return self._stored(records)
        essays, proposals, errors = [record.essay for record in records], {}, []
        answers = try_for_all(essays, self.options, self.method, self.model, progress, disk_cache=True)
        for number, answer in enumerate(answers):
            if isinstance(answer, MethodError):
                errors.append(answer)
            else:
                proposals[number] = answer
            if progress:
                progress(f"Segmenting with {self.name}", number + 1, len(essays))
        found = {number: proposal.segmentation for number, proposal in proposals.items()}
        missing = str(MethodError.summary(errors, len(essays))) if errors else ""
        return Entry(self.name, self._detail(list(proposals.values())), found, missing)

    def _stored(self, records: Sequence[Record]) -> Entry:
        stored = [record.predictions.get(self.name) for record in records]
        lacking = [record.essay.name for record, each in zip(records, stored, strict=True) if each is None]
        missing = f"{self.name} has no prediction for {counted(len(lacking), 'essay')}: {some_named(lacking)}."
        found = {number: each.segmentation for number, each in enumerate(stored) if each}
        return Entry(self.name, "predictions from a file", found, missing if lacking else "")

    def _detail(self, proposals: Sequence[Proposal]) -> str:
        models = sorted({f"{each.model} {each.model_hash[:8]}" for each in proposals if each.model_hash})
        paragraphs = [] if self.options.paragraphs else ["no paragraphs"]
        levels = [f"{self.options.levels} levels"] if self.options.levels > 1 else []
        return ", ".join([*models, f"granularity {self.options.granularity}", *levels, *paragraphs])


def answered_by_all(entries: Sequence[Entry], essays: int) -> tuple[list[int], str]:
    """The places of the essays on which all can be compared, and a note on the others."""
    missing = " ".join(each.missing for each in entries if each.missing)
    numbers = [number for number in range(essays) if all(number in each.segmentations for each in entries)]
    if not numbers:
        raise UserError(f"No essay has a proposal from every chosen segmenter. {missing}")
    return numbers, missing


def learned_by(contenders: Iterable[Contender]) -> set[str]:
    """The hashes of the essays that any contender was fine-tuned on. Scoring on them would favour it."""
    folders = (Checkpoint.open(each.model).folder for each in contenders if each.model)
    return {essay for folder in folders for essay in essays_learned(folder)}


def contender_names(database: Database, actor: Person, project_id: int) -> list[str]:
    """The everyday methods, the imported predictions, the project's own models, and the shipped checkpoints."""
    own = database, actor, project_id
    titles = (each.title for each in everyday_methods().values())
    return list(dict.fromkeys([*titles, *prediction_names(*own), *_versions(*own), *_SHIPPED]))


def method_called(name: str) -> Method | None:
    """Finds a method by its title or its name."""
    return next((each for each in methods().values() if name in (each.title, each.name)), None)


def contender_named(database: Database, actor: Person, project_id: int, name: str, options: Options) -> Contender:
    """`name` is one of `contender_names` or any method's name. Someone at the server may also give a folder."""
    if method := method_called(name):
        # Gold that is being scored must not be shown to a language model as an example.
        return Contender(
            method.title, with_project_guidance(database, actor, project_id, method, examples=False), options=options
        )
    if name in prediction_names(database, actor, project_id):
        return Contender(name, options=options, from_file=True)
    if version := _versions(database, actor, project_id).get(name):
        return Contender(name, model=str(version_folder(database, actor, project_id, version)), options=options)
    if name not in _SHIPPED and not actor.is_local:
        raise UserError(f"There is no segmenter named {name!r}.")
    return Contender(name, model=_SHIPPED.get(name, name), options=options)


def _versions(database: Database, actor: Person, project_id: int) -> dict[str, Version]:
    return {f"SegFormer (version {each.number})": each for each in list_versions(database, actor, project_id)}
