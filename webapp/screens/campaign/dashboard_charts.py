"""The dashboard's charts."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any

import streamlit as st

from segformer.annotations.campaign.overview import Effort
from segformer.corpus.counting import counted
from segformer.corpus.measures.agreement import Agreement, PairAgreement
from segformer.corpus.measures.sway import Sway
from segformer.webapp.parts import figures

_MOST_CORRECTIONS = 20
_MOST_ANNOTATORS = 30


def progress_chart(efforts: Sequence[Effort]) -> None:
    counts = [(each.finished, each.in_progress, each.waiting) for each in efforts]
    legend = {"Finished": figures.ACCENT, "In progress": figures.WARN, "Waiting": figures.FAINT}
    bars = [
        _bars(name, colour, lengths, [f"{name}: {length:,}" for length in lengths])
        for (name, colour), lengths in zip(legend.items(), zip(*counts, strict=True), strict=True)
    ]
    _people_chart(efforts, bars, [f"{row[0]:,} of {sum(row):,}" for row in counts], "progress")


def time_chart(efforts: Sequence[Effort]) -> None:
    typical = [median(each.seconds or [0]) for each in efforts]
    labels = [
        f"{_duration(seconds)} · {_duration(sum(each.seconds))} in all" if seconds else "–"
        for seconds, each in zip(typical, efforts, strict=True)
    ]
    _people_chart(efforts, [_bars("Median time per essay", figures.ACCENT, typical, labels)], labels, "time")


def corrections_chart(corrections: Counter[int]) -> None:
    last = min(max(*corrections, 5), _MOST_CORRECTIONS)
    columns = {str(number): corrections[number] for number in range(last)}
    columns[f"{last}+" if max(corrections) > last else str(last)] = corrections.total() - sum(columns.values())
    bars = {
        "type": "bar",
        "y": list(columns.values()),
        "text": [f"{count:,}" if count else "" for count in columns.values()],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": figures.ACCENT},
        "hoverinfo": "skip",
    }
    across = figures.named_axis(list(columns), title="Annotations, by their number of corrections", tickangle=0)
    figures.show(figures.figure([bars], height=220, xaxis=across, yaxis={"visible": False}), key="corrections")


def pairs_chart(agreement: Agreement, key: str) -> None:
    shared: Counter[str] = Counter()
    for pair in agreement.pairs:
        shared.update(dict.fromkeys(pair.annotators, pair.essays))
    names = sorted(name for name, _ in shared.most_common(_MOST_ANNOTATORS))
    pairs = {frozenset(pair.annotators): pair for pair in agreement.pairs}
    rows = [[pairs.get(frozenset((row, column))) for column in names] for row in names]
    similarities = [pair.boundary_similarity for pair in agreement.pairs]
    cells = {
        "type": "heatmap",
        "z": [[pair and pair.boundary_similarity for pair in row] for row in rows],
        "text": [[f"{pair.boundary_similarity:.0%}" if pair else "" for pair in row] for row in rows],
        "texttemplate": "%{text}",
        "hovertext": [[_about(pair) if pair else "" for pair in row] for row in rows],
        "hoverinfo": "text",
        "hoverongaps": False,
        # The colour scale spans the pairs' range, plus a margin so that near ties look alike.
        "zmin": min(similarities) - 0.1,
        "zmax": max(similarities) + 0.1,
        "colorscale": [[0, "#ecedfc"], [1, figures.ACCENT]],
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
    }
    figures.show(figures.rows_figure([cells], names, xaxis=figures.named_axis(names, side="top")), key=key)
    if len(shared) > len(names):
        st.caption(f"The {len(names)} annotators who share most essays. `segformer agreement` lists every pair.")


def sway_chart(sway: Sway) -> None:
    counts = {"Assisted": sway.assisted_annotations, "Blind": sway.blind_annotations}
    chart = figures.interval_figure(
        [f"{name}, {counted(count, 'annotation')}" for name, count in counts.items()],
        [sway.assisted, sway.blind],
        [figures.ACCENT, figures.NEUTRAL],
        title="Proposed boundaries kept" + (", with the 95% interval" if sway.has_enough_essays else ""),
        range=[0, 1],
    )
    figures.show(chart.update_layout(height=180), key="sway")


def _bars(name: str, colour: str, lengths: Sequence[float], hovers: Sequence[str]) -> dict[str, Any]:
    look = {"type": "bar", "orientation": "h", "width": 0.5, "marker": {"color": colour}, "hoverinfo": "text"}
    return {**look, "name": name, "x": lengths, "y": list(range(len(lengths))), "hovertext": hovers}


def _people_chart(efforts: Sequence[Effort], bars: Sequence[dict[str, Any]], labels: Sequence[str], key: str) -> None:
    """A row for each person and role, with its label on the right."""
    names = [f"{each.name} (validating)" if each.role == "validator" else each.name for each in efforts]
    right = figures.named_axis(labels, side="right", overlaying="y", range=[len(names) - 0.5, -0.5])
    # Plotly draws an axis only when a trace is on it.
    traces = [*bars, {"type": "scatter", "x": [None], "y": [0], "yaxis": "y2", "showlegend": False}]
    layout = {"barmode": "stack", "showlegend": True, "xaxis": {"visible": False}, "yaxis2": right}
    figures.show(figures.rows_figure(traces, names, **layout), key=key)


def _about(pair: PairAgreement) -> str:
    figures_of_pair = f"{counted(pair.essays, 'essay')}, Pk {pair.pk:.1%}, WindowDiff {pair.window_diff:.1%}"
    return f"{figures.escaped(' and '.join(pair.annotators))}<br>{figures_of_pair}"


def _duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 3600 else f"{seconds / 3600:,.1f} h"
