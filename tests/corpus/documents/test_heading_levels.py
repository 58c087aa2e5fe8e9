"""Each kind of document gives the same levels for the same outline."""

import pytest

from tests.corpus.files import docx, essay_in, odt, read, zipped

PROSE = "The water stood high in the market square for most of that week."


def tei(headings):
    body, open_depths = "", []
    for depth, words in [*headings, (0, "")]:
        while open_depths and open_depths[-1] >= depth:
            body += "</div>"
            open_depths.pop()
        body += f"<div><head>{words}</head><p>{PROSE}</p>" * bool(depth)
        open_depths.append(depth)
    return f"<TEI><text><body>{body}</body></text></TEI>"


def word(properties, words):
    return f"<w:p>{properties}<w:t>{words}</w:t></w:r></w:p><w:p><w:r><w:t>{PROSE}</w:t></w:r></w:p>"


def each(write, whole="{}".format):
    return lambda headings: whole("".join(write(depth, words) for depth, words in headings))


DOCUMENTS = {
    "a.md": each(lambda depth, words: f"{'#' * depth} {words}\n\n{PROSE}\n\n"),
    "a.txt": each(lambda depth, words: f"{'#' * depth} {words}\n\n{PROSE}\n\n"),
    "a.html": each(lambda depth, words: f"<h{depth}><b>{words}</b></h{depth}><p>{PROSE}</p>", "<body>{}".format),
    "a.docx": each(lambda depth, words: word(f'<w:pPr><w:outlineLvl w:val="{depth - 1}"/></w:pPr><w:r>', words), docx),
    "by-type.docx": each(
        lambda depth, words: word(f'<w:r><w:rPr><w:sz w:val="{52 - 4 * depth}"/></w:rPr>', words), docx
    ),
    "a.odt": each(lambda n, words: f'<text:h text:outline-level="{n}">{words}</text:h><text:p>{PROSE}</text:p>', odt),
    "by-style.odt": each(
        lambda n, words: f'<text:p text:style-name="Heading_20_{n}">{words}</text:p><text:p>{PROSE}</text:p>', odt
    ),
    "a.rtf": each(
        lambda depth, words: rf"\pard\outlinelevel{depth - 1} {words}\par\pard {PROSE}\par", r"{{\rtf1{}}}".format
    ),
    "a.xml": tei,
}
OUTLINES = {
    "from h2": ([2, 3, 3, 2], [1, 2, 2, 1]),
    "a lone title": ([1, 2, 3, 2], [1, 1, 2, 1]),
    "skipping": ([1, 3, 1, 2, 4], [1, 2, 1, 2, 3]),
    "deeper than three": ([1, 2, 3, 4, 5, 2, 1], [1, 2, 3, 3, 3, 2, 1]),
    "a summary first": ([3, 2, 3, 2], [1, 1, 2, 1]),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_headings_keep_their_levels(name):
    def levels(depths):
        document = DOCUMENTS[name](
            [(depth, f"Part {letter}") for depth, letter in zip(depths, "ABCDEFG", strict=False)]
        )
        return list(essay_in(name, document, language="en").level_of_heading.values())

    assert {case: levels(depths) for case, (depths, _) in OUTLINES.items()} == {
        case: expected for case, (_, expected) in OUTLINES.items()
    }


@pytest.mark.parametrize("case", OUTLINES)
def test_sections_keep_their_levels(case):
    depths, levels = OUTLINES[case]
    wiki = "".join(f"========,{depth + (case != 'a lone title')},Part.\n{PROSE}\n" for depth in depths)
    for name, content in (("a.txt", wiki), ("a.xml", tei([(depth, "Part") for depth in depths]))):
        assert [segment.level for segment in read(name, content)[0].segmentation.segments] == levels


@pytest.mark.parametrize(
    ("headings", "levels"),
    [
        (["1 Rivers", "1.1 Sources", "1.1.1 Springs", "2 Seas", "References"], [1, 2, 3, 1, 1]),
        (["I. Rivers", "A. Sources", "1. Springs", "B. Mouths", "II. Seas", "A. Tides"], [1, 2, 3, 2, 1, 2]),
        (["G. Rivers", "H. Seas", "I. Lakes"], [1, 1, 1]),
        (["1 Rivers", "2 Seas", "A. Tables", "A.1 Depths"], [1, 1, 1, 2]),
        (["DNA", "Rivers", "3.5 Million Reasons", "Seas"], [1, 1, 1, 1]),
        (["METHODS", "The gauges", "RESULTS", "The floods", "DISCUSSION"], [1, 2, 1, 2, 1]),
        (["Rivers\n======", "Sources\n-------", "Seas\n===="], [1, 2, 1]),
    ],
)
def test_plain_text_has_levels_by_its_numbers_capitals_and_underlines(headings, levels):
    text = "".join(f"{heading}\n\n{PROSE}\n\n" for heading in headings)
    assert list(essay_in("a.txt", text).level_of_heading.values()) == levels


def test_word_styles_give_levels_without_an_outline_level_of_their_own():
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    styles = {
        "T": '<w:name w:val="Title"/>',
        "H1": '<w:name w:val="heading 1"/><w:pPr><w:outlineLvl w:val="0"/></w:pPr>',
        "H2": '<w:name w:val="heading 2"/><w:basedOn w:val="H1"/>',
        "Own": '<w:name w:val="Our subheading"/><w:basedOn w:val="H2"/>',
    }
    defined = "".join(f'<w:style w:styleId="{id}">{style}</w:style>' for id, style in styles.items())
    body = "".join(word(f'<w:pPr><w:pStyle w:val="{id}"/></w:pPr><w:r>', "Part") for id in (*styles, "H1"))
    files = {
        "word/document.xml": f"<w:document {space}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {space}>{defined}</w:styles>",
    }
    assert essay_in("a.docx", zipped({"[Content_Types].xml": "", **files})).heading_levels == (1, 1, 2, 2, 1)
