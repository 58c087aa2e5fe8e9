"""Removes private data from records before they are published.

What remains is finished work under pseudonyms and the chosen columns, without notes, excluded lines or file names.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay, FileName
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.publication import Description
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation

Pseudonyms = Mapping[str, str]
"""Maps a person's name to their pseudonym."""
_NAME_LEFT_OUT = "[name]"
_IN_A_WORD = "[0-9A-Za-zÀ-ӿ]"
"""Word characters, in scripts that use spaces only. In other scripts a name can be matched inside running text."""


def publishable(
    record: Record, pseudonyms: Pseudonyms, columns: Collection[str] = (), *, own: str | None = None
) -> Record:
    """A copy of the record that can be published. The work of the person named `own` is kept unchanged."""
    work = [each for each in record.annotations if each.finished or each.annotator == own]
    named = {index for each in work for index in (each.proposal, *each.suggestions)} | {len(record.proposals) - 1}
    kept = [
        index
        for index, proposal in enumerate(record.proposals)
        if index in named or not _repeats_work(proposal, record.essay)
    ]

    def renumbered(index: int | None) -> int | None:
        return None if index is None else kept.index(index)

    def annotation(given: Annotation) -> Annotation:
        given = replace(
            given,
            proposal=renumbered(given.proposal),
            suggestions=tuple(map(kept.index, given.suggestions)),
            sources=tuple((start, renumbered(index)) for start, index in given.sources),
        )
        if given.annotator == own:
            return given
        return replace(given, annotator=pseudonyms[given.annotator], segmentation=without_notes(given.segmentation))

    proposals = (record.proposals[index] for index in kept)
    return Record(
        essay=replace(record.essay, metadata={name: v for name, v in record.essay.metadata.items() if name in columns}),
        proposals=tuple(replace(each, segmentation=without_notes(each.segmentation)) for each in proposals),
        annotations=tuple(map(annotation, work)),
    ).with_best_as_main()


def with_lines_masked(record: Record) -> Record:
    """Masks the excluded lines, and removes a title or segment heading that repeats one."""
    essay = record.essay
    if not essay.excluded:
        return record
    lines = [_plain(essay.sentences[number]) for number in essay.excluded]

    def kept(text: str | None) -> str | None:
        plain = _plain(text or "")
        return None if _holds(" ".join(lines), plain) or any(_holds(plain, line) for line in lines) else text

    def cleared(segmentation: Segmentation) -> Segmentation:
        segments = (replace(each, heading=each.heading and kept(each.heading)) for each in segmentation.segments)
        return replace(segmentation, segments=tuple(segments))

    return replace(
        record,
        essay=replace(essay.masked(), title=kept(essay.title)),
        segmentation=record.segmentation and cleared(record.segmentation),
        proposals=tuple(replace(each, segmentation=cleared(each.segmentation)) for each in record.proposals),
        annotations=tuple(replace(each, segmentation=cleared(each.segmentation)) for each in record.annotations),
    )


def has_revealing_id(essay: Essay) -> bool:
    """Whether the id reveals something: a file name, or a text hash that would confirm a guess at a masked line."""
    return isinstance(essay.id, FileName) or bool(essay.excluded and essay.hash[:8] in essay.id)


def with_pseudonym(essay: Essay, pseudonym: str) -> Essay:
    """Replaces the id, and removes a title that repeats the file name."""
    repeats = _holds(_plain(essay.title or ""), _plain(PurePosixPath(essay.id).name))
    return replace(essay, id=pseudonym, title=None if repeats else essay.title)


def _plain(text: str) -> str:
    """The words in lower case, without punctuation."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _holds(text: str, words: str) -> bool:
    """Whether the words stand in the text, and not only as a part of a longer word."""
    if not words or words not in text:
        return False
    return bool(re.search(f"(?<!{_IN_A_WORD}){re.escape(words)}(?!{_IN_A_WORD})", text))


def _repeats_work(proposal: Proposal, essay: Essay) -> bool:
    """Whether the proposal reveals a person's work: it has boundaries without a probability that are not headings."""
    starts = set(proposal.segmentation.boundaries).difference(essay.headings)
    return proposal.probabilities is not None and any(proposal.probability_of(start) is None for start in starts)


def without_notes(segmentation: Segmentation) -> Segmentation:
    if not any(segment.note for segment in segmentation.segments):
        return segmentation
    return replace(segmentation, segments=tuple(replace(segment, note=None) for segment in segmentation.segments))


def without_names(description: Description, people: Iterable[str]) -> Description:
    """Replaces people's names in the guidelines with `[name]`. A pseudonym there would reveal who it belongs to."""
    forms = {form for name in people for form in (name, name.title(), *filter(str.istitle, name.split()))}
    # Skip very short names such as `me`, which are also ordinary words.
    distinctive = sorted((form for form in forms if len(form.encode()) > 2), key=len, reverse=True)
    if not distinctive:
        return description
    names = re.compile(f"(?<!{_IN_A_WORD})(?:{'|'.join(map(re.escape, distinctive))})(?!{_IN_A_WORD})")
    labels = {label: names.sub(_NAME_LEFT_OUT, words) for label, words in description.label_descriptions.items()}
    return replace(description, guidelines=names.sub(_NAME_LEFT_OUT, description.guidelines), label_descriptions=labels)
