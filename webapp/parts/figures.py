"""The look that all charts share. Text and grid colours come from Streamlit's theme, so they follow light and dark."""

import html
from collections.abc import Sequence
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from segformer.corpus.measures.bootstrap import Estimate

# Mid tones, which stand out from both backgrounds.
ACCENT = "#6468e6"
GOOD = "#2a9d78"
WARN = "#dd9226"
BAD = "#d9574f"
NEUTRAL = "#8d919c"
FAINT = "rgba(141, 145, 156, 0.28)"
SERIES = (ACCENT, GOOD, WARN, "#c765a8", "#3aa0cf", BAD)

_LONGEST_LABEL = 32


def escaped(text: str) -> str:
    """Escapes users' text for a tick, legend or hover.

    Plotly reads HTML there, `$` as a formula and `%{` as a field.
    """
    return html.escape(" ".join(text.split()), quote=False).replace("$", "&#36;").replace("%", "&#37;")


def named_axis(names: Sequence[str], **settings: Any) -> dict[str, Any]:
    """A numeric axis whose positions 0, 1, 2… show `names`. A category axis would merge equal names."""
    labels = [name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…" for name in names]
    ticks = {"tickvals": list(range(len(names))), "ticktext": [escaped(label) for label in labels]}
    return {**ticks, "showgrid": False, "zeroline": False, "ticks": "", "automargin": True, **settings}


def figure(traces: Sequence[Any], *, height: int = 300, **layout: Any) -> Figure:
    """`traces` are Plotly traces or dictionaries with a "type". `layout` is merged into the shared one."""
    shared = {
        "height": height,
        "margin": {"l": 0, "r": 12, "t": 8, "b": 0, "pad": 6},
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "template": {"layout": {"colorway": SERIES}},
        "barcornerradius": 3,
        "dragmode": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
    }
    return Figure(list(traces), shared).update_layout(layout)


def rows_figure(traces: Sequence[Any], names: Sequence[str], **layout: Any) -> Figure:
    """A chart with one row for each name, the first at the top. The traces' `y` is the row's number."""
    rows = named_axis(names, range=[len(names) - 0.5, -0.5])
    return figure(traces, height=70 + 34 * len(names), yaxis=rows, **layout)


def interval_figure(
    names: Sequence[str], estimates: Sequence[Estimate], colours: Sequence[str], *, title: str = "", **xaxis: Any
) -> Figure:
    """A dot for each estimate, on a line that spans its interval. The axis is in percent."""
    traces: list[dict[str, Any]] = []
    for row, (name, estimate, colour) in enumerate(zip(names, estimates, colours, strict=True)):
        span = {"x": [estimate.low, estimate.high], "y": [row, row], "line": {"color": colour, "width": 6}}
        dot = {"x": [estimate.value], "y": [row], "marker": {"color": colour, "size": 13}, "cliponaxis": False}
        hover = f"{escaped(name)}: {estimate.text(1, 100)}"
        traces.append({"type": "scatter", "mode": "lines", "opacity": 0.4, "hoverinfo": "skip", **span})
        traces.append({"type": "scatter", "mode": "markers", "hoverinfo": "text", "hovertext": hover, **dot})
    axis = {"tickformat": ".0%", "rangemode": "tozero", "showgrid": True, "zeroline": True, "title": title, **xaxis}
    return rows_figure(traces, names, showlegend=False, xaxis=axis)


def show(chart: Figure, *, key: str) -> None:
    st.plotly_chart(chart, key=key, config={"displayModeBar": False, "showAxisDragHandles": False})
