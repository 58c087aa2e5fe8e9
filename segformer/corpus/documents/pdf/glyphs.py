"""Reads the characters of a page with their positions and fonts."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2.raw as raw

_BOLD = re.compile(r"bold|black|heavy|demi|-medi|bx|^cmb\d|\.BI?$", re.IGNORECASE)
_SLANTED_OR_FIXED = re.compile(r"ital|obli|slant|mono|cour|consol|^(?:cm|sf)(?:ti|mi|tt|sy|ex)|\.I$", re.IGNORECASE)
_FONT_SUBSET_TAG = re.compile(r"^[A-Z]{6}\+|\+\w\w$")
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_ACCENTS = {
    **{"`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "^": "\u0302", "˜": "\u0303", "~": "\u0303", "¯": "\u0304"},
    **{"˘": "\u0306", "˙": "\u0307", "¨": "\u0308", "˚": "\u030a", "˝": "\u030b", "ˇ": "\u030c"},
    **{"¸": "\u0327", "˛": "\u0328"},
}
_ACCENT_REACH = 150
_MIN_ROTATED_CHARACTERS = 300
"""In characters. Less rotated text than this is a stamp, a watermark or an axis label."""


class Font(NamedTuple):
    name: str
    bold: bool
    is_italic_or_code: bool
    """Whether the font is for italics, formulas or code."""


@dataclass(slots=True)
class Glyph:
    """Positions are in points from the bottom left, with the page rotated so that the text is upright."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: Font
    least_space: float
    """The glyph starts a new word if the gap before it is wider than this, in ems."""
    is_unmapped: bool
    """Whether the font does not say which character this is."""


class _Run(NamedTuple):
    direction: int
    """In degrees."""
    baseline: float
    size: float
    font: Font


def glyphs_by_direction(text: Any) -> list[list[Glyph]]:
    """Groups the glyphs by text direction, the most common direction first. Each group is in drawing order."""
    found: defaultdict[int, list[Glyph]] = defaultdict(list)
    runs: dict[int | None, _Run] = {}
    page, box, least_space = text.raw, raw.FS_RECTF(), math.inf
    for index in range(text.count_chars()):
        sign = chr(min(raw.FPDFText_GetUnicode(page, index), 0x10FFFF))
        is_unmapped = raw.FPDFText_HasUnicodeMapError(page, index) == 1 or "\ue000" <= sign < "\uf000"
        # PDFium inserts spaces by guessing, and line breaks around superscripts.
        if sign == " " or (sign.isspace() and not is_unmapped):
            guessed = raw.FPDFText_IsGenerated(page, index)
            least_space = min(least_space, -math.inf if not guessed else 0 if sign == " " else 0.15)
            continue
        drawn = ctypes.cast(raw.FPDFText_GetTextObject(page, index), ctypes.c_void_p).value
        run = runs.get(drawn) or runs.setdefault(drawn, _run(page, index))
        raw.FPDFText_GetLooseCharBox(page, index, box)
        left, right = box.left, box.right
        if run.direction:
            left, right = sorted(_rotate(*each, run.direction)[0] for each in ((left, box.bottom), (right, box.top)))
        if sign != "\0" and math.isfinite(left + right + run.baseline + run.size):
            glyph = Glyph(sign, left, right, run.baseline, run.size, run.font, least_space, is_unmapped)
            found[run.direction].append(glyph)
            least_space = math.inf
    ranked = sorted(found.values(), key=len, reverse=True)
    return [each for each in ranked if each is ranked[0] or len(each) >= _MIN_ROTATED_CHARACTERS]


def _run(page: Any, index: int) -> _Run:
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(page, index, matrix)
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    # Rounded to 15 degrees, because the lines of a scan are never quite level.
    direction = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360
    size = round(abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d), 1) or 1.0
    return _Run(direction, _rotate(x.value, y.value, direction)[1], size, _font(page, index))


def _rotate(x: float, y: float, degrees: int) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos + y * sin, y * cos - x * sin


def _font(page: Any, index: int) -> Font:
    given, flags = ctypes.create_string_buffer(128), ctypes.c_int()
    raw.FPDFText_GetFontInfo(page, index, given, len(given), flags)
    name = _FONT_SUBSET_TAG.sub("", given.value.decode("latin-1"))
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(page, index))
    is_heavy = flags.value & _BOLD_FLAG and raw.FPDFText_GetFontWeight(page, index) > 500
    bold = _BOLD.search(name) or is_heavy or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    return Font(name, bool(bold), bool(flags.value & _ITALIC_FLAG or _SLANTED_OR_FIXED.search(name)))


def merge_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """Merges accents into their letters. TeX draws them separately, and PDFium may list them far apart."""
    kept = []
    for index, accent in enumerate(glyphs):
        letter = _letter_under(accent, glyphs, index) if accent.text in _ACCENTS else None
        if letter is None:
            kept.append(accent)
            continue
        letter.text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + _ACCENTS[accent.text])
        for following in glyphs[index + 1 : index + 2]:
            following.least_space = 0.12
    return kept


def _letter_under(accent: Glyph, glyphs: list[Glyph], index: int) -> Glyph | None:
    middle = (accent.left + accent.right) / 2
    near = (
        each
        for each in glyphs[max(0, index - _ACCENT_REACH) : index + _ACCENT_REACH]
        if each.left < middle < each.right and abs(each.baseline - accent.baseline) < 0.6 * each.size
    )
    letters = (each for each in near if each.text.isalpha() and each.text not in _ACCENTS)
    return min(letters, key=lambda each: abs(each.left + each.right - 2 * middle), default=None)
