"""Writes the files of one export while streaming its records."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import IO, Any, Self

from segformer.corpus.errors import UserError
from segformer.corpus.formats import DATA_CARD
from segformer.corpus.formats.parts.file_names import UniqueNames, maker_mark, safe_name
from segformer.corpus.formats.parts.layers import Entry, Layer
from segformer.corpus.source import OffsetUnit
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.language import checked_language
from segformer.corpus.values.partition import SUBSETS, Shares, Subset, parse_shares, subset_of
from segformer.corpus.values.publication import Description
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import LEVELS, Segmentation, Unit
from segformer.corpus.writing.choice import Choice, at_level
from segformer.corpus.writing.contents import Contents, listed
from segformer.corpus.writing.data_card import data_card
from segformer.corpus.writing.disclosure import (
    Pseudonyms,
    has_revealing_id,
    publishable,
    with_lines_masked,
    with_pseudonym,
    without_names,
)
from segformer.corpus.writing.essay_ids import EssayIds
from segformer.corpus.writing.formats import Format, format_named
from segformer.corpus.writing.options import MIN_DURATION, ExportOptions

Opener = Callable[[str], AbstractContextManager[IO[bytes]]]
"""Opens one file of an export by its name, for writing."""
SuggestTitles = Callable[[Essay, Segmentation], Mapping[Unit, str]]


@dataclass(frozen=True, kw_only=True)
class Export:
    name: str
    """What the corpus is called."""
    format: Format
    choice: Choice = field(default_factory=Choice)
    shares: Shares | None = None
    """If set, train, validation and test are written separately, in these shares."""
    data_card: bool = False
    offsets: OffsetUnit | None = None
    """None for the unit that the format's own tool uses."""
    columns: tuple[str, ...] = ()
    """The imported columns that were picked."""
    file_names: bool = False
    """Whether ids that came from file names are exported."""
    complete: bool = False
    """Whether records are exported unchanged. Otherwise they pass through `publishable`."""
    level: int | None = None
    """The level to flatten to, or None to keep all levels."""
    min_duration: float | None = None
    suggest_titles: SuggestTitles = field(default=lambda *_: {}, compare=False)
    description: Description = field(default_factory=Description)
    essay_ids: EssayIds = field(default_factory=EssayIds, compare=False)

    def __post_init__(self) -> None:
        if self.level not in (None, *LEVELS):
            raise UserError(f"The level must be 1, 2 or 3, but is {self.level}.")
        if self.offsets and not self.format.counts_characters:
            raise UserError(f"The format {self.format.name} has no offsets whose unit could be chosen.")
        if self.min_duration is not None and not self.format.needs_times:
            raise UserError(f"Only chapters have a minimum duration, and the format {self.format.name} has none.")
        if not (self.min_duration or 0) >= 0:
            raise UserError(f"The minimum duration must be 0 seconds or more, but is {self.min_duration}.")

    @classmethod
    def of(cls, name: str, options: ExportOptions) -> Self:
        choice = Choice(
            whose="annotator" if options.annotator and options.whose == "best" else options.whose,
            annotator=options.annotator,
            finished_only=options.finished,
            languages=tuple(map(checked_language, options.language)),
            essay_ids=options.record_id,
        )
        return cls(
            name=name,
            format=format_named(options.format),
            choice=choice,
            shares=None if options.split is None else parse_shares(options.split),
            data_card=options.data_card,
            offsets=options.offsets,
            columns=options.metadata,
            file_names=options.file_names,
            complete=options.complete,
            level=options.level,
            min_duration=options.min_duration,
        )

    @property
    def has_main_file(self) -> bool:
        """Whether all essays go into one file."""
        return not (self.format.one_file_per_essay or self.shares)

    @property
    def is_one_file(self) -> bool:
        return self.has_main_file and not self.data_card and not self.format.companion

    @property
    def _is_described(self) -> bool:
        return self.data_card or self.format.name == "tei"

    @property
    def main_file(self) -> str:
        return safe_name(self.name) + self.format.suffix

    def check_columns(self, known: Collection[str]) -> None:
        if unknown := [name for name in self.columns if name not in known]:
            raise UserError(f"There is no imported column {unknown[0]!r} (there are: {listed(known) or 'none'}).")

    def survey(self, records: Iterable[Record], pseudonyms: Pseudonyms, only: Subset | None = None) -> Contents:
        """Counts what the export would hold, without writing it."""
        contents = self._empty_contents(pseudonyms)
        for _ in self._entries(records, pseudonyms, contents, only):
            pass
        return contents

    def write(self, records: Callable[[], Iterable[Record]], open_file: Opener, pseudonyms: Pseudonyms) -> Contents:
        """`records` is called once for each subset, so that only one file is open at a time. No file is left empty."""
        contents, description = self._empty_contents(pseudonyms), self._disclosed(pseudonyms)
        settings: list[Any] = [self.offsets] if self.offsets else []
        if self.format.is_table and (self.columns or self.complete):
            settings.append(list(self.survey(records(), pseudonyms).columns))
        for subset in SUBSETS if self.shares else (None,):
            if self.format.name == "tei":  # The TEI header holds counts, so they are needed first.
                settings = [self.survey(records(), pseudonyms, subset).described(description)]
            entries = self._entries(records(), pseudonyms, contents, subset)
            if self.format.one_file_per_essay:
                self._write_essay_files(entries, f"{subset}/" if subset else "", open_file)
            elif first := next(entries, None):
                with open_file(subset + self.format.suffix if subset else self.main_file) as stream:
                    self.format.module.write(chain([first], entries), stream, *settings)
        if not contents.essays:
            raise UserError(f"There is nothing to export: {contents.why_empty(self.choice)}")
        if self.format.companion:
            with open_file(self.format.companion) as stream:
                stream.write(self.format.module.companion(contents.labels).encode())
        if self.data_card:
            with open_file(DATA_CARD) as stream:
                stream.write(data_card(self.name, self.format, contents, description).encode())
        return contents

    def _disclosed(self, pseudonyms: Pseudonyms) -> Description:
        return self.description if self.complete else without_names(self.description, pseudonyms)

    def _empty_contents(self, pseudonyms: Pseudonyms) -> Contents:
        hides_names = self._is_described and self._disclosed(pseudonyms) != self.description
        return Contents(self.shares, self.complete, hides_names=hides_names)

    def _entries(
        self, records: Iterable[Record], pseudonyms: Pseudonyms, contents: Contents, only: Subset | None = None
    ) -> Iterator[Entry]:
        subsets: dict[str, Subset] = {}  # Duplicates from earlier releases go into the first copy's subset.
        for stored in records:
            essay, subset = stored.essay, None
            self.essay_ids.own(essay)  # Assigns ids in record order, whichever subset is written first.
            if self.shares:
                subset = subsets.setdefault(essay.unspaced_hash, subset_of(essay, self.shares))
            if only and subset != only:
                continue
            record, is_renamed = self.named(stored)
            choice = replace(self.choice, essay_ids=()) if essay.id in self.choice.essay_ids else self.choice
            chosen = choice.part_of(record)
            contents.outdated += choice.leaves_out_gold(record)
            entry = chosen and self._entry(chosen if self.complete else publishable(chosen, pseudonyms, self.columns))
            if entry and self.format.needs_times and not essay.timed_spans:
                contents.leave_out(record, untimed=True)
            elif chosen and entry and (entry.layers or not self.format.needs_boundaries):
                if not self.format.nests and any(each.segmentation.depth > 1 for each in entry.layers):
                    contents.flattened += 1
                    flat = (replace(each, segmentation=each.segmentation.at(LEVELS[-1])) for each in entry.layers)
                    entry = replace(entry, layers=tuple(flat))
                contents.add(entry, chosen, subset, self.format)
                # JSONL holds the whole record, in which a copy is marked as one.
                contents.copies += len(choice.copies_left_out(chosen)) if self.format.name != "jsonl" else 0
                contents.masked += 0 if self.complete else len(essay.excluded)
                contents.renamed += is_renamed
                if self._is_described:
                    # When only the gold is exported, report the agreement of the annotations behind it.
                    contents.add_opinions(self._at_level(record if self.choice.whose == "gold" else chosen))
                yield entry
            else:
                contents.leave_out(record, unsegmented=entry is not None)

    def named(self, stored: Record) -> tuple[Record, bool]:
        """Returns the record with its exported text and id, and whether that id is a pseudonym."""
        record = stored if self.complete else with_lines_masked(stored)
        essay = record.essay
        if not (self.complete or self.file_names) and has_revealing_id(stored.essay):
            return replace(record, essay=with_pseudonym(essay, self.essay_ids.pseudonym(stored.essay, essay))), True
        id = self.essay_ids.own(stored.essay)
        return record if id == essay.id else replace(record, essay=replace(essay, id=id)), False

    def _at_level(self, record: Record) -> Record:
        return at_level(record, self.level) if self.level else record

    def _entry(self, record: Record) -> Entry | None:
        entry = self.choice.entry(self._at_level(record))
        if entry and self.format.name == "segeval" and len(entry.layers) > 1:
            # The gold is made from the annotators' work: as one more coder it would inflate their agreement.
            return replace(entry, layers=tuple(each for each in entry.layers if each.maker.kind != "gold"))
        return entry

    def _write_essay_files(self, entries: Iterable[Entry], folder: str, open_file: Opener) -> None:
        names, strict = UniqueNames(), self.format.strict_names
        for entry in entries:
            for layer in entry.layers or (None,):
                ending = maker_mark(layer, name_people=self.choice.whose == "everybody", strict=strict)
                name = names.claim(safe_name(entry.essay.id, strict=strict), ending + self.format.suffix)
                with open_file(folder + name) as stream:
                    stream.write(self._rendered(entry.essay, layer).encode())

    def _rendered(self, essay: Essay, layer: Layer | None) -> str:
        if layer and self.format.shows_titles:
            layer = replace(layer, suggested_titles=self.suggest_titles(essay, layer.segmentation))
        seconds = MIN_DURATION if self.min_duration is None else self.min_duration
        settings = [seconds, self.format.name == "chapters-list"] if self.format.needs_times else []
        return str(self.format.module.render(essay, layer, *settings))
