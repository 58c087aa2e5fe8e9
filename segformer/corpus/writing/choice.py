"""Which essays are exported, and whose segmentation of them, and at which level."""

from dataclasses import dataclass, replace
from typing import Literal

from segformer.corpus.errors import UserError
from segformer.corpus.formats.parts.layers import Entry, Layer
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import IMPORTED
from segformer.corpus.values.record import Record
from segformer.corpus.writing.options import Whose


@dataclass(frozen=True, kw_only=True)
class Choice:
    """`best` is what `Record.with_best_as_main` chooses. `everybody` uses that too if nobody has finished the essay."""

    whose: Whose | Literal["annotator"] = "best"
    annotator: str | None = None
    finished_only: bool = False
    """Only essays that a person has finished."""
    languages: tuple[str, ...] = ()
    essay_ids: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if (self.whose == "annotator") != bool(self.annotator):
            raise UserError("To export one annotator's work, give the name and no other choice of whose work.")

    def part_of(self, record: Record) -> Record | None:
        """The record narrowed to the chosen work, or None if the essay is not chosen."""
        if not self._takes(record.essay) or (self.finished_only and not (record.gold or record.opinions)):
            return None
        return self._narrowed(record).with_best_as_main()

    def entry(self, record: Record) -> Entry | None:
        """Builds the entry for a record from `part_of`. Returns None if it lacks the chosen segmentation."""
        independent = [each for each in record.opinions if each not in self.copies_left_out(record)]
        people = [*independent, *filter(None, [record.gold])] if self.whose == "everybody" else []
        views = [record.with_annotation_as_main(each) for each in people] or [record]
        layers = tuple(filter(None, map(Layer.main_of, views)))
        return Entry(record, layers) if layers or self.whose in ("best", "everybody") else None

    def leaves_out_gold(self, record: Record) -> bool:
        """Whether the essay's gold would be exported, if it were not outdated."""
        return bool(record.outdated_gold) and self.whose in ("best", "gold", "everybody") and self._takes(record.essay)

    def copies_left_out(self, record: Record) -> list[Annotation]:
        """The copies to omit: exported beside other annotations, they would look like independent work."""
        copies = [each for each in record.opinions if each.is_copy and self.whose == "everybody"]
        return copies if record.gold or len(copies) < len(record.opinions) else copies[:-1]

    def _takes(self, essay: Essay) -> bool:
        return (not self.languages or essay.language in self.languages) and (
            not self.essay_ids or essay.id in self.essay_ids
        )

    def _narrowed(self, record: Record) -> Record:
        """Keeps only the chosen work. An annotation keeps the proposals, because its history refers to them."""
        if self.whose in ("best", "everybody"):
            return record
        if self.whose == "model":
            return Record(essay=record.essay, proposals=tuple(p for p in record.proposals if p.method != IMPORTED))
        own = tuple(each for each in record.opinions if each.annotator == self.annotator)
        kept = own if self.whose == "annotator" else tuple(filter(None, [record.gold]))
        return replace(record, annotations=kept) if kept else Record(essay=record.essay)


def at_level(record: Record, level: int) -> Record:
    """Flattens every segmentation to that level, and drops the history of finer boundaries."""

    def annotation(given: Annotation) -> Annotation:
        finer = {start for start, each in given.segmentation.levels.items() if each > level}
        finest = {each.start: each for each in given.proposed_labels if each.level <= level}
        labels = given.segmentation.guesses
        # A flat segment has the finest of its labels.
        shown = (
            each for each in finest.values() if not any((each.start, n + 1) in labels for n in range(each.level, level))
        )
        return replace(
            given,
            proposed_labels=tuple(replace(each, level=1) for each in shown),
            segmentation=given.segmentation.at(level),
            moves=tuple((origin, start) for origin, start in given.moves if start not in finer),
            sources=tuple((start, index) for start, index in given.sources if start not in finer),
            undecided=tuple(start for start in given.undecided if start not in finer),
        )

    return replace(
        record,
        segmentation=record.segmentation and record.segmentation.at(level),
        proposals=tuple(each.at(level) for each in record.proposals),
        annotations=tuple(map(annotation, record.annotations)),
    )
