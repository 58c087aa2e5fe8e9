"""The dashboard's charts."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING

from annotations.overview import Effort
from corpus.agreement import Agreement
from webapp import figures
from webapp.widgets import counted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MOST_CORRECTIONS = 20
_MOST_LABELLED_ANNOTATORS = 12


def progress_chart(efforts: Sequence[Effort]) -> "Figure":
    parts = (
        ("Finished", figures.ACCENT, [each.finished for each in efforts]),
        ("In progress", figures.WARN, [each.in_progress for each in efforts]),
        ("Waiting", figures.FAINT, [each.waiting for each in efforts]),
    )
    bars = [
        _bars(counts, colour, name=name, hovertemplate=f"{name}: %{{x:,}}<extra></extra>")
        for name, colour, counts in parts
    ]
    totals = [each.finished + each.in_progress + each.waiting for each in efforts]
    labels = [f"{each.finished:,} of {total:,}" for each, total in zip(efforts, totals, strict=True)]
    bars[-1].update(text=labels, textposition="outside")
    return figures.rows_figure(bars, _names(efforts), barmode="stack", **_frame(max(totals)))


def time_chart(efforts: Sequence[Effort]) -> "Figure":
    typical = [median(each.seconds) if each.seconds else 0 for each in efforts]
    labels = [
        f"{_duration(seconds)} · {_duration(sum(each.seconds))} in all" if seconds else ""
        for each, seconds in zip(efforts, typical, strict=True)
    ]
    bars = _bars(typical, figures.ACCENT, text=labels, textposition="outside", hoverinfo="skip")
    return figures.rows_figure([bars], _names(efforts), **_frame(max(typical) * 1.25))


def _names(efforts: Sequence[Effort]) -> list[str]:
    return [f"{each.name} (validating)" if each.role == "validator" else each.name for each in efforts]


def _bars(lengths: Sequence[float], colour: str, **settings: object) -> dict[str, object]:
    rows = list(range(len(lengths)))
    return {
        "type": "bar",
        "orientation": "h",
        "x": lengths,
        "y": rows,
        "width": 0.55,
        "marker_color": colour,
        **settings,
    }


def _frame(longest: float) -> dict[str, object]:
    """Leaves room for the bars' labels, and for a legend even without one, so that two charts' rows line up."""
    return {"xaxis": {"visible": False, "range": [0, longest * 1.3]}, "margin_t": 36}


def _duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 3600 else f"{seconds / 3600:,.1f} h"


def corrections_chart(corrections: Counter[int]) -> "Figure":
    last = min(max(*corrections, 5), _MOST_CORRECTIONS)
    heights = [*(corrections[number] for number in range(last)), sum(n for at, n in corrections.items() if at >= last)]
    names = [*map(str, range(last)), f"{last}+" if max(corrections) > last else str(last)]
    bars = {
        "type": "bar",
        "y": heights,
        "marker_color": [figures.GOOD, *[figures.ACCENT] * last],
        "hovertemplate": "%{y:,} annotations<extra></extra>",
    }
    whole_numbers = {"dtick": 1} if max(heights) < 6 else {}
    xaxis = figures.named_axis(names, title="Corrections")
    return figures.figure([bars], height=240, xaxis=xaxis, yaxis={"title": "Annotations", **whole_numbers})


def pairs_chart(agreement: Agreement) -> "Figure":
    """The lower half of the matrix. A pair who share no essay has an empty cell."""
    rows, columns = agreement.annotators[1:], agreement.annotators[:-1]
    pairs = {pair.annotators: pair for pair in agreement.pairs}
    cells = [[pairs.get((column, row)) for column in columns] for row in rows]
    similarities = [pair.boundary_similarity for pair in agreement.pairs]
    hovers = [
        [
            pair
            and f"{figures.escaped(' and '.join(pair.annotators))}, {counted(pair.essays, 'essay')}<br>"
            f"Similarity {pair.boundary_similarity:.1%}, Pk {pair.pk:.1%}, WindowDiff {pair.window_diff:.1%}"
            for pair in row
        ]
        for row in cells
    ]
    heatmap = {
        "type": "heatmap",
        "z": [[pair and pair.boundary_similarity for pair in row] for row in cells],
        "text": [[f"{pair.boundary_similarity:.0%}" if pair else "" for pair in row] for row in cells],
        "texttemplate": "%{text}" if len(rows) < _MOST_LABELLED_ANNOTATORS else "",
        "hovertext": hovers,
        "hoverinfo": "text",
        "hoverongaps": False,
        "colorscale": figures.SHADES,
        "showscale": False,
        "zmin": min(similarities) - 0.1,
        "zmax": max(similarities) + 0.1,
        "xgap": 3,
        "ygap": 3,
    }
    return figures.figure(
        [heatmap],
        height=min(80 + 54 * len(rows), 440),
        xaxis=figures.named_axis(columns),
        yaxis=figures.named_axis(rows, autorange="reversed"),
    )
