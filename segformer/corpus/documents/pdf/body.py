"""The font, size and line spacing of the body text. Headings, notes and page headers are found by comparison."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from segformer.corpus.documents.pdf.glyphs import Font
from segformer.corpus.documents.pdf.lines import Line
from segformer.corpus.splitting.marks import ends_sentence


@dataclass(frozen=True)
class Body:
    size: float
    font: Font
    line_spacing: float
    """The distance from one baseline to the next."""

    @classmethod
    def of(cls, lines: Sequence[Line]) -> Self:
        looks: Counter[tuple[float, Font]] = Counter()
        for line in lines:
            looks[line.size, line.font] += len(line.text) * (10 if line.cells < 3 else 1)
        # References or footnotes may fill more lines than the text itself.
        counts = Counter((line.size, line.font) for line in lines)
        (first, most), *others = looks.most_common()
        rivals = [look for look, weight in others if weight > most / 3 and counts[look] >= 10 and not look[1].bold]
        size, font = max([first, *rivals], key=lambda look: look[0])
        steps = [
            (round(above.baseline - line.baseline), ends_sentence(above.text))
            for above, line in pairwise(lines)
            if above.size == line.size == size and size / 2 < above.baseline - line.baseline < 3 * size
        ]
        within_sentences = Counter(step for step, finished in steps if not finished)
        return cls(size, font, within_sentences.most_common(1)[0][0] if within_sentences else 1.2 * size)

    def is_large(self, line: Line) -> bool:
        return line.size > 1.12 * self.size

    def is_small(self, line: Line) -> bool:
        return line.size < 0.94 * self.size

    def stands_out(self, line: Line) -> bool:
        return self.is_large(line) or (line.bold and not self.font.bold and line.size > 0.8 * self.size)

    def has_other_font(self, line: Line) -> bool:
        """Catches bold text in the many fonts that are named by a number and have no bold flag."""
        return self.font not in line.fonts and line.size > (0.8 if line.text.isupper() else 0.94) * self.size
