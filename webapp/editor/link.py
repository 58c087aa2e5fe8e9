"""The essay in a shareable link. `assets/link.js` packs and unpacks it."""

from pydantic import BaseModel, Field, ValidationError

from segformer.corpus.errors import InputError
from segformer.corpus.splitting.essays import check_text
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.language import checked_language

LONGEST = 100_000
DAMAGED = "This link is damaged or cut short: ask for it again, or paste the essay."


class _Carried(BaseModel):
    title: str = Field(max_length=1000)
    language: str
    sentences: list[str]
    paragraph_starts: list[int]
    headings: list[int]
    heading_levels: list[int] = []
    excluded: list[int] = []


def linked_essay(content: object) -> Essay:
    """Validates a link's JSON, which anybody may have written, and builds its essay."""
    if not isinstance(content, str) or len(content) > LONGEST:
        raise InputError(DAMAGED)
    try:
        carried = _Carried.model_validate_json(content)
    except ValidationError:
        raise InputError(DAMAGED) from None
    check_text(" ".join([*carried.sentences, carried.title]))
    return Essay.from_sentences(
        carried.sentences,
        id="linked",
        language=checked_language(carried.language),
        paragraph_starts=carried.paragraph_starts or None,
        headings=carried.headings,
        heading_levels=carried.heading_levels,
        excluded=carried.excluded,
        title=carried.title,
    )
