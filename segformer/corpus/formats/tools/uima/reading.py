"""Builds a record from one CAS, or from every annotator's CAS of one document."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts import offsets
from segformer.corpus.formats.parts.file_names import id_and_maker
from segformer.corpus.formats.parts.layers import maker_of
from segformer.corpus.formats.parts.spans import Mark, Marking, converted, record_from_placed, stated_level, trimmed
from segformer.corpus.formats.tools.uima.cas import COLUMN, EXCLUDED, SENTENCE, TOPIC, Annotation, Cas, short_name
from segformer.corpus.source import Source
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.essay import Essay, FileName, Span
from segformer.corpus.values.record import Maker, Record

UNTOUCHED, CURATED = "INITIAL_CAS", "CURATION_USER"
"""The user names that INCEpTION gives to the imported and the curated version of a document."""

_LAYOUT = re.compile(r"(?:Sentence|Paragraph|Heading|Line|Page|Text|Metadata)(?:Annotation)?$")
_NAMES_TOPICS = re.compile(r"topic|segment|section|boundar|them[ae]|thème|abschnitt|sujet", re.IGNORECASE)
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
_LABEL_NAMES = ("label", "value", "topic", "tag", "category", "class", "type", "name")
_HEADING_NAMES = ("heading", "title")
_NOTE_NAMES = ("note", "comment")


@dataclass(frozen=True)
class Work:
    """A CAS and who annotated it."""

    cas: Cas
    maker: Maker
    finished: bool = True
    finished_at: str | None = None


def record_of_file(cas: Cas, source: Source) -> Record:
    """Reads a single CAS. INCEpTION stores the user in `documentId`. Otherwise the file name gives the annotator."""
    id, maker = id_and_maker(source.id)
    title, stated_id = cas.about.get("documentTitle"), cas.about.get("documentId")
    if stated_id is None or not cas.from_inception:
        # DKPro's readers state the name of the file that they read, with its suffix.
        own = FileName(stated_id) if stated_id and _stem(stated_id) != stated_id else stated_id or id
        return record_from([Work(cas, maker)], source, own, None if title == own else title)
    name = title or source.path.name
    # Older releases leave the document's name in both.
    maker = Maker("imported") if stated_id == name else maker_named(stated_id, name)
    return record_from([Work(cas, maker)], source, id_of(name))


def id_of(document: str) -> str:
    return id_and_maker(_stem(document))[0]


def maker_named(user: str, document: str) -> Maker:
    """The maker for an INCEpTION user.

    For the unedited import, it is parsed from the file name that our export gave.
    """
    if user == UNTOUCHED:
        return id_and_maker(_stem(document))[1]
    return Maker("gold", "curator") if user == CURATED else maker_of(None, user)


def _stem(document: str) -> str:
    suffix = PurePosixPath(document).suffix
    return document.removesuffix(suffix) if suffix[1:2].isalpha() else document


def record_from(works: Sequence[Work], source: Source, id: str, title: str | None = None) -> Record:
    """All the works must have the same text. The sentences are taken from the last one."""
    cas = works[-1].cas
    source.check_length(len(cas.text))
    convert = offsets.from_unit(cas.text, source.options.offsets or "utf-16")
    essay = _essay(cas, convert, source, id, title)
    layers = [
        {
            type: _marks(work.cas, found, essay, convert)
            for type, found in work.cas.layers().items()
            if _is_annotation_layer(type)
        }
        for work in works
    ]
    type = _topic_layer(layers, essay, source)
    markings = [
        Marking(work.maker, own.get(type, []), work.finished, work.finished_at)
        for work, own in zip(works, layers, strict=True)
        # An annotator who finished without any span, where others set some, judged the essay to be one topic.
        if type and (own.get(type) or (work.finished and work.maker.kind in ("annotator", "gold")))
    ]
    return record_from_placed(source, essay, markings)


def _essay(cas: Cas, convert: Callable[[int], int], source: Source, id: str, title: str | None) -> Essay:
    layers = cas.layers()
    named = [type for type in layers if type.endswith("Sentence")]
    sentences = min(named, key=lambda type: (type != SENTENCE, len(short_name(type))), default="")
    language = source.language(cas.about.get("language"), cas.text)
    ours = split_essay(cas.text, id=id, language=language, title=title, warn=None if sentences else source.warn)

    def spans(types: Iterable[str]) -> list[Span]:
        found = (each for type in types for each in layers.get(type, ()))
        return sorted(trimmed(ours.text, convert(each.begin), convert(each.end)) for each in found)

    def stated(name: str) -> list[Span]:
        return spans(type for type in layers if short_name(type) == name)

    given = _completed(_checked(spans([sentences]), ours, source), ours) if sentences else ours.spans
    limits.check(len(given), limits.ESSAY_SENTENCES, "sentences", "The essay")
    starts = [start for start, _ in given]
    paragraphs = [start for start, _ in stated("Paragraph")] or [ours.offsets[n] for n in ours.paragraph_starts or ()]
    guessed = {ours.spans[number]: level for number, level in ours.level_of_heading.items()}
    levels = {span: guessed.get(span, 1) for span in stated("Heading")} or guessed
    excluded = {
        n for start, end in spans([EXCLUDED]) for n in range(bisect_left(starts, start), bisect_left(starts, end))
    }
    columns = (each.features for each in layers.get(COLUMN, ()))
    opening = {0, *(bisect_left(starts, offset) for offset in set(paragraphs).intersection(starts))}
    return replace(
        ours,
        spans=tuple(given),
        paragraph_starts=tuple(sorted(opening)),
        headings=tuple(number for number, span in enumerate(given) if span in levels),
        heading_levels=tuple(levels[span] for span in given if span in levels),
        excluded=tuple(sorted(excluded)),
        metadata={str(each["name"]): each.get("value", "") for each in columns if each.get("name")},
    )


def _checked(sentences: list[Span], ours: Essay, source: Source) -> list[Span]:
    """Checks the sentence offsets. Bad ones mean that the text was edited later, or that they use another unit."""
    if any(not 0 <= start <= end <= len(ours.text) for start, end in sentences):
        raise InputError("A sentence lies outside the text: the text was changed after it was annotated.")
    in_words = sum(start > 0 and bool(_TWO_LETTERS.match(ours.text, start - 1)) for start, _ in sentences)
    if in_words and ours.language not in ("zh", "ja"):
        source.warn(f"Sentences that start inside a word: {in_words:,}. The file's offsets may count another unit.")
    return sentences


def _completed(given: list[Span], ours: Essay) -> list[Span]:
    """Fills the gaps between the file's sentences with our own, and drops any that overlaps the previous one."""
    text, spans, position = ours.text, [], 0
    for start, end in (*(span for span in given if span[0] < span[1]), (len(text), len(text))):
        if start >= position:
            first = max(0, bisect_right(ours.offsets, position) - 1)
            between = ours.spans[first : bisect_left(ours.offsets, start)]
            spans += [*(trimmed(text, max(a, position), min(b, start)) for a, b in between), (start, end)]
            position = end
    return [(start, end) for start, end in spans if text[start:end].strip()]


