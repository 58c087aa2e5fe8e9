"""A teacher is a method whose proposals a fine-tuning learns from, on essays that nobody has finished."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

from segformer.corpus.errors import UserError
from segformer.corpus.measures.scored import has_text
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.model.methods.cost import Cost
from segformer.model.methods.protocol import Method, MethodError
from segformer.model.methods.registry import methods, try_for_all
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress
from segformer.model.training.finetuning.dataset import Corrected, Dataset, is_held_out
from segformer.model.training.finetuning.report import Teaching

TEACHER_ESSAYS = 200
"""By default, a teacher labels no more. A language model is paid for each."""


@dataclass(frozen=True)
class Teacher:
    name: str
    method: Method | None = None
    """None for predictions from a file, which cannot be run."""
    most: int = TEACHER_ESSAYS

    @classmethod
    def named(cls, name: str, most: int = TEACHER_ESSAYS) -> Self:
        """A name that is not in the registry stands for stored predictions."""
        return cls(name, methods().get(name), most)

    def _chosen(self, dataset: Dataset, unfinished: Iterable[Record]) -> list[Record]:
        """The first essays that it can label. None of them tests the model now, or will once it is finished."""
        taken = {name for essay, _ in (*dataset.learning, *dataset.testing) for name in essay.hashes}
        languages = dataset.languages

        def is_usable(record: Record) -> bool:
            essay = record.essay
            if essay.language not in languages or not has_text(essay) or essay.is_among(taken):
                return False
            if dataset.holds_out and is_held_out(essay.hash):
                return False
            if self.method is None and self._stored(record, dataset.options) is None:
                return False
            taken.update(essay.hashes)
            return True

        if chosen := list(islice(filter(is_usable, unfinished), self.most)):
            return chosen
        lack = "no essay" if self.method else "no method of that name, and no essay with its predictions"
        raise UserError(
            f"The teacher {self.name} has nothing to teach: there is {lack} that is unfinished, in the language of the "
            "finished ones, and not held out for testing."
        )

    def cost(self, dataset: Dataset, unfinished: Iterable[Record]) -> Cost | None:
        """What `teach` would cost. None for a method that is free."""
        if self.method is None or self.method.cost is None:
            return None
        essays = self._to_ask(self._chosen(dataset, unfinished), dataset.options)
        return self.method.cost(essays, dataset.options, disk_cache=True)

    def teach(
        self, dataset: Dataset, unfinished: Iterable[Record], progress: Progress, tell: Callable[[str], None]
    ) -> Dataset:
        """Adds the teacher's segmentations to the dataset. Stored ones are reused, and essays that fail are left out.

        Before any text is sent elsewhere, `tell` gets a notice for the user.
        """
        chosen = self._chosen(dataset, unfinished)
        if self.method and self.method.where_text_goes:
            tell(f"{self.method.where_text_goes} {self.cost(dataset, chosen) or ''}".strip())
        labelled = [
            Corrected(each.essay, proposal.segmentation)
            for each in chosen
            if (proposal := self._stored(each, dataset.options))
        ]
        essays, failures = self._to_ask(chosen, dataset.options), []
        answers = try_for_all(essays, dataset.options, self.method or self.name, disk_cache=True)
        activity = "Asking the teacher"
        progress(activity, 0, len(essays))
        for done, (essay, answer) in enumerate(zip(essays, answers, strict=True), 1):
            if isinstance(answer, MethodError):
                failures.append(answer)
            else:
                labelled.append(Corrected(essay, answer.segmentation))
            progress(activity, done, len(essays))
        if not labelled:
            raise MethodError.summary(failures, len(essays))
        return replace(
            dataset,
            model_labelled=sorted(labelled, key=lambda each: each.essay.hash),
            teaching=Teaching(self.name, len(labelled), len(failures)),
        )

    def _to_ask(self, chosen: Sequence[Record], options: Options) -> list[Essay]:
        return [each.essay for each in chosen if self._stored(each, options) is None]

    def _stored(self, record: Record, options: Options) -> Proposal | None:
        """Its latest proposal. A method that can be run is asked again if that was for other levels or sizes."""
        wanted = {"granularity": options.granularity, "levels": options.levels} if self.method else {}
        own = (each for each in reversed(record.proposals) if each.method == self.name and not each.is_imported)
        return next((p for p in own if all(p.settings.get(name, v) == v for name, v in wanted.items())), None)
