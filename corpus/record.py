"""An essay with everything that is known about its topics: what files hold and what the database takes and gives."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from corpus.annotation import Annotation
from corpus.errors import InputError
from corpus.essay import Essay
from corpus.proposal import IMPORTED, Proposal
from corpus.segmentation import Segmentation


@dataclass(frozen=True)
class Maker:
    """Who or what made a record's main segmentation."""

    kind: Literal["gold", "annotator", "model", "imported"]
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Record:
    """`segmentation` is the main one, None for a bare text. Proposals and annotations come oldest first."""

    essay: Essay
    segmentation: Segmentation | None = None
    maker: Maker | None = None
    proposals: tuple[Proposal, ...] = ()
    annotations: tuple[Annotation, ...] = ()

    def __post_init__(self) -> None:
        others = [proposal.segmentation for proposal in self.proposals]
        others += [annotation.segmentation for annotation in self.annotations]
        for segmentation in (self.segmentation, *others):
            if segmentation is not None and segmentation.sentence_count != len(self.essay):
                raise InputError(
                    f"The essay has {len(self.essay)} sentences, "
                    f"but a segmentation of it has {segmentation.sentence_count}."
                )
        for annotation in self.annotations:
            for index in (annotation.proposal, *annotation.suggestions):
                if index is not None and not 0 <= index < len(self.proposals):
                    raise InputError(f"{annotation.annotator}'s annotation names proposal {index}, which is missing.")

    @property
    def gold(self) -> Annotation | None:
        """The latest finished validation."""
        return _latest([each for each in self.annotations if each.finished and each.role == "validator"])

    @property
    def opinions(self) -> tuple[Annotation, ...]:
        """The annotators' finished work."""
        return tuple(each for each in self.annotations if each.finished and each.role == "annotator")

    def with_annotation_as_main(self, annotation: Annotation) -> Self:
        kind: Literal["gold", "annotator"] = "gold" if annotation.role == "validator" else "annotator"
        return replace(self, segmentation=annotation.segmentation, maker=Maker(kind, annotation.annotator))

    def with_proposal_as_main(self, proposal: Proposal) -> Self:
        maker = Maker("imported") if proposal.method == IMPORTED else Maker("model", proposal.model or proposal.method)
        return replace(self, segmentation=proposal.segmentation, maker=maker)

    def with_best_as_main(self) -> Self:
        """The gold, else the latest finished annotation, else the latest proposal. Unfinished work is never chosen."""
        if annotation := self.gold or _latest(list(self.opinions)):
            return self.with_annotation_as_main(annotation)
        return self.with_proposal_as_main(self.proposals[-1]) if self.proposals else self


def _latest(annotations: list[Annotation]) -> Annotation | None:
    return max(reversed(annotations), key=lambda annotation: annotation.finished_at or "", default=None)
