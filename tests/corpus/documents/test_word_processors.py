import pytest

from segformer.corpus.errors import InputError
from tests.corpus.files import docx, essay_in, marked, odt, read

PROSE = "The river rose in May. It fell in June."
READ = ["The river rose in May.", "It fell in June."]


def run(words, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


BOX = f"<w:txbxContent>{paragraph(run('In a box.'))}</w:txbxContent>"
FRACTION = "<m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"


@pytest.mark.parametrize(
    ("body", "sentences"),
    [
        (paragraph(run("Floods", '<w:sz w:val="36"/>')), ["# Floods"]),
        (paragraph(run("Floods", "<w:b/>") + "<w:r><w:br/></w:r>" + run("They come.")), ["# Floods", "They come."]),
        (paragraph(run("This is stressed.", "<w:b/>")), ["This is stressed."]),
        (paragraph(run("Figure 1: Floods", "<w:b/>")), ["Figure 1: Floods"]),
        (paragraph(run("Seen") + run(" not", "<w:vanish/>") + run(".")), ["Seen."]),
        (paragraph(run("Take ") + f"<m:oMath>{FRACTION}</m:oMath>" + run(" of it.")), ["Take (a+b)/2 of it."]),
        (
            paragraph("<w:r><w:instrText>HYPERLINK a.org</w:instrText></w:r>" + run("See the map.")),
            ["See the map."],
        ),
        (
            paragraph(
                f"{run('Before.')}<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
                f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>"
            ),
            ["Before.", "In a box."],
        ),
        (
            f"<w:tbl><w:tr><w:tc>{paragraph(run('Year', '<w:b/>'))}</w:tc><w:tc>{paragraph(run('Depth'))}</w:tc></w:tr>"
            f"<w:tr><w:trPr><w:del/></w:trPr><w:tc>{paragraph(run('Gone'))}</w:tc></w:tr></w:tbl>",
            ["Year", "Depth"],
        ),
    ],
    ids=["large", "bold line", "stress", "caption", "hidden", "equation", "link", "text box", "table"],
)
def test_word(body, sentences):
    assert marked(essay_in("a.docx", docx(body + paragraph(run(PROSE))))) == [*sentences, *READ]


STYLES = (
    '<style:style style:name="bold"><style:text-properties fo:font-weight="bold"/></style:style>'
    '<style:style style:name="hidden"><style:text-properties text:display="none"/></style:style>'
)


@pytest.mark.parametrize(
    ("body", "sentences"),
    [
        ('<text:p text:style-name="bold">Why floods?</text:p>', ["# Why floods?"]),
        ('<text:p>Seen<text:span text:style-name="hidden"> not</text:span>.</text:p>', ["Seen."]),
        (
            "<text:tracked-changes><text:deletion><text:p>Gone.</text:p></text:deletion></text:tracked-changes>"
            "<text:p>See <text:a>the map</text:a>.<text:note><text:p>A note.</text:p></text:note></text:p>",
            ["See the map."],
        ),
        (
            "<text:p>Be<draw:frame><draw:text-box><text:p>In a box.</text:p></draw:text-box></draw:frame>"
            "fore.</text:p>",
            ["Before.", "In a box."],
        ),
        (
            "<text:p>Take <draw:frame><draw:object><math><msup><mi>x</mi><mn>2</mn></msup></math></draw:object>"
            "</draw:frame> of it.</text:p>",
            ["Take x^2 of it."],
        ),
    ],
    ids=["bold", "hidden", "changes and links", "text box", "equation"],
)
def test_opendocument(body, sentences):
    assert marked(essay_in("a.odt", odt(f"{body}<text:p>{PROSE}</text:p>", STYLES))) == [*sentences, *READ]


@pytest.mark.parametrize(
    ("body", "sentences"),
    [
        (r"{\b Why floods?}\par", ["# Why floods?"]),
        (r"{\stylesheet{\s2 heading 2;}}\s2 It rained all day.\par", ["# It rained all day."]),
        (r"{\stylesheet{\s2 Heading 02;}}\s2 It rained all day.\par", ["# It rained all day."]),
        (r"\dropcapli3 W\par\pard ater came.\par", ["Water came."]),
        (r"Be{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt In a box.\par}}}fore.\par", ["Before.", "In a box."]),
        (r"\trowd\cellx1\cellx2\intbl Year\cell Depth\cell\row\intbl\cell\cell\row", ["Year", "Depth"]),
        (r"Seen.{\footnote A note.}{\header A head.}\par", ["Seen."]),
    ],
    ids=["bold", "style", "style with a zero", "drop cap", "text box", "table", "notes"],
)
def test_rich_text(body, sentences):
    assert marked(essay_in("a.rtf", rf"{{\rtf1 {body}\pard {PROSE}\par}}")) == [*sentences, *READ]


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.docx", lambda text: docx(paragraph(run(text) + "<w:r><w:drawing><blip/></w:drawing></w:r>"))),
        ("a.odt", lambda text: odt(f"<text:p>{text}<draw:frame><draw:image/></draw:frame></text:p>")),
        ("a.rtf", lambda text: rf"{{\rtf1 {text}{{\pict 89504e}}}}"),
        ("a.md", lambda text: f"{text}\n\n![A map](map.png)"),
        ("a.html", lambda text: f"<p>{text}<img src=map.png></p>"),
    ],
)
def test_pictures_are_named(name, make):
    warnings = []
    assert list(essay_in(name, make(PROSE), warnings).sentences) == READ
    assert warnings == [f"{name}: 1 picture was left out: text within a picture is not read."]
    with pytest.raises(InputError, match="pictures but no text"):
        read(name, make(""))
