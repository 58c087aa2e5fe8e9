"""Queries for segments in a large project."""

from collections.abc import Iterator
from itertools import islice
from statistics import median
from typing import Annotated

import numpy as np
import typer

from benchmarks.harness.campaign import add_campaign
from benchmarks.harness.server import Studio, new_studio
from benchmarks.harness.tables import Row, print_table
from benchmarks.harness.timing import seconds
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.segments.query import SegmentQuery, find_segments
from segformer.annotations.segments.vectors import store_vectors

_REPEATS = 3
_VECTOR_WIDTH = 384
_SAMPLED = 500


def segments(essays: Annotated[int, typer.Option(min=20)] = 5000) -> None:
    """How long a query for segments takes: the first time, and when it is repeated.

    For comparison, it also times reading the same essays as whole records, as an export does.
    """
    with new_studio() as studio:
        add_campaign(studio, essays, labelled=True)
        print_table([f"{essays:,} essays", "segments", "first, seconds", "again, seconds"], _rows(studio, essays))


def _rows(studio: Studio, essays: int) -> Iterator[Row]:
    def row(name: str, query: SegmentQuery) -> Row:
        first, *others = (seconds(find_segments, *studio.project, query) for _ in range(1 + _REPEATS))
        return [
            name,
            f"{len(find_segments(*studio.project, query).matches):,}",
            f"{first:.2f}",
            f"{median(others):.2f}",
        ]

    yield row("all, just after the server has started", SegmentQuery())
    yield row("a label and a column's value", SegmentQuery(label="topic 3", field="class", value="3b"))
    yield row("the gold", SegmentQuery(whose="gold"))
    yield row("one person's", SegmentQuery(annotator="simulated-1"))
    yield row("two words", SegmentQuery(search="nordsee FLUT"))
    yield row("a letter that most essays have", SegmentQuery(search="e"))
    yield row("disputed", SegmentQuery(label="topic 1", disputed="topic 2"))
    # The time does not depend on the vectors' values, so no encoder is run.
    random, matches = np.random.default_rng(0), find_segments(*studio.project, SegmentQuery(language="en")).matches
    store_vectors(
        *studio.project, "en", {each.span: random.standard_normal(_VECTOR_WIDTH, np.float32) for each in matches}
    )
    yield row("more like this, among the English essays", SegmentQuery(like=str(matches[0].span)))
    sampled = min(essays, _SAMPLED)
    taken = seconds(list, islice(stream_records(*studio.project), sampled)) * essays / sampled
    yield [f"reading whole records, scaled up from {sampled}", "", f"{taken:.2f}", ""]
