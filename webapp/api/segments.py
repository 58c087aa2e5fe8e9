"""The segments of a project, across its essays."""

from typing import Annotated, Any, Literal

from fastapi import Query, Request
from pydantic import Field

from segformer.annotations.segments.query import SegmentQuery, ShownSegment
from segformer.annotations.segments.visible import Whose
from segformer.corpus.values.language import checked_language
from segformer.jobs.similar import search_segments
from segformer.webapp.api.authentication import Caller, router_for
from segformer.webapp.api.shapes import Answer, Id, Page, Paging
from segformer.webapp.api.thread_pools import quick_pool

router = router_for("Projects and essays")


class SegmentFilter(Paging):
    whose: Whose = "best"
    """`best` is the gold, else the latest finished annotation, else imported boundaries. Never a method's proposal."""
    annotator: str | None = None
    """Only this person's finished work. Only leaders may name somebody else."""
    label: str | None = None
    """`(no label)` finds the segments without one."""
    level: int | None = Field(None, ge=1, le=3)
    search: str = ""
    """Words that must all occur in the segment's text or title, in any order and case, also inside longer words."""
    field: str | None = None
    """Only essays with a value in this metadata column."""
    value: str | None = None
    """The value that `field` must have."""
    language: str | None = None
    """A code such as `de`."""
    disputed: str | None = None
    """Lists annotators' segments with `label` to a part of which another annotator gave this label."""
    like: str | None = None
    """The `id` of a segment. Lists the others in its language, the closest in meaning first."""


class ListedSegment(Answer):
    id: str = Field(examples=["7-0-412"])
    """It names the essay and the offsets."""
    essay_id: int
    essay_name: str
    metadata: dict[str, Any]
    made_by: Literal["gold", "annotator", "imported"]
    annotator: str | None
    level: int
    label: str | None
    title: str | None
    position: float
    """The share of the essay's sentences that come before it."""
    first_sentence: int
    start_char: int
    end_char: int
    sentences: int
    text: str
    """Without excluded sentences."""
    before: str
    """The sentence before it, if any."""
    after: str
    disputed_by: list[str]
    similarity: float | None
    """With `like`, the cosine of the two segments' vectors."""


class SegmentPage(Page[ListedSegment]):
    uncompared: int = 0
    """With `like`, how many segments are still missing from the list. A job is reading them: ask again."""


@router.get("/projects/{project_id}/segments", summary="List segments")
@quick_pool
def list_segments(
    caller: Caller, request: Request, project_id: Id, asked: Annotated[SegmentFilter, Query()]
) -> SegmentPage:
    """In the order of import, each topic before its parts. The caller gets the work that the library shows them."""
    conditions = asked.model_dump(exclude={"limit", "offset"})
    conditions["language"] = asked.language and checked_language(asked.language)
    query = SegmentQuery(**conditions)
    found = search_segments(caller.database, caller.person, project_id, query, asked.limit, asked.offset)
    page = SegmentPage.of(request, asked, list(map(_listed, found.segments)), len(found.matches))
    return page.model_copy(update={"uncompared": found.uncompared})


def _listed(shown: ShownSegment) -> dict[str, Any]:
    segment = shown.segment
    return {
        **vars(shown),
        **segment._asdict(),
        "before": shown.before,
        "made_by": shown.maker.kind,
        "annotator": shown.maker.name,
        "position": round(segment.before / shown.essay_length, 4),
        "first_sentence": segment.first,
        "sentences": segment.length,
        "text": "".join(shown.passage),
    }
