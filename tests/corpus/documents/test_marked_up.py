"""Web pages, Markdown, TEI, captions and treebanks."""

import pytest

from segformer.corpus.errors import InputError
from tests.corpus.files import essay_in, marked, read

LONG = [f"The water stood {depth} feet high in the market square for most of that week." for depth in range(2, 22)]


def test_a_web_page_gives_its_article():
    menu = "".join(f"<li><a href=/{number}>Section {number}</a>" for number in range(9))
    page = (
        f"<html><body><div class=menu><ul>{menu}</ul></div><div id=cookie-notice><p>We use cookies.</p></div>"
        f"<div class=post><h1>Floods</h1><p>{' '.join(LONG[:10])}<p><strong>What came after</strong>"
        f"<p>{' '.join(LONG[10:])}<p>It <span hidden>never </span>fell.<h2>Today<a class=headerlink>#</a></h2>"
        "<p>It is dry.</div><div id=comments><p>A fine piece, thank you for it.</div><footer>Imprint</footer>"
    )
    assert marked(essay_in("a.html", page)) == [
        *("# Floods", *LONG[:10], "# What came after", *LONG[10:], "It fell.", "# Today", "It is dry.")
    ]


@pytest.mark.parametrize("around", ["<div>{}</div>", "<p class=MsoNormal><span>{}</span></p>", "{}<br><br>"])
def test_an_essay_saved_as_a_page_is_kept_whole(around):
    sentences = ["I agree.", *LONG, "That is all."]
    assert list(essay_in("a.html", f"<body>{''.join(map(around.format, sentences))}").sentences) == sentences


@pytest.mark.parametrize(
    "text",
    [
        "---\n# a comment\ntitle: A\n---\nIt rose. It fell.",
        '{\n  "title": "A"\n}\n\nIt rose. It fell.',
        "It rose.[^a] It fell.^[A note.]\n\n[^a]: A note.\n\n    More of it.",
        'It rose.\n{: .lead}\n\n{{< figure src="a.png" >}}\n\n{% comment %}Later.{% endcomment %}\n\nIt fell.',
        "<details>\n<p>It <em>rose</em>.</p>\n</details>\n\nIt <!-- never --><b>fell</b>.",
    ],
)
def test_markdown(text):
    assert essay_in("a.md", text).sentences == ("It rose.", "It fell.")


def tei(body):
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>{body}</p></body></text></TEI>'


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (tei("It <choice><abbr>r.</abbr><expan>rose</expan></choice>."), "It rose."),
        (tei("It <app><lem>rose</lem><rdg>fell</rdg></app>."), "It rose."),
        (tei("It <binaryObject>iVBORw0KGgo=</binaryObject>rose."), "It rose."),
        (tei("<w>It</w><pc>(</pc><name><w>Ems</w></name><pc>)</pc><w>rose</w><pc>.</pc>"), "It (Ems) rose."),
        (tei('<w>It</w>\n<pc join="right">"</pc>\n<w join="right">rose</w>\n<pc>"</pc>'), 'It "rose"'),
        (tei("<w>It </w><w>gon</w><w>na </w><w>rise</w><c>.</c>"), "It gonna rise."),
        (tei("It <gap><desc>1 word</desc></gap> rose."), "It […] rose."),
        (tei("It ro¬\n<pb/><fw>12</fw><lb/>se<lb/>fast."), "It rose fast."),
        (tei("It <figure><figDesc>A map.</figDesc></figure>rose."), "It rose."),
        (
            '<!DOCTYPE TEI.2 SYSTEM "tei2.dtd"><TEI.2><text><div1><p>It&mdash;rose.</p></div1></text></TEI.2>',
            "It—rose.",
        ),
    ],
)
def test_tei(text, sentence):
    assert essay_in("a.xml", text).sentences == (sentence,)


@pytest.mark.parametrize(
    ("cues", "sentences"),
    [
        (["[ Wind ]", "[ Rain ]", "It rose."], ["[ Wind ]", "[ Rain ]", "It rose."]),
        (["It rose", "(thunder)", "all night."], ["It rose all night.", "(thunder)"]),
        (["- Did it\n- It did.", ">> MAYOR: Go home."], ["Did it", "It did.", "Go home."]),
        (["It rose.", "Remember: stay dry.", "It fell."], ["It rose.", "Remember: stay dry.", "It fell."]),
    ],
)
def test_captions(cues, sentences):
    text = "".join(f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{cue}\n\n" for n, cue in enumerate(cues))
    assert marked(essay_in("a.srt", text)) == sentences


def test_tei_names_the_files_that_it_does_not_include():
    warnings, include = [], '<include xmlns="http://www.w3.org/2001/XInclude" href="two.xml"/>'
    assert essay_in("a.xml", tei(f"It rose.{include}"), warnings).sentences == ("It rose.",)
    assert len(warnings) == 1 and "two.xml" in warnings[0]
    for empty in (tei(include), f"<teiCorpus>{include}</teiCorpus>"):
        with pytest.raises(InputError, match=r"xi:include.*two\.xml"):
            read("a.xml", empty)


def test_a_treebank_gives_its_essays_paragraphs_and_sentences():
    def words(*rows):
        return "".join(f"{number}\t{word}" + "\t_" * 7 + f"\t{more}\n" for number, word, more in rows) + "\n"

    text = "# newdoc id = one\n# newpar\n# text = Oui. Non.\n" + words((1, "Oui", "_"))
    text += "# newpar\n" + words(
        ("1-2", "Du", "_"), (1, "De", "_"), (2, "le", "_"), (3, "pain", "SpaceAfter=No"), (4, ".", "_")
    )
    first, second = (each.essay for each in read("a.txt", text + "# newdoc id = two\n" + words((1, "Fin", "_"))))
    assert (first.id, first.sentences, first.paragraph_starts) == ("one", ("Oui. Non.", "Du pain."), (0, 1))
    assert (second.id, second.sentences) == ("two", ("Fin",))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", '<?xml version="1.0"?><rss><title>It rose.</title></rss>'),
        ("a", "<notes><note>It rose.</note></notes>"),
        ("a.json", {"name": "a", "description": "A tool that measures the depth of any river.", "scripts": {"a": "b"}}),
        ("a.json", [{"source": "https://example.org/a/long/address/of/a/file.txt"}]),
        ("a.txt", ["org.example.type.Token", "org.example.type.Sentence"]),
    ],
)
def test_xml_or_json_of_an_unknown_kind_is_refused(name, content):
    with pytest.raises(InputError, match=r"only TEI|JSON of an unknown kind"):
        read(name, content)
