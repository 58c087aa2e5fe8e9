"""Restores the masked lines of an exported essay when it is imported again."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, Self

from segformer.corpus.values.essay import MASK, Essay

_PIECE = re.compile(rf"{MASK}+|\S")
_VISIBLE = re.compile(r"\S")


class MaskedText(NamedTuple):
    """A text with masks in it, and where its sentences start."""

    text: str
    starts: tuple[int, ...]

    @classmethod
    def of(cls, essay: Essay) -> Self | None:
        return cls(essay.text, essay.offsets) if MASK in essay.text else None

    def filled_from(self, original: str) -> str | None:
        """Fills the masks from `original`. Returns None if the unmasked text differs in more than spacing."""
        # Two masked Chinese sentences have no space between them, so also try splitting at sentence starts.
        return self._filled(original, ()) or self._filled(original, self.starts)

    def _filled(self, original: str, cuts: Iterable[int]) -> str | None:
        filled, position = list(self.text), 0
        for piece in self._pieces(cuts):
            visible = _VISIBLE.search(original, position)
            found = original[visible.start() : visible.start() + len(piece[0])].rstrip() if visible else ""
            if not visible or len(found) < len(piece[0]) or (found != piece[0] and MASK not in piece[0]):
                return None
            filled[piece.start() : piece.end()] = found
            position = visible.start() + len(found)
        return None if original[position:].strip() else "".join(filled)

    def _pieces(self, cuts: Iterable[int]) -> Iterator[re.Match[str]]:
        for start, end in pairwise((0, *cuts, len(self.text))):
            yield from _PIECE.finditer(self.text, start, end)
