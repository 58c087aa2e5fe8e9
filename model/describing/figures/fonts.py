"""The fonts for a user's text in a figure."""

import unicodedata
from contextlib import suppress

from matplotlib import font_manager

BASE = "DejaVu Sans"
"""Comes with Matplotlib."""


def font_families_for(text: str) -> tuple[list[str], str]:
    """Returns font families that together cover the text, and the characters that no installed font has."""
    families, missing = [BASE], _lacking(BASE, text)
    for family in _installed() if missing else ():
        if missing and (rest := _lacking(family, missing)) != missing:
            families.append(family)
            missing = rest
    return families, missing


def _lacking(family: str, text: str) -> str:
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
    visible = (each for each in dict.fromkeys(text) if unicodedata.category(each) != "Cf")
    return "".join(each for each in visible if not font.get_char_index(ord(each)))


def _installed() -> list[str]:
    """The installed font families. Adds those installed since Matplotlib built its font cache."""
    manager, paths = font_manager.fontManager, set(font_manager.findSystemFonts())
    for path in paths - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # For example, a bitmap font.
            manager.addfont(path)
    # Skip the Last Resort font, which draws every character as a box.
    names = {font.name for font in manager.ttflist if font.fname in paths and "lastresort" not in _plain(font.name)}
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, not name.endswith(" SC"), name))


def _plain(name: str) -> str:
    return name.lower().replace(" ", "")