def _is_annotation_layer(type: str) -> bool:
    """Whether the layer holds annotations, as opposed to the text's layout."""
    return type != EXCLUDED and not _LAYOUT.search(type)


def _marks(cas: Cas, annotations: list[Annotation], essay: Essay, convert: Callable[[int], int]) -> list[Mark]:
    values = [cas.words_of(each) for each in annotations]
    # In XMI, numbers, booleans and references are strings too. Skip those.
    worded = [
        name for each in values for name, words in each.items() if not re.fullmatch(r"[-\d. ]+|true|false", words)
    ]
    others = [name for name in worded if name not in (*_HEADING_NAMES, *_NOTE_NAMES, "id")]
    used = {name for each in values for name in each}
    levels = [stated_level(each.features.get("level")) for each in annotations]
    label, heading, note = [
        next((name for name in names if name in used), "")
        for names in ((*_LABEL_NAMES, *others), _HEADING_NAMES, _NOTE_NAMES)
    ]
    marks = (
        Mark(each.begin, each.end, words.get(label, ""), words.get(heading, ""), words.get(note, ""), level)
        for each, words, level in zip(annotations, values, levels, strict=True)
    )
    return converted(marks, essay.text, convert)


def _topic_layer(layers: Sequence[dict[str, list[Mark]]], essay: Essay, source: Source) -> str | None:
    """Picks the layer with the topics: ours, else one with a topic-like name, else one whose spans look like topics."""
    starts = set(essay.offsets)

    def fitness(type: str, marks: list[Mark]) -> int:
        if type == TOPIC:
            return 3
        if 2 * sum(mark.start in starts for mark in marks) < len(marks):
            return 0
        # Discourse layers may be called "segment" or "theme" too, but have about one span per sentence or more.
        is_named = _NAMES_TOPICS.search(short_name(type)) and len(marks) <= max(1, 0.75 * len(essay))
        return 2 if is_named else int(_divides(essay, marks))

    fits: dict[str, int] = {}
    for type, marks in (each for own in layers for each in own.items()):
        fits[type] = max(fits.get(type, 0), fitness(type, marks))
    best = max(sorted(fits), key=fits.__getitem__) if any(fits.values()) else None
    if others := ", ".join(sorted(short_name(type) for type in fits if type != best)[:20]):
        taken = f"The layer {short_name(best)} was taken for the topics" if best else "No layer divides it into topics"
        source.warn(f"{taken}. The spans of these were left out: {others}.")
    return best


def _divides(essay: Essay, marks: list[Mark]) -> bool:
    """Whether disjoint spans cover most of the text. One span per sentence, or a single span, does not count."""
    apart = all(before.end <= after.start for before, after in pairwise(marks))
    sizes = [bisect_left(essay.offsets, mark.end) - bisect_left(essay.offsets, mark.start) for mark in marks]
    return len(marks) > 1 and apart and max(sizes) > 1 and sum(sizes) >= 0.7 * len(essay)
