"""Reads fonts that have no Unicode map, for which PDFium gives each glyph's number in place of its character."""

from collections import Counter
from collections.abc import Iterable

from segformer.corpus.documents.pdf.glyphs import Glyph

# Where TeX's text encodings differ from Latin-1. In T1, 136 is a rare letter, and far more often a list's bullet.
_T1 = {
    **dict(enumerate([*"`´ˆ˜¨˝˚ˇ˘¯˙¸˛‚‹›“”„«»–—\0‰ıȷ", "ff", "fi", "fl", "ffi", "ffl"])),
    **dict(enumerate("-ĂĄĆČĎĚĘĞ•ĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£", 127)),
    **{215: "Œ", 223: "SS", 247: "œ", 255: "ß"},
}
_OT1 = {
    **dict(enumerate([*"ΓΔΘΛΞΠΣΥΦΨΩ", "ff", "fi", "fl", "ffi", "ffl", *"ıȷ`´ˇ˘¯˚¸ßæœøÆŒØ"])),
    **{34: "”", 92: "“", 123: "–", 124: "—", 127: "¨"},
}
_T2A = _T1 | dict(enumerate(bytes(range(192, 256)).decode("cp1251"), 192)) | {156: "Ё", 188: "ё"}
_COMMONEST_LETTERS = frozenset("etaoinsrETAOINSR" + "оеаинтср".encode("cp1251").decode("latin-1"))
_IN_FIGURES = frozenset("0123456789.,-()")


def decode_tex(glyphs: Iterable[Glyph]) -> None:
    """Gives the glyphs of TeX's bitmap fonts, which have no name, their characters. The ligatures show the encoding."""
    bitmaps = [each for each in glyphs if each.is_unmapped and not each.font.name]
    uses = Counter(ord(each.text) for each in bitmaps)
    old_ligatures, ligatures, accented = (
        sum(uses[n] for n in range(*codes)) for codes in ((11, 16), (27, 32), (192, 256))
    )
    encoding = _T2A if accented > 0.3 * len(bitmaps) else _OT1 if old_ligatures > ligatures + accented else _T1
    for glyph in bitmaps:
        glyph.text = glyph.text.translate(encoding)


def is_gibberish(glyphs: list[Glyph]) -> bool:
    """Eight letters make up about half of a text in the Latin or Cyrillic script. Glyph numbers rarely do."""
    signs = [each.text for each in glyphs if each.is_unmapped and each.text not in _IN_FIGURES]
    if len(signs) < 15 or 2 * sum(each.is_unmapped for each in glyphs) < len(glyphs):
        return False
    return sum(sign in _COMMONEST_LETTERS for sign in signs) < 0.36 * len(signs)
