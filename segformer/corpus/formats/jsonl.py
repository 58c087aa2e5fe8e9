"""Our own lossless format: one JSON record per line."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import IO, Any

from pydantic import ConfigDict, Field, model_validator

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.formats.parts import record_schema as schema
from segformer.corpus.formats.parts.fields import language_and_rest
from segformer.corpus.formats.parts.json_items import checked, json_line, write_lines
from segformer.corpus.formats.parts.layers import Entry
from segformer.corpus.source import Source
from segformer.corpus.splitting import check_text
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay, FileName, may_be_file_name, normalised_text
from segformer.corpus.values.history import (
    BoundaryHistory,
    history_as_json,
    history_of,
    main_annotation,
    main_history,
    main_proposal,
    outcome_of,
)
from segformer.corpus.values.label_history import LabelHistory, label_history_of
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import Segment, Segmentation

_NULL_IS_MISSING = (
    *("id", "language", "sentences", "text", "sentence_spans", "metadata", "heading_levels"),
    *("sentence_times", "timed_spans"),
)


class _Given(schema.Record):
    """A record plus the fields that we read but never write. Unknown fields become metadata."""

    model_config = ConfigDict(extra="allow")

    steps: Any = None
    coders: dict[str, list[int]] = Field({})

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, item: dict[str, Any]) -> dict[str, Any]:
        item = {name: value for name, value in item.items() if value is not None or name not in _NULL_IS_MISSING}
        # Some corpora have an `excluded` column that says whether a whole essay was left out of a study.
        if not isinstance(item.get("excluded", []), list) and (column := item.pop("excluded")) is not None:
            metadata = item.get("metadata", {})
            item["metadata"] = {"excluded": column} | metadata if isinstance(metadata, dict) else metadata
        return item


def recognises(item: dict[str, Any]) -> bool:
    return any(isinstance(item.get(name), list) for name in ("sentences", "sentence_spans", "segments"))


def record_from(item: object, source: Source, default_id: str) -> Record:
    given = checked(_Given, item)
    if isinstance(given.version, int) and given.version > schema.VERSION and given.sentence_spans:
        raise InputError(f"The record has version {given.version}, from a newer release: upgrade to read it.")
    essay = _timed(_essay(given, source, _id(given) or default_id), given)
    if _is_ours(given) and not given.split_ignores_spaces:
        essay = replace(essay, kept_hash=essay.text_hash)
    count = len(essay)
    annotations = [_annotation(each, count) for each in given.annotations]
    annotations += [
        Annotation(annotator=name, segmentation=Segmentation.of(count, starts)) for name, starts in given.coders.items()
    ]
    main = None if given.segments is None else _segmentation(given.segments, count)
    proposals = tuple(_proposal(each, count) for each in given.proposals)
    record = Record(
        essay=essay, segmentation=main, maker=given.made_by, proposals=proposals, annotations=tuple(annotations)
    )
    if main is None or "made_by" in given.model_fields_set:
        return record
    # Infer levels only for outside corpora. In our own records, a segment without a level has level 1.
    states_levels = any("level" in each.model_fields_set for each in given.segments or ())
    if not (states_levels or given.sentence_spans or annotations or proposals):
        main = main.with_levels_from_paths()
    imported = Proposal(segmentation=main, method=IMPORTED)
    return replace(record, segmentation=main, maker=Maker("imported"), proposals=(*proposals, imported))


def _is_ours(given: _Given) -> bool:
    return {"version", "sentence_spans", "made_by"} <= given.model_fields_set


def _id(given: _Given) -> str:
    if _is_ours(given) and "id_is_file_name" not in given.model_fields_set:  # From before 0.3.0.
        return FileName(given.id) if may_be_file_name(given.id, given.metadata) else given.id
    return FileName(given.id) if given.id_is_file_name else given.id


def _essay(given: _Given, source: Source, id: str) -> Essay:
    text, spans, sentences = given.text, given.sentence_spans, given.sentences
    limits.check(len(spans or sentences), limits.ESSAY_SENTENCES, "sentences", "The essay")
    has_sentences = "sentences" in given.model_fields_set
    if not has_sentences and not (text and spans):
        raise InputError("The field sentences is missing.")
    whole = text if text and spans else " ".join(sentences)
    check_text(whole)
    # Trust the stated language only in our own records, which are the ones that have spans.
    stated = {"language": given.language}
    language, other = (
        (source.language(given.language or None, whole), {}) if spans else language_and_rest(stated, whole, source)
    )
    about: dict[str, Any] = {
        "id": id,
        "language": language,
        "paragraph_starts": given.paragraph_starts,
        "headings": given.headings,
        "heading_levels": given.heading_levels,
        "excluded": given.excluded,
        "title": given.title,
        "metadata": other | (given.model_extra or {}) | given.metadata,
    }
    if not (text and spans):
        if blank := [number for number, sentence in enumerate(sentences) if not sentence.strip()]:
            raise InputError(f"Sentence {blank[0]} is empty.")
        return Essay.from_sentences(sentences, **about)
    if normalised_text(text) != text:
        raise InputError("A text that comes with sentence_spans must be in NFC, with LF line ends.")
    essay = Essay(text=text, spans=spans, **about)
    if has_sentences and sentences != essay.sentences:
        raise InputError("The sentences differ from what sentence_spans cut out of the text.")
    return essay


def _timed(essay: Essay, given: _Given) -> Essay:
    if given.timed_spans and given.text == essay.text:
        return replace(essay, timed_spans=given.timed_spans)
    if not given.sentence_times:
        return essay
    if len(given.sentence_times) != len(essay):
        raise InputError(f"There are {len(essay)} sentences, but {len(given.sentence_times)} sentence_times.")
    pairs = zip(essay.spans, given.sentence_times, strict=True)
    return replace(essay, timed_spans=tuple((*span, *times) for span, times in pairs))


def _segmentation(segments: list[schema.Segment], count: int) -> Segmentation:
    return Segmentation(count, tuple(map(_segment, segments)) or (Segment(0),))


def _segment(given: schema.Segment) -> Segment:
    sure = (given.label_probability, *given.sublabel_probabilities)
    fields = given.model_dump(exclude={"history", "label_history", "label_probability", "sublabel_probabilities"})
    return Segment(**fields, label_probabilities=sure if any(sure) else ())


def _proposal(given: schema.Proposal, count: int) -> Proposal:
    return Proposal(
        segmentation=_segmentation(given.segments, count),
        steps=tuple(step.added for step in given.steps),
        **given.model_dump(exclude={"segments", "steps"}),
    )


def _annotation(given: schema.Annotation, count: int) -> Annotation:
    return Annotation(
        segmentation=_segmentation(given.segments, count),
        finished=given.state == "finished",
        proposed_labels=given.proposed_labels,
        **given.model_dump(exclude={"segments", "state", "outcome", "removed", "proposed_labels"}),
    )


def write(entries: Iterable[Entry], stream: IO[bytes]) -> None:
    write_lines((record_as_json(entry.record) for entry in entries), stream)


def record_line(record: Record, *, steps: bool = False) -> str:
    """The record as one line, without the line end."""
    return json_line(record_as_json(record, steps=steps))


def record_as_json(record: Record, *, steps: bool = False) -> dict[str, Any]:
    """With `steps`, the main proposal's steps are also written at the top level."""
    essay, main = record.essay, record.segmentation
    on_labels = label_history_of(record, work) if (work := main_annotation(record)) else None
    item = schema.Record(
        id=essay.id,
        id_is_file_name=isinstance(essay.id, FileName),
        title=essay.title,
        language=essay.language,
        sentences=essay.sentences,
        paragraph_starts=essay.paragraph_starts,
        headings=essay.headings,
        heading_levels=essay.heading_levels,
        excluded=essay.excluded,
        segments=None if main is None else _written_segments(main, main_history(record), on_labels),
        made_by=record.maker,
        text=essay.text,
        sentence_spans=essay.spans,
        sentence_times=essay.times,
        timed_spans=essay.timed_spans,
        split_ignores_spaces=essay.hash == essay.unspaced_hash,
        metadata=dict(essay.metadata),
        proposals=[_written_proposal(each) for each in record.proposals],
        annotations=[_written_annotation(record, each) for each in record.annotations],
    ).model_dump()
    if steps:
        proposal = main_proposal(record)
        item["steps"] = _written_proposal(proposal).model_dump()["steps"] if proposal else []
    return item


