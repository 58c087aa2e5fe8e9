"""Reads a saved figure back."""

import re

import numpy as np
from lxml import etree
from matplotlib import colormaps
from matplotlib.colors import to_hex

from segformer.model.describing.figures.drawing import COLOURS

SHADES = {to_hex(colormaps[COLOURS](index)): (index + 0.5) / 256 for index in range(256)}


class Svg:
    def __init__(self, content):
        self.root = etree.fromstring(content)
        self.texts = [each.text for each in self.root.iter("{*}text")]

    def within(self, name, tag):
        return self.root.find(f".//*[@id='{name}']").iter(f"{{*}}{tag}")

    def numbers(self, axis):
        return [int(each.text) for each in self.within(axis, "text") if each.text.isdigit()]

    def segments(self, direction):
        found = re.findall(rf"{direction}-segment-(\d+)-(\d+)", " ".join(self.root.xpath("//@id")))
        return [(int(first), int(last)) for first, last in found]

    def roots(self, direction):
        """The square root of each cell's weight, from its colour, by its place on the page."""
        cells = {}
        for path in self.within(f"{direction}-cells", "path"):
            left, top = map(float, path.get("d").split()[1:3])
            cells[top, left] = SHADES.get(re.search(r"fill: ([#\w]+)", path.get("style"))[1], 0)
        return np.reshape([cells[place] for place in sorted(cells)], (round(len(cells) ** 0.5), -1))
