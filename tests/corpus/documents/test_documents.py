import io
import re
from pathlib import Path

import pypdfium2
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from segformer.corpus.documents.pdf.hyphenation import Hyphenation
from segformer.corpus.errors import InputError
from segformer.corpus.reading.containers import sources_of_bytes
from segformer.corpus.source import ReadOptions
from tests.corpus import report
from tests.corpus.files import essay_in, read

DOCUMENTS = Path(__file__).parent
WEB_PAGE = (
    "<!DOCTYPE html><title>Survey</title><style>p {}</style><nav><a>Home</a></nav><script>go()</script>"
    f"<h1>{report.TITLE}</h1>"
    + "".join(
        f"<h2><b>{heading}</b></h2>" + "".join("<p>" + "\n  ".join(paragraph) for paragraph in paragraphs)
        for heading, paragraphs in report.SECTIONS.items()
    )
    + f"<ul><li>{'<li>'.join(report.ITEMS)}</ul><p hidden>Unseen.</p>{report.CLOSING}<footer>Imprint</footer>"
)
FILES = {
    path.name: path.read_bytes() for path in sorted(DOCUMENTS.iterdir()) if path.suffix in (".pdf", ".odt", ".rtf")
}
FILES |= {"word.docx": report.saved(report.word_document()), "page.html": WEB_PAGE.encode("cp1252")}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("renamed", [False, True])
def test_every_document_gives_the_same_paragraphs_and_headings(name, renamed):
    essay = essay_in("report.TXT" if renamed else name, FILES[name])
    assert [re.sub("^[-•] ", "", sentence) for sentence in essay.sentences] == report.SENTENCES
    assert list(essay.headings) == report.HEADINGS
    assert list(essay.paragraph_starts) == report.PARAGRAPH_STARTS


@pytest.mark.parametrize("name", ["libreoffice.pdf", "libreoffice.odt", "word.docx"])
def test_a_damaged_document_is_named(name):
    with pytest.raises(InputError, match=f"{name}: .*damaged"):
        read(name, FILES[name][:900])


def test_word_is_read_with_changes_accepted_and_tables_in_place():
    document = report.word_document()
    document.element.body.clear_content()
    document.add_table(1, 1).cell(0, 0).text = "In a cell."
    paragraph = document.add_paragraph("Rivers ")._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>stand</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>flow.</w:t></w:r></w:ins>"))
    document.add_paragraph().add_run("A heading in bold").bold = True
    document.add_paragraph("One line.\n\nAnother, typed with line breaks.")
    essay = essay_in("a.docx", report.saved(document))
    assert (
        essay.text == "In a cell.\n\nRivers flow.\n\nA heading in bold\n\nOne line.\n\nAnother, typed with line breaks."
    )
    assert essay.headings == (2,)


def test_rtf_keeps_emoji_and_its_code_page():
    rtf = rb"{\rtf1\ansi\ansicpg1251 \'d0\'e5\'ea\'e0 \u-10179?\u-9187?.\par}"
    assert essay_in("a.rtf", rtf).sentences == ("Река 🐝.",)


def scan():
    stream = io.BytesIO()
    Image.new("L", (60, 80), 200).save(stream, "PDF")
    return stream.getvalue()


def test_a_scan_says_so():
    with pytest.raises(InputError, match=r"no text.*scan"):
        read("scan.pdf", scan())


def test_a_scanned_page_among_others_is_reported():
    document, stream, warnings = pypdfium2.PdfDocument(scan()), io.BytesIO(), []
    document.import_pages(pypdfium2.PdfDocument(FILES["libreoffice.pdf"]))
    document.save(stream)
    assert essay_in("mixed.pdf", stream.getvalue(), warnings).sentences[0] == report.TITLE
    assert warnings == ["mixed.pdf: These pages are pictures without text, perhaps scans: 1."]


