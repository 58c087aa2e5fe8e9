"""Builds an essay from named fields: a table row, or any JSON object."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from segformer.corpus.errors import InputError
from segformer.corpus.source import NoEssaysError, Source
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.essay import normalised_text
from segformer.corpus.values.language import language_code, plausible_language
from segformer.corpus.values.record import Record

TEXT_NAMES = frozenset(
    {"essay", "text", "full_text", "essay_text", "body", "content", "article", "document", "transcript", "response"}
    | {
        "answer",
        "essays",
        "texts",
        "aufsatz",
        "inhalt",
        "texte",
        "essai",
        "rédaction",
        "contenu",
        "正文",
        "文本",
        "作文",
        "内容",
    }
)
_SHORTEST_UNNAMED = 40
"""In characters. A shorter field that is not in `TEXT_NAMES` is taken for a remark or a label."""
_ID_NAMES = ("id", "essay_id", "text_id", "doc_id", "document_id", "编号")
_TITLE_NAMES = ("title", "titel", "titre", "标题", "题目")
_LANGUAGE_NAMES = ("language", "lang", "sprache", "langue", "语言")


def plain_name(name: str) -> str:
    """Normalises a column name, so that `Essay ID`, `essay-id` and `essayId` are equal."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip("_").lower()


def text_field(lengths: Mapping[str, float], source: Source) -> str | None:
    """Picks the field that holds the essay.

    That is the one the user named, else one in `TEXT_NAMES` (unless another is far longer), else the longest.
    """
    if wanted := source.options.text_column:
        if found := _named(lengths, [plain_name(wanted)]):
            return wanted if wanted in lengths else found
        raise NoEssaysError(f"There is no column {wanted!r}: choose from {', '.join(lengths)}.")
    by_length = sorted(lengths, key=lambda name: -lengths[name])
    named = [name for name in by_length if plain_name(name) in TEXT_NAMES]
    if named and (lengths[named[0]] >= 20 or 4 * lengths[named[0]] >= lengths[by_length[0]] or not lengths[named[0]]):
        return named[0]
    return by_length[0] if by_length and lengths[by_length[0]] >= _SHORTEST_UNNAMED else None


def record_from_fields(fields: Mapping[str, Any], source: Source, default_id: str, field: str | None = None) -> Record:
    """The fields that are not the text, the id, the title or the language are kept as metadata."""
    texts = {name: text for name, value in fields.items() if (text := _as_text(value)) is not None}
    if field is None:
        source.columns = tuple(texts)
        field = source.text_column = text_field({name: len(text) for name, text in texts.items()}, source)
    if field is None:
        raise InputError("No field holds an essay: name the one that does, or call it text.")
    # `value == value` drops NaN, which is how pandas writes an empty cell.
    rest = {
        name: value for name, value in fields.items() if name != field and value not in (None, "") and value == value
    }
    id, title = (
        normalised_text(str(rest.pop(_named(rest, names) or "", ""))).strip() for names in (_ID_NAMES, _TITLE_NAMES)
    )
    text = texts.get(field, "")
    language, rest = language_and_rest(rest, text, source)
    essay = split_essay(text, id=id or default_id, language=language, title=title or None, warn=source.warn)
    return Record(essay=replace(essay, metadata=rest))


def language_and_rest(fields: Mapping[str, Any], text: str, source: Source) -> tuple[str, dict[str, Any]]:
    """Returns the essay's language and the metadata. A language field stays in the metadata only if it disagrees."""
    rest = dict(fields)
    column = _named(rest, _LANGUAGE_NAMES)
    stated = rest[column] if column else None
    language = source.options.language or plausible_language(stated, text)
    if column and (not stated or language_code(str(stated)) == language):
        del rest[column]
    return language, rest


def _as_text(value: object) -> str | None:
    if isinstance(value, list) and value and all(isinstance(paragraph, str) for paragraph in value):
        return "\n\n".join(value)
    return value if isinstance(value, str) else None


def _named(names: Iterable[str], wanted: Iterable[str]) -> str | None:
    plain = {plain_name(name): name for name in names}
    return next((plain[each] for each in wanted if each in plain), None)
