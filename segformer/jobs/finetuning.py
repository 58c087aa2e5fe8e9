"""Fine-tuning on a project's corrections, which adds a version of its model."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from segformer.annotations.identity.people import Person
from segformer.annotations.jobs import Job
from segformer.annotations.library.projects import get_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.model_versions import (
    Version,
    add_version,
    count_outdated_gold,
    finished_essays,
    list_versions,
)
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.measures.truth import outdated_gold_note
from segformer.corpus.values.record import Record
from segformer.jobs.guidance import with_project_guidance
from segformer.jobs.models import project_model, project_options, version_folder, version_in_use
from segformer.jobs.queue import submit
from segformer.model.checkpoints.archive import pack
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.cost import Cost
from segformer.model.segmenting.progress import Progress
from segformer.model.training.finetuning.dataset import FEWEST, Corrected, Dataset, is_held_out
from segformer.model.training.finetuning.report import Point
from segformer.model.training.finetuning.teacher import Teacher

Source = Literal["gold", "finished"]
"""Validated essays alone, or also the latest finished annotation of each essay without current gold."""
DEFAULT_SOURCE: Source = "finished"


@dataclass(frozen=True)
class FinishedEssays:
    """The ids of the essays that a fine-tuning would learn from, and of those that would test it."""

    learning: tuple[int, ...]
    testing: tuple[int, ...]
    outdated: int
    """How many essays have gold that is left out, because it is outdated."""

    @property
    def note(self) -> str:
        return outdated_gold_note(self.outdated) if self.outdated else ""

    @property
    def is_enough(self) -> bool:
        return len(self.learning) >= FEWEST

    def __len__(self) -> int:
        return len(self.learning) + len(self.testing)


def essays_by_source(database: Database, actor: Person, project_id: int) -> dict[Source, FinishedEssays]:
    finished = finished_essays(database, actor, project_id)
    outdated = count_outdated_gold(database, actor, project_id)

    def divided(essays: list[tuple[int, str, bool]]) -> FinishedEssays:
        learning = tuple(essay_id for essay_id, text_hash, _ in essays if not is_held_out(text_hash))
        testing = tuple(essay_id for essay_id, text_hash, _ in essays if is_held_out(text_hash))
        return FinishedEssays(learning, testing, outdated)

    return {"finished": divided(finished), "gold": divided([each for each in finished if each[2]])}


def request_finetuning(
    database: Database,
    actor: Person,
    project_id: int,
    source: Source,
    *,
    adapter: bool = False,
    teacher: Teacher | None = None,
) -> Job:
    """Has a worker run `finetune_project`."""
    taught = {"teacher": teacher.name, "teacher_essays": teacher.most} if teacher else {}
    return submit(database, actor, project_id, "finetune", {"source": source, "adapter": adapter, **taught})


def teacher_cost(database: Database, actor: Person, project_id: int, source: Source, teacher: Teacher) -> Cost | None:
    """What the teacher's proposals would take, if it is paid for."""
    if teacher.method is None or teacher.method.cost is None:
        return None
    own = database, actor, project_id
    base = _uploaded_base(*own)
    dataset = _dataset(*own, source, str(version_folder(*own, base)) if base else None)
    return _guided(*own, teacher).cost(dataset, _unfinished(*own))


def finetune_project(
    database: Database,
    actor: Person,
    project_id: int,
    source: Source,
    *,
    adapter: bool = False,
    seed: int = 0,
    model: str | None = None,
    teacher: Teacher | None = None,
    tell: Callable[[str], None] = lambda _: None,
    output: Path | None = None,
    progress: Progress = lambda *_: None,
    on_point: Callable[[Point], None] = lambda _: None,
) -> Version:
    """The new version is compared with the model in use, and is not activated. `output` gets a copy of it."""
    progress("Gathering the corrections", 0, 0)
    own = database, actor, project_id
    base = None if model else _uploaded_base(*own)
    dataset = _dataset(*own, source, str(version_folder(*own, base)) if base else model)
    if teacher:
        dataset = _guided(*own, teacher).teach(dataset, _unfinished(*own), progress, tell)

    progress("Loading the model", 0, 0)
    from segformer.model.training.finetuning.run import finetune

    with tempfile.TemporaryDirectory() as scratch:
        folder, in_use = output or Path(scratch) / "model", partial(project_model, database, actor, project_id)
        report = finetune(
            dataset, folder, adapter=adapter, seed=seed, in_use=in_use, progress=progress, on_point=on_point
        )
        progress("Saving the model", 0, 0)
        return add_version(
            database,
            actor,
            project_id,
            archive=pack(folder),
            hash=Checkpoint.open(folder).hash,
            languages=dataset.languages,
            base_number=base.number if base else None,
            report={**asdict(report), "source": source},
        )


def _dataset(database: Database, actor: Person, project_id: int, source: Source, model: str | None) -> Dataset:
    essays = essays_by_source(database, actor, project_id)[source]
    if not essays:
        advice = " and validate them" if source == "gold" else ", or import them with --annotator"
        lack = f"This project has no {source} essays to learn from: finish some in the editor{advice}."
        raise UserError(f"{lack} {essays.note}".strip())
    records = stream_records(database, actor, project_id, [*essays.learning, *essays.testing])
    # Somebody may have reopened an essay since it was counted, and then its best segmentation is a model's.
    trusted = (each for each in records if each.gold or (source == "finished" and each.opinions))
    corrected = [Corrected(each.essay, each.segmentation) for each in trusted if each.segmentation]
    return Dataset.of(corrected, model, options=project_options(get_project(database, actor, project_id)))


def _guided(database: Database, actor: Person, project_id: int, teacher: Teacher) -> Teacher:
    return replace(
        teacher, method=teacher.method and with_project_guidance(database, actor, project_id, teacher.method)
    )


def _unfinished(database: Database, actor: Person, project_id: int) -> Iterator[Record]:
    records = stream_records(database, actor, project_id)
    return (each for each in records if not any(work.finished for work in each.annotations))


def _uploaded_base(database: Database, actor: Person, project_id: int) -> Version | None:
    """The uploaded model that the model in use descends from, if any.

    A fine-tuning starts from there or from a shipped model, never from the previous fine-tuning, so that mistakes that
    have since been corrected in the annotations are forgotten.
    """
    version = version_in_use(database, actor, project_id)
    if version is None or version.report is None:
        return version
    kept = list_versions(database, actor, project_id)
    return next((each for each in kept if each.number == version.base_number), None)
