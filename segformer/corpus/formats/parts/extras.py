"""The `segformer` field, which carries the data that span-based formats cannot represent."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from segformer.corpus.formats.parts.fields import language_and_rest
from segformer.corpus.formats.parts.layers import Layer
from segformer.corpus.source import Source
from segformer.corpus.splitting import check_text, split_essay
from segformer.corpus.values.essay import Essay, FileName, normalised_text
from segformer.corpus.values.record import Maker
from segformer.corpus.values.times import TimedSpan

FIELD = "segformer"


class Extras(BaseModel):
    id: str | None = None
    id_is_file_name: bool = False
    title: str | None = None
    language: str | None = None
    text_hash: str | None = None
    sentence_spans: tuple[tuple[int, int], ...] = ()
    paragraph_starts: tuple[int, ...] | None = None
    headings: tuple[int, ...] = ()
    heading_levels: tuple[int, ...] = ()
    excluded: tuple[int, ...] = ()
    timed_spans: tuple[TimedSpan, ...] = ()
    span_levels: tuple[tuple[int, int, str, int], ...] = ()
    """The start, end, label and level of each span. Set for nested segments if the format has no field for levels."""
    metadata: dict[str, Any] = {}
    made_by: Maker | None = None


def extras_of(essay: Essay, layer: Layer | None = None) -> dict[str, Any]:
    extras: dict[str, Any] = {
        "id": essay.id,
        "title": essay.title,
        "language": essay.language,
        "text_hash": essay.text_hash,
        "sentence_spans": essay.spans,
        "paragraph_starts": essay.paragraph_starts,
        "headings": essay.headings,
        "metadata": dict(essay.metadata),
    }
    extras |= {name: value for name in ("heading_levels", "excluded", "timed_spans") if (value := getattr(essay, name))}
    if isinstance(essay.id, FileName):
        extras["id_is_file_name"] = True
    if layer:
        extras |= {"made_by": vars(layer.maker), "history": [part.history for part in layer.nested_parts(essay)]}
    return extras


def essay_of(source: Source, text: str, extras: Extras | None, id: str, fields: dict[str, Any]) -> Essay:
    """Rebuilds an essay with its exported sentences, or splits it again if it was edited. `fields` become metadata."""
    extras = extras or Extras()
    check_text(text)
    language, metadata = language_and_rest(fields, text, source)
    title = metadata.pop("title", None)
    about: dict[str, Any] = {
        "id": FileName(extras.id) if extras.id and extras.id_is_file_name else extras.id or id,
        "title": extras.title if extras.id else title and str(title),
        "language": source.language(extras.language or language, text),
    }
    frozen = normalised_text(text)
    whole = Essay(text=frozen, spans=((0, len(frozen)),), metadata=metadata | extras.metadata, **about)
    if whole.text_hash == extras.text_hash:
        layout = extras.model_dump(
            include={"paragraph_starts", "headings", "heading_levels", "excluded", "timed_spans"}
        )
        return replace(whole, spans=extras.sentence_spans, **layout)
    if extras.excluded:
        source.warn("The text was changed since it was exported, so its excluded sentences are no longer marked.")
    return replace(split_essay(text, warn=source.warn, **about), metadata=whole.metadata)
