"""A closer look at one table of an evaluation: by essay, by a metadata column, and one segmenter against another."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from segformer.corpus.counting import counted
from segformer.corpus.measures.metrics import estimate, paired_difference
from segformer.corpus.measures.mistakes import EssayScore, essay_scores
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.methods.report import Outcome, Row, Table, finding

MEASURES_SHOWN = ("pk", "window_diff", "precision", "recall", "f1", "tolerant_f1")
NO_VALUE = "(no value)"


def worst_first(table: Table, segmenter: str) -> list[tuple[Outcome, EssayScore]]:
    """By Pk, and then by the number of boundaries that are not exact."""
    scores = essay_scores(_references(table.outcomes), _found(table.outcomes, segmenter))
    pairs = zip(table.outcomes, scores, strict=True)
    return sorted(pairs, key=lambda pair: (-pair[1].pk, -(pair[1].near + pair[1].extra + pair[1].missed)))


def by_column(table: Table, segmenter: str, values: Mapping[int, str]) -> Table:
    """A row for each value, the worst Pk first. `values` holds the column's value by essay id."""
    groups = defaultdict(list)
    for outcome in table.outcomes:
        groups[values.get(outcome.essay_id, NO_VALUE)].append(outcome)
    rows = (
        Row(value, estimate(_references(own), _found(own, segmenter)), detail=counted(len(own), "essay"))
        for value, own in groups.items()
    )
    ordered = sorted(rows, key=lambda row: -(row.figures["pk"].value or 0))
    return replace(table, measures=MEASURES_SHOWN, rows=tuple(ordered), findings=())


def difference(table: Table, first: str, second: str) -> Table:
    """Both segmenters' rows, and their difference, whose interval comes from resampling the same essays for both."""
    outcomes, rows = table.outcomes, {row.name: row for row in table.rows if row.kind == "method"}
    figures = paired_difference(_references(outcomes), _found(outcomes, first), _found(outcomes, second))
    return replace(
        table,
        measures=MEASURES_SHOWN,
        rows=(rows[first], rows[second], Row("Difference", figures, "people", f"{first} minus {second}")),
        findings=tuple(finding(first, second, measure, figures[measure]) for measure in ("pk", "f1")),
    )


def on_essay(outcome: Outcome, segmenter: str, essay: Essay) -> tuple[Segmentation, Segmentation] | None:
    """The reference and what the segmenter found, in the essay's own numbers. None if its sentences have changed."""
    kept = sorted(set(range(len(essay))).difference(essay.excluded))
    if len(kept) != outcome.sentences:
        return None
    reference, found = ((kept[at] for at in each) for each in (outcome.reference, outcome.found[segmenter]))
    return Segmentation.of(len(essay), reference), Segmentation.of(len(essay), found)


def _references(outcomes: Sequence[Outcome]) -> list[Segmentation]:
    return [Segmentation.of(each.sentences, each.reference) for each in outcomes]


def _found(outcomes: Sequence[Outcome], segmenter: str) -> list[Segmentation]:
    return [Segmentation.of(each.sentences, each.found[segmenter]) for each in outcomes]
