"""Draws the forward and backward attention as the paper's Figure 6 does. Importing this loads Matplotlib."""

import io
import textwrap
import threading
import unicodedata
import warnings
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib import patheffects, style
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from segformer.corpus.errors import InputError
from segformer.model.describing.figures.fonts import BASE, font_families_for
from segformer.model.describing.figures.scene import FigureFormat, Scene

COLOURS = "Blues"
"""Darkens steadily, so that the figure reads in greyscale."""
SCALE = (0, 0.01, 0.05, 0.1, 0.25, 0.5, 1)
EVERY_NUMBER = 28
VECTOR_CELLS = 64
"""Above this many sentences the cells are rasterised, which keeps an SVG or a PDF small."""
MOST_LINES = 4

# In inches, from the top left corner.
LEFT, TOP, SIDE, BETWEEN, BAR = 0.7, 1.0, 4.0, 0.5, 0.16
RIGHT = LEFT + 2 * SIDE + BETWEEN
WIDTH = RIGHT + 1
BENEATH = TOP + SIDE + 0.95
LINE = 0.17
POINTS, CAPTION_POINTS = 9, 11

SEGMENT: dict[str, Any] = {"color": "#c2410c", "linewidth": 1.5, "linestyle": (0, (3, 1.5))}
RULE: dict[str, Any] = {**SEGMENT, "linewidth": 0.7}
BARRIER: dict[str, Any] = {"color": "black", "linewidth": 1.0}
_SETTINGS = {"font.size": POINTS, "text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "segformer"}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": None}
_lock = threading.Lock()
"""Matplotlib's settings and fonts are global to the process."""


def figure_file(scene: Scene, format: FigureFormat, *, dpi: int = 200) -> bytes:
    shown = scene.window if scene.view.sentences else range(0)
    sentences = {number: _lines(scene.essay.sentences[number], POINTS) for number in shown}
    file = io.BytesIO()
    with _lock:
        families, missing = font_families_for("".join(line for lines in sentences.values() for line in lines))
        if missing and format != "svg":
            raise InputError(
                f"No installed font has “{missing[:8]}”. Save the figure as SVG or without its sentences, "
                "or install a font such as Noto Sans CJK."
            )
        # Publishers ask for Type 42 fonts, but not every system font can be embedded that way.
        fonts = {"font.family": [*families, "sans-serif"], "pdf.fonttype": 42 if len(families) == 1 else 3}
        with style.context(["default", _SETTINGS, fonts]), warnings.catch_warnings():
            # An SVG holds text, for which its viewer finds a font.
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
            figure = _figure(scene, sentences)
            figure.savefig(file, format=format, dpi=dpi, bbox_inches="tight", pad_inches=0.2, metadata=_UNDATED[format])
    return file.getvalue()


def _figure(scene: Scene, sentences: dict[int, list[str]]) -> Figure:
    height = BENEATH + LINE * sum(map(len, sentences.values()))
    figure = Figure(figsize=(WIDTH, height))

    def axes_at(left: float, width: float) -> Axes:
        return figure.add_axes((left / WIDTH, 1 - (TOP + SIDE) / height, width / WIDTH, SIDE / height))

    forward, backward = axes_at(LEFT, SIDE), axes_at(RIGHT - SIDE, SIDE)
    _heatmap(forward, scene, "forward", scene.attention.forward)
    cells = _heatmap(backward, scene, "backward", scene.attention.backward)
    forward.set_ylabel("Sentence")
    head = f"mean of {scene.heads} heads" if scene.view.head is None else f"head {scene.view.head + 1}"
    bar = axes_at(RIGHT + BAR, BAR)
    figure.colorbar(cells, bar, ticks=SCALE, format=PercentFormatter(1, 0), label=f"Share of attention, {head}")
    _legend(forward, scene)

    def write(left: float, top: float, text: str, **look: Any) -> None:
        figure.text(left / WIDTH, 1 - top / height, text, **look)

    window, length = scene.window, len(scene.essay)
    part = f" Sentences {window.start + 1} to {window.stop} of {length}." if len(window) < length else ""
    write(LEFT, TOP - 0.42, "\n".join(_lines(scene.caption + part, CAPTION_POINTS)), size=CAPTION_POINTS, va="bottom")
    tops = accumulate((LINE * len(lines) for lines in sentences.values()), initial=BENEATH)
    for (number, lines), top in zip(sentences.items(), tops, strict=False):
        if number in scene.outlined.boundaries:
            figure.add_artist(Line2D([LEFT / WIDTH, RIGHT / WIDTH], [1 - top / height] * 2, **RULE))
        write(LEFT - 0.1, top + 0.73 * LINE, str(number + 1), ha="right", color="0.35")
        for row, line in enumerate(lines):
            write(LEFT, top + (row + 0.73) * LINE, line)
    return figure


