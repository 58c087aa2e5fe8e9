"""A fine-tuning's curves and its before and after table."""

from collections.abc import Sequence
from html import escape
from typing import Any

import streamlit as st

from segformer.corpus.counting import counted
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.measures.glossary import ALL_LEVELS, Measure, down_to
from segformer.model.checkpoints.checkpoint import SHIPPED_NAMES
from segformer.model.training.finetuning.comparison import ENOUGH, VERDICTS, Comparison, Verdict
from segformer.model.training.finetuning.report import Point, Report
from segformer.webapp.parts import figures, panels

TONES: dict[Verdict, str] = {"better": "good", "perhaps": "doubtful", "no better": "bad", "untested": "plain"}


def show_verdict(report: Report) -> None:
    comparison = report.comparison
    tested = f"On {counted(comparison.essays, 'essay')} that it did not learn from, it"
    gain = comparison.gain
    old = _in_words(report.compared_with)
    reasons: dict[Verdict, str] = {
        "better": f"{tested} {gain} than {old}, by more than luck would explain.",
        "perhaps": f"{tested} {gain} than {old}, but that could be luck.",
        "no better": f"{tested} does not beat {old}. Keep that one, and try again after more corrections.",
        "untested": "Nothing shows whether it is better. Try again after more corrections.",
    }
    verdict = comparison.verdict
    st.html(
        f'<div class="sf-verdict sf-{TONES[verdict]}"><b>{VERDICTS[verdict]}</b><p>{escape(reasons[verdict])}</p></div>'
    )


def show_comparisons(report: Report) -> None:
    if not report.by_level:
        _show_comparison(report.comparison)
        return
    scopes = {ALL_LEVELS: report.comparison} | {down_to(level): each for level, each in enumerate(report.by_level, 1)}
    for tab, comparison in zip(st.tabs(list(scopes)), scopes.values(), strict=True):
        with tab:
            _show_comparison(comparison)


def _show_comparison(comparison: Comparison) -> None:
    heads = "".join(f'<th scope="col">{title}</th>' for title in ("Measure", "Before", "After", "Change"))
    rows = "".join(_row(*row, comparison.essays) for row in comparison.rows)
    st.html(
        f'<div class="sf-scores sf-change"><table><thead><tr>{heads}</tr></thead><tbody>{rows}</tbody></table></div>'
    )


def show_curves(curve: Sequence[Point], key: str) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        panels.caption("Error on the essays that it learns from", "The training loss. It should fall.")
        runs = {"Rehearsal": (False, figures.NEUTRAL), "Final run": (True, figures.ACCENT)}
        lines = [
            _line([(each.epoch, each.loss) for each in curve if each.final == final], name, colour)
            for name, (final, colour) in runs.items()
        ]
        _chart(lines, f"{key}-loss", ".2f", showlegend=not all(each.final for each in curve))
    with right:
        panels.caption("Mistakes on essays set aside", "Pk. If it falls too, the model is not just learning by heart.")
        _chart([_line([(each.epoch, each.pk) for each in curve], "Pk", figures.GOOD)], f"{key}-pk", ".0%")


def _in_words(model: str) -> str:
    names = (f"the shipped model “{name}”" if name in SHIPPED_NAMES else name for name in model.split(" and "))
    return " and ".join(names).replace("version-", "version ")


def _row(measure: Measure, before: Estimate, after: Estimate, change: Estimate, essays: int) -> str:
    def cell(figure: Estimate) -> str:
        return f"<td>{measure.number(figure.value)}<small>{measure.interval(figure)}</small></td>"

    def signed(value: float | None) -> str:
        text = "–" if value is None else f"{100 * value:+z.1f}" if measure.percent else f"{value:+z.2f}"
        return text.replace("-", "−")

    tone = "plain"
    if change.value and change.excludes_zero and essays >= ENOUGH:
        tone = "good" if (change.value < 0) == measure.lower_is_better else "bad"
    span = "" if change.low is None else f"{signed(change.low)} to {signed(change.high)}"
    meaning = f"{measure.meaning} {'Lower' if measure.lower_is_better else 'Higher'} is better."
    return (
        f'<tr><th scope="row">{measure.title}<small>{meaning}</small></th>'
        f"{cell(before)}{cell(after)}"
        f'<td class="sf-{tone}"><b>{signed(change.value)}</b><small>{span}</small></td></tr>'
    )


def _line(points: Sequence[tuple[float, float | None]], name: str, colour: str) -> dict[str, Any]:
    known = [(epoch, value) for epoch, value in points if value is not None]
    across, up = [epoch for epoch, _ in known], [value for _, value in known]
    return {"type": "scatter", "mode": "lines+markers", "x": across, "y": up, "name": name, "line": {"color": colour}}


def _chart(lines: Sequence[dict[str, Any]], key: str, number_format: str, *, showlegend: bool = False) -> None:
    chart = figures.figure(
        lines,
        height=240,
        showlegend=showlegend,
        legend={"x": 1, "xanchor": "right", "yanchor": "top"},
        xaxis={"title": "Passes over the essays", "rangemode": "tozero", "showgrid": False},
        yaxis={"tickformat": number_format, "rangemode": "tozero"},
    )
    figures.show(chart, key=key)
