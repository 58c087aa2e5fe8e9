"""Counts what an export holds as it is written, and words the warnings for the user."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from segformer.corpus.counting import counted
from segformer.corpus.formats.parts.layers import Entry
from segformer.corpus.measures.agreement import Opinions, agreement, agreement_by_level
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.measures.glossary import down_to
from segformer.corpus.measures.label_agreement import label_agreement
from segformer.corpus.values.partition import SUBSETS, Shares
from segformer.corpus.values.publication import Description
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import LEVELS
from segformer.corpus.writing.choice import Choice
from segformer.corpus.writing.formats import Format

_MOST_LISTED = 30
_LONGEST_LISTED = 60


@dataclass
class Contents:
    shares: Shares | None
    is_complete: bool
    essays: int = 0
    sentences: int = 0
    excluded: int = 0
    """The number of excluded sentences."""
    starts: Counter[int] = field(default_factory=Counter)
    """The segments, by the level at which they start."""
    flattened: int = 0
    """Essays whose levels the format cannot hold."""
    bare: int = 0
    """Essays that are exported without any segmentation."""
    unfinished: int = 0
    """Essays that somebody has begun and nobody has finished."""
    outdated: int = 0
    """Essays whose gold is left out, because an opinion behind it has changed."""
    copies: int = 0
    """Annotations that are left out, because they began as a copy of somebody else's work."""
    blind: int = 0
    """Essays that the person who exports them works on blind."""
    left_out: int = 0
    unsegmented: int = 0
    """Essays left out because they have no segmentation and the format needs one."""
    untimed: int = 0
    """Essays left out because they have no times and the format needs them."""
    languages: Counter[str] = field(default_factory=Counter)
    subsets: Counter[str] = field(default_factory=Counter)
    makers: Counter[Maker] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    proposers: set[tuple[str, str]] = field(default_factory=set)
    opinions: list[Opinions] = field(default_factory=list)
    annotators: set[str] = field(default_factory=set)
    """Everybody who has finished an essay, exported or not."""
    columns: Counter[str] = field(default_factory=Counter)
    """The imported columns that are exported."""
    unpicked_columns: Counter[str] = field(default_factory=Counter)
    unsupported_columns: Counter[str] = field(default_factory=Counter)
    """Columns that were asked for, but that the format cannot hold."""
    notes: int = 0
    """The number of notes that are left out."""
    masked: int = 0
    """Excluded sentences whose characters were replaced."""
    renamed: int = 0
    """Essays whose id is replaced by a pseudonym."""
    hides_names: bool = False
    """Whether people's names were taken out of the guidelines or the labels' descriptions."""

    @property
    def segments(self) -> int:
        return self.starts.total()

    @property
    def segments_by_level(self) -> dict[int, int]:
        """Each level counts those of the coarser levels too. Empty when all are of level 1."""
        finest = max(self.starts, default=1)
        return {level: sum(self.starts[n] for n in LEVELS[:level]) for level in LEVELS[:finest] if finest > 1}

    def add(self, entry: Entry, stored: Record, subset: str | None, format: Format) -> None:
        """`stored` is the entry's record before private data was removed."""
        (self.columns if format.holds_columns else self.unsupported_columns).update(entry.essay.metadata.keys())
        self.unpicked_columns.update(name for name in stored.essay.metadata if name not in entry.essay.metadata)
        if not self.is_complete:
            self.notes += sum(bool(each.note) for work in stored.annotations for each in work.segmentation.segments)
        self.essays += 1
        self.sentences += len(entry.essay)
        self.excluded += len(entry.essay.excluded)
        self.bare += not entry.layers
        is_begun = any(not each.finished for each in stored.annotations)
        self.unfinished += is_begun and not any(layer.by_person for layer in entry.layers)
        self.languages[entry.essay.language] += 1
        self.subsets.update(filter(None, [subset]))
        self.annotators.update(each.annotator for each in stored.opinions)
        for layer in entry.layers:
            self.makers[layer.maker] += 1
            segments = layer.segmentation.segments
            self.starts.update(segment.level for segment in segments)
            self.labels.update(label for each in segments for label in (each.label, *each.sublabels) if label)
            self.actions.update(each.action for each in layer.history)
            proposals = (each.proposal for each in layer.history if each.proposal and not each.proposal.is_imported)
            self.proposers.update((each.model or each.method, each.model_hash or "") for each in proposals)

    def add_opinions(self, record: Record) -> None:
        if len((opinions := Opinions.of(record)).by_annotator) > 1:
            self.opinions.append(opinions)

    def described(self, given: Description) -> Description:
        """Adds the counts and the agreement figures to the description."""
        counts = {"essays": self.essays, "sentences": self.sentences, "excluded sentences": self.excluded}
        counts |= {"segmentations": self.makers.total(), "segments": self.segments}
        counts |= {f"segments at level {level}": count for level, count in self.segments_by_level.items()}
        counts |= {"essays without boundaries": self.bare, "essays whose gold is outdated and left out": self.outdated}
        counts["essays that two or more annotators finished"] = sum(each.comparable for each in self.opinions)
        return replace(
            given,
            counts={what: count for what, count in counts.items() if count},
            agreement={measure: each.text() for measure, each in _agreement(self.opinions)},
            proposers=tuple(sorted(self.proposers)),
        )

    def cautions(self, *, proposals: bool = True) -> Iterator[str]:
        """Warnings about the export's content. Pass `proposals=False` if the user asked for proposals."""
        if proposals and (unchecked := sum(count for maker, count in self.makers.items() if maker.kind == "model")):
            yield f"Essays with the model's proposal, which is marked as the model's: {unchecked:,}."
        if self.outdated:
            yield f"Essays whose gold is outdated, and left out until a validator confirms it: {self.outdated:,}."
        if self.copies:
            yield f"Annotations left out because they began as a copy of somebody else's: {self.copies:,}."
        if self.blind:
            yield f"Essays without their proposals, because you work on them blind: {self.blind:,}."
        if self.unfinished:
            yield f"Essays whose corrections count only once they are marked as done: {self.unfinished:,}."
        if self.unsegmented:
            yield f"Essays left out because this format needs boundaries and they have none: {self.unsegmented:,}."
        if self.untimed:
            yield f"Essays left out because they have no times: {self.untimed:,}."
        if self.flattened:
            yield f"Essays whose boundaries of all levels look alike, since this format has none: {self.flattened:,}."
        if self.excluded and self.is_complete:
            yield f"Excluded sentences, which stay in the text: {self.excluded:,}."
        if self.unsupported_columns:
            yield f"Imported columns for which this format has no place: {listed(self.unsupported_columns)}."
        for subset, share in zip(SUBSETS, self.shares or (0, 0, 0), strict=True):
            if share and not self.subsets[subset]:
                yield f"No essay falls into the {subset} set, so none is written."

    def withheld(self) -> Iterator[str]:
        """Messages that say what was withheld for privacy."""
        if not self.is_complete and any(maker.kind in ("gold", "annotator") for maker in self.makers):
            yield "People go under pseudonyms."
        if self.renamed:
            yield f"Essays that go under a pseudonym, not their file's name: {self.renamed:,}."
        if self.masked:
            yield f"Excluded sentences that are masked: {self.masked:,}."
        if self.hides_names:
            yield "People's names are left out of the guidelines and the labels' descriptions."
        if self.notes:
            yield f"Notes left out: {self.notes:,}."
        if self.unpicked_columns:
            yield f"Imported columns left out: {listed(self.unpicked_columns)}."

    def leave_out(self, record: Record, *, unsegmented: bool = False, untimed: bool = False) -> None:
        self.left_out += 1
        self.unsegmented += unsegmented
        self.untimed += untimed
        self.annotators.update(each.annotator for each in record.opinions)

    def why_empty(self, choice: Choice) -> str:
        if not self.left_out:
            return "there are no essays."
        if choice.annotator and choice.annotator not in self.annotators:
            others = ", ".join(sorted(self.annotators)) or "nobody"
            return f"{choice.annotator} has finished no essay (those who have: {others})."
        if self.unsegmented:
            return "this format needs boundaries, and the chosen essays have none yet."
        if self.untimed:
            return "chapters need times, and the chosen essays have none. Import them from SRT or WebVTT files."
        if self.outdated:
            return f"outdated gold is left out until a validator confirms it ({counted(self.outdated, 'essay')})."
        lacking = {"gold": " and has a gold segmentation", "model": " and has a model's proposal"}
        return f"no essay fits the choice{lacking.get(choice.whose, '')}."


def _agreement(opinions: list[Opinions]) -> Iterator[tuple[str, Estimate]]:
    coarser = {f", {down_to(level).lower()}": each for level, each in agreement_by_level(opinions).items()}
    for scope, agreed in ({"": agreement(opinions)} | coarser).items():
        if agreed:
            yield f"boundary similarity{scope}", agreed.boundary_similarity
            yield f"Fleiss's pi{scope}", agreed.fleiss_pi
            yield f"Fleiss's kappa{scope}", agreed.fleiss_kappa
    on_labels = label_agreement(opinions)
    for level, labelled in on_labels.items():
        scope = "" if list(on_labels) == [1] else f", level {level}"
        yield f"share of sentences with the same label{scope}", labelled.same_label
        yield f"Fleiss's kappa of labels{scope}", labelled.label_kappa


def listed(names: Collection[str]) -> str:
    """Lists the names, truncated to fit in a message or an HTTP header."""
    shown = ", ".join(name[:_LONGEST_LISTED] for name in islice(names, _MOST_LISTED))
    return shown if len(names) <= _MOST_LISTED else f"{shown} and {len(names) - _MOST_LISTED:,} more"
