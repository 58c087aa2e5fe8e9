"""The headers of a TEI export: the corpus's, and each essay's."""

import re
from collections.abc import Iterable

from segformer.corpus.formats.marked_up.markup import as_xml, xml_attributes
from segformer.corpus.formats.parts.json_items import as_text
from segformer.corpus.formats.parts.layers import Layer
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.publication import Description, Publication

_ADDRESS = re.compile(r"https?://\S+")


def corpus_header(corpus: Description) -> str:
    publication = corpus.publication
    names = _text("title", publication.title or "Essays") + "".join(_text("author", n) for n in publication.authors)
    measures = (_text("measure", f"{n:,} {what}", quantity=n) for what, n in corpus.counts.items())
    notes = [_text("note", publication.citation, type="citation")]
    notes += (_text("note", f"{measure}: {value}", type="agreement") for measure, value in corpus.agreement.items())
    notes += (_text("note", f"{name} {hash}".strip(), type="proposed-by") for name, hash in corpus.proposers)
    guidelines = (_text("p", paragraph) for paragraph in re.split(r"\n\s*\n", corpus.guidelines))
    categories = (
        _around("category", [_text("catDesc", description or label)], n=label)
        for label, description in corpus.label_descriptions.items()
    )
    encoding = [
        _around("editorialDecl", [_around("segmentation", guidelines)]),
        _around("classDecl", [_around("taxonomy", categories, n="labels")]),
    ]
    file = _file(names, publication, notes, extent=_around("extent", measures))
    return _around("teiHeader", [file, _around("encodingDesc", encoding)])


def essay_header(essay: Essay, layer: Layer | None, publication: Publication) -> str:
    """Repeats the licence and the source, so that they stay with an essay that is copied out of the corpus."""
    names = _text("title", essay.name) or "<title/>"
    if layer:
        name = as_xml(layer.maker.name or "")
        names += f'<respStmt n="segmentation"><resp>{layer.maker.kind}</resp><name>{name}</name></respStmt>'
    notes = (_text("note", as_text(value), type="metadata", n=name) for name, value in essay.metadata.items())
    return _around("teiHeader", [_file(names, publication, notes)])


def _file(names: str, publication: Publication, notes: Iterable[str], extent: str = "") -> str:
    terms = "<ab>Unpublished</ab>"
    if publication.licence or publication.authors:
        address = _ADDRESS.search(publication.licence)
        licence = _text("licence", publication.licence, target=address and address[0].rstrip(".,;)"))
        # TEI requires an authority before a licence.
        terms = f"<authority>{as_xml('; '.join(publication.authors))}</authority>{_around('availability', [licence])}"
    source = _text("ab", publication.source or "Exported from SegFormer Studio")
    parts = [_around("titleStmt", [names]), extent, _around("publicationStmt", [terms]), _around("notesStmt", notes)]
    return _around("fileDesc", [*parts, _around("sourceDesc", [source])])


def _text(tag: str, words: str, **attributes: object) -> str:
    return _around(tag, [as_xml(words) if words.strip() else ""], **attributes)


def _around(tag: str, content: Iterable[str], **attributes: object) -> str:
    """Wraps the content in an element, or returns "" if there is no content."""
    joined = "".join(content)
    return joined and f"<{tag}{xml_attributes(attributes)}>{joined}</{tag}>"