def _written_segments(
    segmentation: Segmentation,
    history: Iterable[BoundaryHistory] = (),
    on_labels: Mapping[tuple[int, int], LabelHistory] | None = None,
) -> list[schema.Segment]:
    told = {entry.start: history_as_json(entry) for entry in history}
    labelled = defaultdict(list)
    for (start, _), each in (on_labels or {}).items():
        labelled[start].append(each)
    return [
        schema.Segment(
            **vars(segment),
            label_probability=segment.probability_at(segment.level),
            sublabel_probabilities=segment.label_probabilities[1:],
            history=told.get(segment.start),
            label_history=labelled[segment.start],
        )
        for segment in segmentation.segments
    ]


def _written_proposal(proposal: Proposal) -> schema.Proposal:
    steps = [schema.Step(added=added) for added in proposal.steps]
    fields: dict[str, Any] = vars(proposal) | {"segments": _written_segments(proposal.segmentation), "steps": steps}
    return schema.Proposal(**fields)


def _written_annotation(record: Record, annotation: Annotation) -> schema.Annotation:
    history = history_of(record, annotation)
    return schema.Annotation(
        **vars(annotation),
        state="finished" if annotation.finished else "in progress",
        outcome=outcome_of(record, annotation),
        segments=_written_segments(annotation.segmentation, history, label_history_of(record, annotation)),
        removed=[history_as_json(entry) for entry in history if entry.action == "removed"],
    )
