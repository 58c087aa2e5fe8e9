from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import colormaps, font_manager

import segformer
from segformer.corpus.errors import UserError
from segformer.model.describing.figures.drawing import COLOURS
from tests.cli.test_segment import BEES, run
from tests.model.describing.figures.svg import Svg

TEXT = " ".join(BEES)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_svg_holds_the_models_numbers_and_the_command_makes_the_same():
    result = segformer.segment(TEXT, segments=3, language="en")
    result.save_figure("python.svg", step=1, head=2, start=1, size=15, sentences=True)
    svg, attention = Svg(Path("python.svg").read_bytes()), result.attention(1, head=2, start=1, size=15)
    starts = [1, *(each.start for each in result.segments if 1 < each.start < 16)]
    for direction, weights in vars(attention).items():
        assert svg.roots(direction) == pytest.approx(np.sqrt(weights), abs=0.01)
        assert svg.numbers(f"{direction}-rows") == svg.numbers(f"{direction}-columns") == list(range(2, 17))
        assert svg.segments(direction) == list(zip(np.add(starts, 1), [*starts[1:], 16], strict=True))
    words = " ".join(svg.texts)
    assert f"Step 2: with a barrier before sentence {result.steps[0][0] + 1}," in words
    assert "Sentences 2 to 16 of 17." in words and "head 3" in words and f"2 {BEES[1]} 3" in words

    Path("bees.txt").write_text(TEXT)
    choices = "--segments 3 --step 2 --head 3 --start 2 --size 15 --sentences"
    run("figure", "bees.txt", "--output", "command.SVG", *choices.split())
    made = Svg(Path("command.SVG").read_bytes())
    assert made.texts == svg.texts and made.roots("forward") == pytest.approx(svg.roots("forward"), abs=0.01)


def test_more_attention_is_darker_in_greyscale_too():
    greys = colormaps[COLOURS](np.linspace(0, 1, 50))[:, :3] @ [0.299, 0.587, 0.114]
    assert (np.diff(greys) < 0).all()


def test_text_stays_text():
    sentence = r"It costs $5, not $10 & <b>\alpha_1</b>."
    result = segformer.segment(f"{sentence} A bell\a rings.", language="en")
    for name in ("a.svg", "a.pdf"):
        result.save_figure(name, sentences=True)
    assert sentence in Svg(Path("a.svg").read_bytes()).texts
    assert sentence in pypdfium2.PdfDocument("a.pdf")[0].get_textpage().get_text_range()


def font_with(character, path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0)), pen.lineTo((500, 700)), pen.lineTo((1000, 0)), pen.closePath()
    glyphs = dict.fromkeys([".notdef", "sign"], pen.glyph())
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(character): "sign"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "One Sign", "styleName": "Regular", "psName": "OneSign"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


def test_a_character_without_a_font_never_becomes_a_box(tmp_path, monkeypatch):
    installed = []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    result = segformer.segment("The sign 蜂 means bee. It is old.", language="en")
    with pytest.raises(UserError, match="No installed font has “蜂”"):
        result.save_figure("a.png", sentences=True)
    result.save_figure("a.svg", sentences=True)
    assert "The sign 蜂 means bee." in Svg(Path("a.svg").read_bytes()).texts and not Path("a.png").exists()

    installed.append(font_with("蜂", tmp_path / "sign.ttf"))
    result.save_figure("a.pdf", sentences=True)
    assert b"OneSign" in Path("a.pdf").read_bytes() and b"LastResort" not in Path("a.pdf").read_bytes()


def test_a_file_is_replaced_only_when_asked_and_a_mistake_is_named():
    result = segformer.segment(TEXT, segments=2, language="en")
    Path("a.png").write_text("mine")
    for name, choices, message in [
        ("a.png", {}, "exists already"),
        ("a.jpg", {}, r"must end in \.svg"),
        ("b.svg", {"step": 2}, "no such step: the figure has 2"),
        ("b.svg", {"head": -1}, "no such head"),
        ("b.svg", {"start": 17}, "no such sentence"),
        ("b.svg", {"size": 500}, "from 1 to 120"),
    ]:
        with pytest.raises(UserError, match=message):
            result.save_figure(name, **choices)
    assert Path("a.png").read_text() == "mine" and not Path("b.svg").exists()
    result.save_figure("a.png", overwrite=True)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