def _heatmap(axes: Axes, scene: Scene, direction: str, weights: NDArray[np.float32]) -> QuadMesh:
    """Sentence n, counted from 1, lies between n - 0.5 and n + 0.5."""
    first, end = scene.window.start, scene.window.stop
    edges = np.arange(first, end + 1) + 0.5
    cells = axes.pcolormesh(edges, edges, np.ma.masked_equal(weights, 0), cmap=COLOURS, norm=PowerNorm(0.5, 0, 1))
    cells.set(gid=f"{direction}-cells", rasterized=end - first > VECTOR_CELLS, edgecolor="face", linewidth=0.2)
    for segment in scene.outlined.ranges:
        if (size := min(segment.stop, end) - (start := max(segment.start, first))) > 0:
            name = f"{direction}-segment-{start + 1}-{start + size}"
            box = Rectangle((start + 0.5, start + 0.5), size, size, fill=False, clip_on=False, gid=name, **SEGMENT)
            box.set(zorder=3, path_effects=[patheffects.withStroke(linewidth=2.8, foreground="white")])
            axes.add_patch(box)
    for barrier in (each for each in scene.barriers if first < each < end):
        axes.axhline(barrier + 0.5, **BARRIER)
        axes.axvline(barrier + 0.5, **BARRIER)
    round_ones = MaxNLocator(12, integer=True, steps=[1, 2, 5, 10]).tick_values(first + 1, end)
    numbers = [each for each in range(first + 1, end + 1) if end - first <= EVERY_NUMBER or each in round_ones]
    for axis, name in ((axes.xaxis, "columns"), (axes.yaxis, "rows")):
        axis.set_ticks(numbers, [str(each) for each in numbers])
        axis.set_gid(f"{direction}-{name}")
    is_tight = len(numbers) * len(str(end)) > 32
    axes.tick_params(length=2, labelsize=7 if is_tight else POINTS)
    axes.tick_params("x", labelrotation=90 if is_tight and end > 99 else 0)
    axes.set(xlim=(edges[0], edges[-1]), ylim=(edges[-1], edges[0]), xlabel="attends to sentence")
    axes.set_title(
        f"{direction.capitalize()} attention", loc="left", family=[BASE, "sans-serif"], weight="bold", size=10
    )
    return cells


def _legend(axes: Axes, scene: Scene) -> None:
    signs = [Line2D([], [], label="segment", **SEGMENT)]
    if any(each in scene.window[1:] for each in scene.barriers):
        signs.append(Line2D([], [], label="barrier, which attention cannot cross", **BARRIER))
    axes.legend(handles=signs, loc="upper left", bbox_to_anchor=(0, -0.125), ncols=2, frameon=False, borderaxespad=0)


def _lines(text: str, points: float) -> list[str]:
    """Wraps text to the width of both heatmaps, and removes control characters, which XML cannot hold."""
    kept = (each if unicodedata.category(each) != "Cc" and each not in "\ufffe\uffff" else " " for each in text)
    text = " ".join("".join(kept).split())
    ems = sum(1 if unicodedata.east_asian_width(each) in "WF" else 0.7 if each.isupper() else 0.53 for each in text)
    columns = int((RIGHT - LEFT) * 72 / points * len(text) / ems) if text else 1
    lines = textwrap.wrap(text, columns) or [""]
    return lines if len(lines) <= MOST_LINES else [*lines[: MOST_LINES - 1], f"{lines[MOST_LINES - 1]}…"]