@pytest.mark.parametrize(
    ("lines", "mended"),
    [
        (["the photo-", "synthesis of"], "the photosynthesis of"),
        (["a long-term plan for long-", "term use"], "a long-term plan for long-term use"),
        (["the Anglo-", "Saxon"], "the Anglo-Saxon"),
        (["die Ein-", "und Ausfuhr"], "die Ein- und Ausfuhr"),
        (["in 1140–", "1210 -", "so"], "in 1140–1210 - so"),
        (["这条河", "很长"], "这条河很长"),
    ],
)
def test_hyphenation_is_mended(lines, mended):
    assert Hyphenation(lines).join_lines(lines) == mended


SRT = """1
00:00:01,000 --> 00:00:03,000
<i>Rivers carry silt</i>
to the

2
00:00:03,000 --> 00:00:04,000
{\\an8}sea. Deltas grow by
42

3
00:00:04,000 --> 00:00:05,000
metres.

4
00:00:09,000 --> 00:00:10,000
Salt & sand mix.
"""
VTT = """WEBVTT

NOTE Not spoken.

intro
00:01.000 --> 00:03.000 align:start
<v Host>Rivers carry silt to the sea.

00:03.000 --> 00:05.000
Deltas grow <00:04.000><c>by 42</c> metres.

00:05.000 --> 00:06.000
<v Guest>Salt &amp; sand mix.
"""


@pytest.mark.parametrize(("name", "text"), [("a.srt", SRT), ("a.txt", SRT.replace("\n", "\r\n")), ("a.vtt", VTT)])
def test_a_transcript_keeps_only_what_was_said(name, text):
    essay = essay_in(name, text)
    assert essay.sentences == ("Rivers carry silt to the sea.", "Deltas grow by 42 metres.", "Salt & sand mix.")
    assert essay.paragraph_starts == (0, 2)


def test_scrolling_captions_are_not_repeated():
    lines = ["rivers carry", "rivers carry\nsilt to", "silt to\nthe sea", "the sea\nevery day"]
    cues = "".join(f"\n00:0{n}.000 --> 00:0{n + 1}.000\n{line}\n" for n, line in enumerate(lines))
    assert essay_in("a.vtt", f"WEBVTT\n{cues}").text == "rivers carry silt to the sea every day"


TEXTS = {
    "de": "Die Straße führt über die Brücke nach Köln. Für Fußgänger ist sie gesperrt.",
    "fr": "L'été dernier, le garçon a traversé la forêt. Où était sa mère ? Déjà à la fenêtre.",
    "zh": "这条河从山上流下来，经过很多城市。人们在河边种田，也在河里打鱼。",
    "ru": "Река течёт с гор через многие города. Люди ловят в ней рыбу и строят мосты.",
    "pl": "Rzeka płynie przez wiele miast i łączy góry z morzem. Mieszkańcy często łowią w niej ryby.",
}


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        *(("de", each) for each in ("latin-1", "utf-16-le", "utf-16-be", "utf-32", "utf-8-sig")),
        *[("fr", "cp1252"), ("zh", "gb18030"), ("zh", "utf-16"), ("ru", "cp1251"), ("pl", "cp1250")],
    ],
)
def test_encodings_are_detected(language, encoding):
    essay = essay_in("a.txt", TEXTS[language].encode(encoding))
    assert (essay.text, essay.language) == (TEXTS[language], language)


def test_an_encoding_can_be_named():
    assert essay_in("a.txt", "Café.".encode("cp850"), encoding="cp850").text == "Café."
    with pytest.raises(InputError, match="not an encoding"):
        read("a.txt", "Café.", encoding="klingon")


@pytest.mark.parametrize("last", ["We met at the café.", "It’s “fine”.", "Die Brücke ist schön."])
def test_a_windows_file_whose_first_accent_comes_late(last):
    text = "The river rose and the people left the town.\n" * 50_000 + last
    (source,) = sources_of_bytes("a.csv", text.encode("cp1252"), ReadOptions())
    assert source.text() == "".join(source.lines()) == text
