"""The record: an essay with all its segmentations. Files and the database are read and written as records."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

from segformer.corpus.errors import InputError
from segformer.corpus.values.annotation import Annotation, Role
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import EXTERNAL, FROM_FILE, IMPORTED, Proposal
from segformer.corpus.values.segmentation import Segmentation


@dataclass(frozen=True)
class Maker:
    """Who or what made a record's main segmentation."""

    kind: Literal["gold", "annotator", "model", "imported"]
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Record:
    """`segmentation` is the main one, or None for an unsegmented essay. Proposals and annotations are oldest first."""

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
            shown = (annotation.proposal, *annotation.suggestions)
            if not all(0 < start < len(self.essay) and index in (None, *shown) for start, index in annotation.sources):
                raise InputError(f"{annotation.annotator}'s sources must each name a gap and a proposal that they saw.")
            if not all(each.label and 0 <= (each.probability or 0) <= 1 for each in annotation.proposed_labels):
                raise InputError(
                    f"{annotation.annotator}'s proposed labels each need a label, and a probability up to 1."
                )
            for index in shown:
                if index is not None and not 0 <= index < len(self.proposals):
                    raise InputError(f"{annotation.annotator}'s annotation names proposal {index}, which is missing.")

    @classmethod
    def proposed(cls, essay: Essay, proposal: Proposal) -> Self:
        return cls(essay=essay, proposals=(proposal,)).with_proposal_as_main(proposal)

    @property
    def gold(self) -> Annotation | None:
        """The gold annotation. None while it is outdated, until its validator confirms it."""
        return None if self.outdated_gold else gold_among(self.annotations)

    @property
    def outdated_gold(self) -> Annotation | None:
        gold = gold_among(self.annotations)
        return gold if gold and gold.gold_state == "outdated" else None

    @property
    def opinions(self) -> tuple[Annotation, ...]:
        """The annotators' finished work."""
        return tuple(each for each in self.annotations if each.finished and each.role == "annotator")

    @property
    def imported(self) -> Proposal | None:
        """The latest boundaries that came in a file without a maker."""
        return next((each for each in reversed(self.proposals) if each.is_imported), None)

    @property
    def predictions(self) -> dict[str, Proposal]:
        """By the method's name, the latest that were imported as its predictions."""
        own = (each for each in self.proposals if isinstance(each.settings.get(FROM_FILE), int))
        return {each.method: each for each in sorted(own, key=lambda each: each.settings[FROM_FILE])}

    @property
    def has_boundaries(self) -> bool:
        return bool(self.segmentation or self.annotations or self.proposals)

    @property
    def is_by_method(self) -> bool:
        """Whether a method made the main segmentation."""
        if self.maker:
            return self.maker.kind == "model"
        made = any(each.segmentation == self.segmentation and not each.is_imported for each in self.proposals)
        return made and not any(each.segmentation == self.segmentation for each in self.annotations)

    @property
    def truth(self) -> Segmentation | None:
        """The reference for training and evaluation: the main segmentation if it qualifies, else the best one.

        A method's output, outdated gold and work in progress (which may hold unjudged boundaries) never qualify.
        """
        both = (self, self.with_best_as_main())
        candidates = (each for each in both if not (each._is_in_progress or each._is_outdated_gold))
        return next((each.segmentation for each in candidates if each.segmentation and not each.is_by_method), None)

    @property
    def _is_in_progress(self) -> bool:
        made = (self.maker and self.maker.name, self.segmentation)
        return {each.finished for each in self.annotations if (each.annotator, each.segmentation) == made} == {False}

    @property
    def _is_outdated_gold(self) -> bool:
        """Whether the main segmentation is outdated gold, as it can be in an old export or the editor's download."""
        outdated = self.outdated_gold
        is_named_gold = self.maker is None or self.maker.kind == "gold"
        return outdated is not None and is_named_gold and outdated.segmentation == self.segmentation

    def with_main_listed(self) -> Self:
        """A copy in which the main segmentation is also in `annotations` or `proposals`, depending on its maker."""
        main, maker = self.segmentation, self.maker or Maker("imported")
        if main is None:
            return self
        if self.is_by_method:
            if any(each.segmentation == main and not each.is_imported for each in self.proposals):
                return self
            made = Proposal(segmentation=main, method=EXTERNAL, model=maker.name)
            return replace(self, proposals=(*self.proposals, made))
        if any(each.segmentation == main for each in self.annotations):
            return self
        if maker.name and maker.kind != "imported":
            role: Role = "validator" if maker.kind == "gold" else "annotator"
            own = Annotation(annotator=maker.name, segmentation=main, role=role)
            return replace(self, annotations=(*self.annotations, own))
        if any(each.segmentation == main and each.is_imported for each in self.proposals):
            return self
        return replace(self, proposals=(*self.proposals, Proposal(segmentation=main, method=IMPORTED)))

    def with_annotation_as_main(self, annotation: Annotation) -> Self:
        kind: Literal["gold", "annotator"] = "gold" if gold_among([annotation]) else "annotator"
        return replace(self, segmentation=annotation.segmentation, maker=Maker(kind, annotation.annotator))

    def with_proposal_as_main(self, proposal: Proposal) -> Self:
        maker = Maker("imported") if proposal.is_imported else Maker("model", proposal.model or proposal.method)
        return replace(self, segmentation=proposal.segmentation, maker=maker)

    def with_best_as_main(self) -> Self:
        """The gold, else the latest finished annotation, else imported boundaries, else the latest proposal.

        Unfinished work and outdated gold are never chosen.
        """
        if annotation := self.gold or _latest(list(self.opinions)):
            return self.with_annotation_as_main(annotation)
        if self.proposals:
            return self.with_proposal_as_main(self.imported or self.proposals[-1])
        return replace(self, segmentation=None, maker=None) if self._is_outdated_gold else self


def gold_among(annotations: Iterable[Annotation]) -> Annotation | None:
    """The latest finished validation that has not been replaced, even if it is outdated."""
    validations = (each for each in annotations if each.finished and each.role == "validator")
    return _latest([each for each in validations if each.gold_state != "replaced"])


def _latest(annotations: list[Annotation]) -> Annotation | None:
    return max(reversed(annotations), key=lambda annotation: annotation.finished_at or "", default=None)
