"""The parts of a CAS that we need, collected from its feature structures.

dkpro-cassis writes our files, but we do not read with it: it drops every layer of an XMI file whose type system it was
not given, and needs over 200 bytes for each character of the text.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from segformer.corpus import limits
from segformer.corpus.errors import InputError

DKPRO = "de.tudarmstadt.ukp.dkpro.core.api."
SENTENCE = f"{DKPRO}segmentation.type.Sentence"
METADATA = f"{DKPRO}metadata.type.DocumentMetaData"
TOPIC = "webanno.custom.Topic"
"""INCEpTION keeps a project's own layers in this package."""
EXCLUDED = "webanno.custom.Excluded"
COLUMN = "webanno.custom.Metadata"

_BUILT_IN = ("uima.", "org.dkpro.", "de.tudarmstadt.ukp.")
_USEFUL_TYPES = ("Sentence", "Paragraph", "Heading", "NamedEntity")
_WORDS = re.compile(r"Token|Word|Lemma|TeiType")
_MOST_SPANS = 5 * limits.ESSAY_SENTENCES
_NOT_FEATURES = ("begin", "end", "sofa", "@sofa")


class Annotation(NamedTuple):
    """An annotation with its offsets as given in the file."""

    begin: int
    end: int
    sofa: str
    features: dict[str, Any]


@dataclass
class Cas:
    about: dict[str, str] = field(default_factory=dict)
    """The features of the document as a whole, such as its language."""
    from_inception: bool = False
    _sofas: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    _annotations: dict[str, list[Annotation]] = field(default_factory=dict)
    _arrays: dict[str, list[Any]] = field(default_factory=dict)
    _count: int = 0

    def add(self, type: str, id: object, features: Mapping[str, Any]) -> None:
        """Records one feature structure. Tokens and their annotations, which are most of a file, are skipped."""
        name = short_name(type)
        if name == "Sofa":
            self._sofas[str(id)] = features
        elif name in ("DocumentMetaData", "DocumentAnnotation"):
            self.about |= {key: value for key, value in features.items() if isinstance(value, str)}
        elif type.startswith("de.tudarmstadt.ukp.clarin.webanno.") or name == "TagsetDescription":
            self.from_inception = True
        elif name in ("StringArray", "String[]"):
            self._arrays[str(id)] = _listed(features.get("%ELEMENTS") or features.get("elements"))
        elif "end" in features and (name in _USEFUL_TYPES or not (type.startswith(_BUILT_IN) or _WORDS.search(name))):
            self._count += 1
            limits.check(self._count, _MOST_SPANS, "spans", "The document")
            begin, end = (_offset(features.get(each, 0), name) for each in ("begin", "end"))
            sofa = str(features.get("sofa", features.get("@sofa", "")))
            own = {key: value for key, value in features.items() if key not in _NOT_FEATURES and key[:1] not in "%{_"}
            self._annotations.setdefault(type, []).append(Annotation(begin, end, sofa, own))

    @property
    def text(self) -> str:
        return str(self._sofas[self._main_sofa]["sofaString"])

    @property
    def _main_sofa(self) -> str:
        texts = {
            id: text for id, each in self._sofas.items() if isinstance(text := each.get("sofaString"), str) and text
        }
        if not texts:
            raise InputError("The file holds no text: it is no UIMA CAS, or its text is kept in another file.")
        return max(texts, key=lambda id: (self._sofas[id].get("sofaID") == "_InitialView", len(texts[id])))

    def layers(self) -> dict[str, list[Annotation]]:
        """The annotations of the text, by their type."""
        sofas = (self._main_sofa, "")
        kept = {type: [each for each in found if each.sofa in sofas] for type, found in self._annotations.items()}
        return {type: found for type, found in kept.items() if found}

    def words_of(self, annotation: Annotation) -> dict[str, str]:
        """The annotation's string features, keyed by their lower-case names."""
        values = {}
        for key, value in annotation.features.items():
            strings = (each for each in self._arrays.get(str(value)) or _listed(value) if isinstance(each, str))
            if (words := ", ".join(strings)).strip():
                values[key.removeprefix("@").lower()] = words
        return values


def short_name(type: str) -> str:
    return type.rpartition(".")[2]


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _offset(value: object, layer: str) -> int:
    if not (number := re.fullmatch(r"(-?[0-9]{1,10})(?:\.0)?", str(value))):
        raise InputError(f"A span of the layer {layer} has an offset that is no whole number.")
    return int(number[1])
