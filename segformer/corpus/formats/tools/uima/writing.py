"""Writes an essay as a CAS that INCEpTION can import.

INCEpTION turns every annotation type in an imported type system into a layer, except DKPro's sentences and metadata,
and refuses JSON with unknown types. So we write only those two and our own layers. INCEpTION adds the tokens itself.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from segformer.corpus.formats.marked_up.markup import xml_safe
from segformer.corpus.formats.parts.json_items import as_text
from segformer.corpus.formats.parts.layers import Layer
from segformer.corpus.formats.tools.uima.cas import COLUMN, EXCLUDED, METADATA, SENTENCE, TOPIC
from segformer.corpus.values.essay import Essay

_TOPIC_FEATURES = ("label", "heading", "note")
_TYPES = {
    METADATA: ("uima.tcas.DocumentAnnotation", ("documentTitle", "documentId")),
    SENTENCE: ("uima.tcas.Annotation", ()),
    TOPIC: ("uima.tcas.Annotation", _TOPIC_FEATURES),
    EXCLUDED: ("uima.tcas.Annotation", ()),
    COLUMN: ("uima.tcas.Annotation", ("name", "value")),
}


@cache
def _type_system() -> Any:
    import cassis

    types = cassis.TypeSystem()
    for name, (parent, features) in _TYPES.items():
        made = types.create_type(name, parent)
        for feature in features:
            types.create_feature(made, feature, "uima.cas.String")
    types.create_feature(TOPIC, "level", "uima.cas.Integer")
    return types


def companion(_: Iterable[str]) -> str:
    """The type system."""
    return str(_type_system().to_xml())


def cas_of(essay: Essay, layer: Layer | None) -> Any:
    import cassis

    types = _type_system()
    # INCEpTION cannot hold control characters, so they are replaced for JSON as well as for XMI.
    cas = cassis.Cas(types, sofa_string=xml_safe(essay.text))

    def add(type: str, span: tuple[int, int], **features: str | int | None) -> None:
        values = {name: xml_safe(each) if isinstance(each, str) else each for name, each in features.items() if each}
        cas.add(types.get_type(type)(begin=span[0], end=span[1], **values))

    add(METADATA, (0, len(essay.text)), language=essay.language, documentId=essay.id, documentTitle=essay.name)
    for span in essay.spans:
        add(SENTENCE, span)
    for part in layer.nested_parts(essay) if layer else ():
        add(TOPIC, part.span, **{name: getattr(part.segment, name) for name in (*_TOPIC_FEATURES, "level")})
    for number in essay.excluded:
        add(EXCLUDED, essay.spans[number])
    for name, value in essay.metadata.items():
        add(COLUMN, (essay.offsets[0], essay.offsets[0]), name=name, value=as_text(value))
    return cas
