"""`nlp.add_pipe("segformer")`. spaCy finds it through an entry point, and imports it for every pipeline."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import minibatch

import segformer


@dataclass
class Component:
    """`doc.spans[spans_key]` gets a span a segment, with `levels`, `probabilities` and `key_phrases` in `attrs`."""

    spans_key: str
    options: "segformer.SegmentOptions"

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            for doc, result in zip(batch, segformer.segment([doc.text for doc in batch], **self.options), strict=True):
                doc.spans[self.spans_key] = self._group(doc, result.segments)
                yield doc

    def _group(self, doc: Doc, segments: "Iterable[segformer.Segment]") -> SpanGroup:
        """A token that a boundary cuts stays with the segment in which it starts."""
        starts = [token.idx for token in doc]
        group = SpanGroup(doc, name=self.spans_key, attrs={"levels": [], "probabilities": [], "key_phrases": []})
        for segment in segments:
            first, end = bisect_left(starts, segment.start_char), bisect_left(starts, segment.end_char)
            if first < end:
                group.append(Span(doc, first, end, label=segment.label or ""))
                group.attrs["levels"].append(segment.level)
                group.attrs["probabilities"].append(segment.probability)
                group.attrs["key_phrases"].append(list(segment.key_phrases))
        return group


@Language.factory("segformer", assigns=["doc.spans"], default_config={"spans_key": "segments", "options": {}})
def make_component(nlp: Language, name: str, spans_key: str, options: dict[str, Any]) -> Component:
    """`options` are those of `segformer.segment`. The language is the pipeline's, unless that is multilingual."""
    chosen: Any = {"language": None if nlp.lang == "xx" else nlp.lang, **options}
    return Component(spans_key, chosen)
