"""The essays that a finding is about, and how a finding is shown."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plotly.graph_objects import Figure

from segformer.annotations.library.projects import Project
from segformer.annotations.segments.visible import Segmented
from segformer.corpus.findings.label_use import Categories
from segformer.corpus.formats.parts.file_names import safe_name
from segformer.corpus.formats.parts.spreadsheet import Cell, write_csv
from segformer.corpus.measures.bootstrap import Estimate
from segformer.webapp.parts import figures, panels
from segformer.webapp.parts.component import mount

COLOURS = (
    *("#3b7dd8", "#e8962e", "#2a9d78", "#cc5fa0", "#6fc3ea", "#d14f3f", "#d9c53c", "#7d5ec9"),
    *("#8a6240", "#93c75a", "#1f6670", "#f2a7b0", "#2f3f8f", "#a8324f", "#b7a5ea", "#6f7d2c"),
)
"""The first six stay apart for most people with a colour vision deficiency."""


@dataclass(frozen=True, kw_only=True)
class Corpus:
    project: Project
    column: str | None
    level: int
    groups: Mapping[str, Sequence[Segmented]]
    """Each essay has only its segments of `level`."""
    categories: Categories

    @property
    def by(self) -> str:
        """The end of a title."""
        return f", by {self.column}" if self.column else ""

    @property
    def group_header(self) -> str:
        return f"metadata.{self.column}" if self.column else "group"


def show_finding(title: str, reading: str, chart: Figure, table: Iterable[Iterable[Cell]], *, key: str) -> Any:
    """A chart with its downloads. After a click on a point, it returns that point's `x`, `y` and `customdata`."""
    panels.caption(title, reading)
    write_csv(table, file := io.BytesIO())
    return mount(
        "finding.js",
        key=key,
        figure=chart.to_json(validate=False),
        title=title,
        printedTitle=figures.escaped(title),
        table=file.getvalue().decode(),
        name=safe_name(title),
    )


def cells(estimate: Estimate) -> list[Cell]:
    return [None if each is None else round(each, 4) for each in (estimate.value, estimate.low, estimate.high)]


def headers(name: str) -> list[str]:
    """The names of an estimate's `cells`."""
    return [name, f"{name}_low", f"{name}_high"]


def dots(estimates: Sequence[Estimate], rows: Sequence[float], hovers: Sequence[str], **look: Any) -> dict[str, Any]:
    """A trace of estimates with their intervals."""

    def distances(ends: Iterable[float | None]) -> list[float | None]:
        pairs = zip(estimates, ends, strict=True)
        return [None if end is None or each.value is None else abs(end - each.value) for each, end in pairs]

    bars = {
        "array": distances(each.high for each in estimates),
        "arrayminus": distances(each.low for each in estimates),
    }
    points = {"x": [each.value for each in estimates], "y": list(rows), "hovertext": list(hovers), "hoverinfo": "text"}
    errors = {**bars, "symmetric": False, "width": 0, "thickness": 2}
    return {"type": "scatter", "mode": "markers", "cliponaxis": False, "error_x": errors, **points, **look}


def matrix(
    rows: Sequence[str],
    columns: Sequence[str],
    shades: Sequence[Sequence[float | None]],
    titles: tuple[str, str],
    **cell: Any,
) -> Figure:
    """A heatmap. `shades` run from 0 to 1, `titles` are those of the rows and the columns, and `cell` has the texts."""
    look = {
        "colorscale": [[0, "#f1f2fd"], [1, "#4b4fd6"]],
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "zmin": 0,
        "zmax": 1,
    }
    trace = {"type": "heatmap", "z": shades, "texttemplate": "%{text}", "hoverinfo": "text", "hoverongaps": False}
    across = figures.named_axis(columns, side="top", title=titles[1])
    chart = figures.rows_figure([trace | look | cell], rows, xaxis=across)
    return chart.update_layout(height=130 + 38 * len(rows), yaxis_title=titles[0])
