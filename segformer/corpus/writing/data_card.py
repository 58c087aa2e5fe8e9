"""The data card, which says what an export holds."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from segformer.corpus.formats import DATA_CARD_OPENING
from segformer.corpus.formats.marked_up.markup import as_markdown, markdown_table, quoted
from segformer.corpus.values.essay import MASK
from segformer.corpus.values.language import language_name
from segformer.corpus.values.partition import SUBSETS
from segformer.corpus.values.publication import Description, Publication
from segformer.corpus.writing.contents import Contents
from segformer.corpus.writing.formats import Format

_KINDS = {
    "gold": "a person, as validator (gold)",
    "annotator": "a person",
    "model": "a model, unchecked",
    "imported": "unknown: imported without a name",
}
_ACTIONS = {
    "proposed": "proposed, and not checked by a person",
    "accepted": "proposed, and accepted by a person",
    "moved": "proposed, and moved by a person",
    "added": "set by a person where none was proposed",
    "removed": "proposed, and removed by a person",
}
_MOST_LABELS = 40


def data_card(name: str, format: Format, contents: Contents, description: Description) -> str:
    return "\n\n".join(_sections(name, format, contents, contents.described(description))) + "\n"


def credits_of(publication: Publication) -> Iterator[str]:
    if publication.credits:
        yield "\n".join(f"- {name.capitalize()}: {as_markdown(text)}" for name, text in publication.credits.items())
    if publication.citation:
        yield "Cite it as:"
        yield textwrap.indent("\n".join(publication.citation.splitlines()), "    ")


def _sections(name: str, format: Format, contents: Contents, corpus: Description) -> Iterator[str]:
    yield f"# {as_markdown(corpus.publication.title or name)}"
    yield f"{DATA_CARD_OPENING} on {datetime.now(UTC):%Y-%m-%d} as {format.title}."
    yield from credits_of(corpus.publication)
    if contents.is_complete:
        yield "This export is not meant for publishing: it can hold people's names, notes and unfinished work."
    else:
        yield "People go under pseudonyms, which are the same in every export of this project."
    if contents.masked:
        yield f"Lines that are not part of an essay, such as names, are masked: each character is replaced by {MASK}."
    if contents.columns:
        yield f"Imported columns: {as_markdown(', '.join(contents.columns))}."
    yield "## Counts"
    yield markdown_table(("what", "count"), corpus.counts.items())
    yield markdown_table(
        ("language", "essays"), ((language_name(code), n) for code, n in contents.languages.most_common())
    )
    if shares := contents.shares:
        yield "## Split"
        yield "An essay's subset follows from a hash of its text, so it stays the same as the corpus grows."
        rows = ((subset, f"{share}%", contents.subsets[subset]) for subset, share in zip(SUBSETS, shares, strict=True))
        yield markdown_table(("subset", "share aimed at", "essays"), rows)
    if contents.makers:
        yield "## Who labelled what"
        makers = ((maker.name or "-", _KINDS[maker.kind], n) for maker, n in contents.makers.most_common())
        yield markdown_table(("name", "made by", "essays"), makers)
        yield markdown_table(
            ("boundaries", "count"), ((words, contents.actions[action]) for action, words in _ACTIONS.items())
        )
    if corpus.proposers:
        yield markdown_table(("proposed by", "hash"), ((proposer, hash or "-") for proposer, hash in corpus.proposers))
    yield from _labels(contents.labels, corpus.label_descriptions)
    yield "## Agreement"
    if corpus.agreement:
        compared = sum(each.comparable for each in contents.opinions)
        yield f"Between annotators, on the essays that two or more finished ({compared:,}); 95% intervals."
        yield markdown_table(("measure", "value"), corpus.agreement.items())
    else:
        yield "Not measured: no essay here has the finished work of two annotators."
    if corpus.guidelines.strip():
        yield "## Guidelines"
        yield quoted("\n\n".join(filter(None, map(as_markdown, corpus.guidelines.splitlines()))))


def _labels(used: Counter[str], descriptions: Mapping[str, str]) -> Iterator[str]:
    shown = dict(used.most_common(_MOST_LABELS)) | {label: used[label] for label in descriptions}
    if not shown:
        return
    yield "## Labels"
    if any(descriptions.values()):
        yield markdown_table(
            ("label", "segments", "meaning"), ((each, n, descriptions.get(each, "")) for each, n in shown.items())
        )
    else:
        yield markdown_table(("label", "segments"), shown.items())
    if used.keys() - shown.keys():
        yield f"These are the most frequent of {len(used):,} labels."
