import textwrap
import zlib

import pytest

from segformer.corpus import limits
from tests.corpus.files import essay_in, marked, read

FIRST = [
    "The river rose in the second week of May and stayed above its banks for longer than anybody had seen.",
    "The farmers who had sown early lost their seed, and those who had waited could not reach their fields.",
]
SECOND = [
    "The council met in the upper room of the mill, since the hall stood in water, and asked the county for help.",
    "None came before the autumn, when the roads were dry and most of the families had already left.",
]
LINES = textwrap.wrap(" ".join(FIRST + SECOND), 45)


def pdf(*pages):
    """Each page is a list of what `put` gives."""
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}>>"
        for key, name in {"roman": "Times-Roman", "bold": "Times-Bold", "other": "Helvetica"}.items()
    )
    names = "".join(f"/a{code}" for code in range(256))  # As pdfTeX embeds a bitmap font.
    shapes = "".join(f"/a{code} 99 0 R" for code in range(256))
    fonts += (
        "/bitmap<</Type/Font/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 0 500 700]/FirstChar 0/LastChar 255"
        f"/Widths[{'500 ' * 256}]/Encoding<</Differences[0{names}]>>/CharProcs<<{shapes}>>>>"
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()]
    for page in pages:
        drawing = zlib.compress("\n".join(page).encode(), 1)
        about = f"/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<<{fonts}>>>>/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page{about}>>".encode())
        objects.append(b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(drawing), drawing))
    numbered = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    numbered += b"99 0 obj\n<</Length 39>>stream\n500 0 40 0 460 600 d1 40 0 420 600 re f\nendstream\nendobj\n"
    return b"%PDF-1.4\n" + numbered + b"trailer<</Root 1 0 R>>\n%%EOF"


def put(text, x, y, size=10, font="roman", turn="1 0 0 1"):
    return f"BT /{font} {size} Tf {turn} {x} {y} Tm ({text}) Tj ET"


def column(lines, x=72, top=700):
    return [put(line, x, top - 12 * number) for number, line in enumerate(lines)]


def sentences_of(*pages):
    return marked(essay_in("a.pdf", pdf(*pages)))


LEFT, RIGHT = column(LINES[:5]), column(LINES[5:], x=310)


@pytest.mark.parametrize(
    "page",
    [
        LEFT + RIGHT,
        RIGHT + LEFT,
        [line for pair in zip(LEFT, RIGHT, strict=True) for line in pair],
        [*column(LINES), put("Preprint of 3 May", 30, 400, 20, turn="0 1 -1 0")],
        [*column(LINES), put("DRAFT", 200, 300, 60, turn=".7 .7 -.7 .7")],
        [put(line, 100 + 12 * number, 72, turn="0 1 -1 0") for number, line in enumerate(LINES)],
        [*column(LINES), *(put(17 + number, 540, 700 - 12 * number, 7) for number in range(len(LINES)))],
        [*column(LINES), put(5, 50, 652, 7), put(10, 47, 592, 7)],
        [*column(LINES), put("." * 90, 72, 500)],
    ],
    ids=["columns", "right first", "row by row", "stamp", "watermark", "landscape", "line numbers", "by fives", "rule"],
)
def test_only_the_text_is_read_and_in_its_order(page):
    assert sentences_of(page) == FIRST + SECOND


@pytest.mark.parametrize("look", [{"size": 14}, {"font": "bold"}, {"font": "other"}])
def test_a_heading_is_known_by_its_type(look):
    first, second = (textwrap.wrap(" ".join(each), 45) for each in (FIRST, SECOND))
    page = [put("Why did it flood?", 72, 730, font="bold"), *column(first), put("Help", 72, 620, **look)]
    assert sentences_of(page + column(second, top=608)) == ["# Why did it flood?", *FIRST, "# Help", *SECOND]


@pytest.mark.parametrize("names", ["Reed, A. and Fen, B", "River Board (2009). Floods"])
def test_the_bold_start_of_a_reference_is_no_heading(names):
    references = [put("References", 72, 540, 14), put(names, 72, 512, font="bold"), *column(LINES, top=500)]
    found = sentences_of(column(LINES) + references)
    assert names in " ".join(found)
    assert [each for each in found if each.startswith("# ")] == ["# References"]


@pytest.mark.parametrize(
    ("aside", "size"), [("1 The mill is gone now.", 8), ("Figure 2: The mill in May", 10), ("Table 1 Depths", 9)]
)
def test_what_interrupts_a_sentence_follows_its_paragraph(aside, size):
    pages = [*column(LINES[:6], top=200), put(aside, 72, 100, size)], column(LINES[6:])
    assert sentences_of(*pages) == [*FIRST, *SECOND, aside]


def test_running_heads_go_also_in_large_type_or_with_changing_words():
    def page(number, name):
        head = [put("Floods Quarterly", 72, 800, 13, "bold"), put(name, 72, 40, 8), put(number + 31, 500, 40, 8)]
        return head + column(LINES[3 * number : 3 * number + 3 + (number == 2)])

    assert sentences_of(*map(page, range(3), ("Causes", "Losses", "Help"))) == FIRST + SECOND


@pytest.mark.parametrize("heads", [("{} A. Reed", "Floods in May {}"), ("Reed et al.", "Floods Quarterly")])
def test_running_heads_go_also_where_they_alternate(heads):
    pages = [column(LINES[2 * number : 2 * number + 2]) for number in range(5)]
    for number in range(1, 5):
        pages[number].append(put(heads[number % 2].format(number + 1), 72, 800, 13, "other"))
    assert sentences_of(*pages) == FIRST + SECOND


@pytest.mark.parametrize(
    ("codes", "sentence"),
    [
        (
            b"The \x1crst o\x1ber was \x10di\x1ecult\x11 \x15 Stra\xffe \x1dooded.",
            "The first offer was “difficult” – Straße flooded.",
        ),
        (
            b"The \x0crst o\x0ber was di\x0ecult { Stra\x19e \x0dooded.",
            "The first offer was difficult – Straße flooded.",
        ),
        ("Река поднялась на второй неделе.".encode("cp1251"), "Река поднялась на второй неделе."),
    ],
    ids=["T1", "OT1", "T2A"],
)
def test_the_bitmap_fonts_of_tex_keep_their_ligatures(codes, sentence):
    words = " -333 ".join(f"<{word.hex()}>" for word in codes.split(b" "))
    assert sentences_of([f"BT /bitmap 12 Tf 72 700 Td [{words}] TJ ET"]) == [sentence]


def test_a_page_of_glyph_numbers_is_left_out_and_named():
    warnings, shifted = [], bytes(code - 29 for code in FIRST[0].encode())
    data = pdf(column(LINES), [f"BT /bitmap 9 Tf 72 700 Td <{shifted.hex()}> Tj ET"])
    assert marked(essay_in("a.pdf", data, warnings)) == FIRST + SECOND
    assert warnings == ["a.pdf: These pages were left out, because their fonts do not say which letters they show: 2."]


@pytest.mark.parametrize(("pages", "limit"), [([[" " * 6 * limits.MB]], "5 MB"), ([[]] * 101, "100 pages")])
def test_the_demo_refuses_a_pdf_that_would_take_much_memory(pages, limit):
    with pytest.raises(limits.LimitError, match=limit):
        read("a.pdf", pdf(*pages), demo=True)
