import json
import textwrap
from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from segformer.corpus import limits
from segformer.corpus.errors import InputError, UserError
from segformer.corpus.reading import read_path
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.essay import normalised_text
from segformer.corpus.values.language import checked_language, detect_language
from tests.corpus.files import folded

INPUTS = Path(__file__).parent / "inputs"


def split(text, **settings):
    return split_essay(text, id="essay", **settings)


@pytest.mark.parametrize(("name", "expected"), json.loads((INPUTS / "expected.json").read_bytes()).items())
def test_every_hard_input_gives_what_is_expected(name, expected):
    if "refusal_mentions" in expected:
        with pytest.raises(InputError, match=f"{name}: .*{expected['refusal_mentions']}"):
            list(read_path(INPUTS / name))
    else:
        (record,) = read_path(INPUTS / name)
        assert folded(record.essay.sentences) == expected["sentences"]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "She moved to the U.S. |The winters were long. |J. K. Rowling met the U.S. President."),
        ("en", "Bring pens, ink, etc. |They are cheap. |No. 5 is ours. |He said no. |Nobody asked."),
        ("en", "“Stop!” she cried. |Was it late? |Yes... |It was... too late.[3] |See example.org/a.b now."),
        ("en", "It ran at 100 km/h. |Trains were slower (see Fig. 2. It is old). |Prof. A. Lee agreed."),
        ("en", "all in lower case. |it still splits, e.g. here. |good."),
        (
            "de",
            "Im 19. Jahrhundert wuchs Köln. |Das war 1990. |Busse kamen am 3.10. wieder. |Er wurde 3. |Dann ging er.",
        ),
        ("de", "„Kommst du?“, fragte sie. |»Nein.« |Ludwig XIV. starb, vgl. Abb. 4 bzw. S. 12."),
        ("fr", "Mme Roy habite av. Foch. |« Partez ! » |Il partit en 52 av. J.-C. |La guerre finit."),
        ("zh", "他说：“走吧。”|我们走了！|真的吗？！|《你好！世界》是书.|价格是3.5元。"),
        ("es", "La Sra. Ruiz llegó. |¿Vienes? |¡Claro!"),
        ("ru", "Дом построен в 1990 г. и снесён. |Его нет."),
        ("hi", "यह नदी है। |वह पहाड़ है।"),
        ("ja", "これは川です。|あれは山です。"),
    ],
)
def test_sentences_end_where_a_reader_ends_them(language, marked):
    assert list(split(marked.replace("|", ""), language=language).sentences) == folded(marked.split("|"))


@pytest.mark.parametrize(
    "marked",
    [
        "I like it.|It is fun!|Do you?|I do.",
        'He said "Go."|Then we went .|It was late . |We slept.',
        "Open Notes.txt or www.Example.org, call os.path.Join() and use ASP.NET or Node.js now.",
        "We left early. |it was cold. |nobody minded. |The U.S. army stayed.",
        "It rose.[1][2] |It fell.[a] |It froze.¹² |It thawed.(3) |It ran.4,5 |It dried.[citation needed] |It ended.",
        "It is bad ! |We know . |it is true . |why not ?",
        'It rose.[12], [13] |It fell.^1 |He asks "Why?" (12) |It froze.14 15 |It thawed. |(1) It is first.',
        "It rose. (Lee, 2004) |It fell. [3] |It froze (Lee et al., 2004, p. 3). |It is 2.5 m deep, see Fig.3 there.",
    ],
)
def test_essays_are_split_as_they_are_typed(marked):
    assert list(split(marked.replace("|", ""), language="en").sentences) == folded(marked.split("|"))


def test_one_missing_space_ends_a_sentence_in_an_essay_but_not_in_edited_prose():
    assert split("I think we should wait for the river. " * 20 + "It rose.Few left.").sentences[-1] == "Few left."
    assert len(split("The library has many parts. " * 20 + "One is called System.Drawing now.")) == 21


PIECES = [
    "Dr.",
    "a",
    "The",
    "3.",
    " ",
    " ",
    "\n",
    "\n\n",
    "\r\n",
    ".",
    "?",
    "!",
    '"',
    "»",
    "(",
    ")",
    "。",
    "河",
    "🐝",
    "- ",
]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*PIECES, "word " * 90, "长" * 200]) | st.text(max_size=3), max_size=40).map("".join),
    st.sampled_from(["en", "de", "fr", "zh"]),
)
def test_splitting_loses_no_character(typed, language):
    text = "A" + typed.translate(dict.fromkeys((*range(9), *range(14, 27), 127, 65533), "x"))
    essay = split(text, language=language)
    assert essay.text == normalised_text(text)
    if not essay.headings or not set("#=-") & set(text):  # The marks of a heading lie between the sentences.
        assert "".join("".join(essay.sentences).split()) == "".join(essay.text.split())
    assert all(sentence == sentence.strip() for sentence in essay.sentences)


PARAGRAPHS = [
    "The lighthouse was built on a rock that the sea covers at high water. Work on the Bell Rock took four summers.",
    "The keepers lived in the tower for six weeks at a time, and a boat from Arbroath brought their food. It was dull.",
]


@pytest.mark.parametrize("width", [36, 50, 70, 1000])
@pytest.mark.parametrize(("between", "indent"), [("\n\n", ""), ("\r\n \r\n", ""), ("\n", "    ")])
def test_wrapping_changes_nothing(width, between, indent):
    essay = split(between.join(textwrap.fill(each, width, initial_indent=indent) for each in PARAGRAPHS))
    assert folded(essay.sentences) == list(split("\n\n".join(PARAGRAPHS)).sentences)
    assert (essay.paragraph_starts, essay.headings) == ((0, 2), ())


def test_with_a_sentence_a_line_only_blank_lines_part_paragraphs():
    assert split("One is here.\nTwo is here.\n\nThree is here.\nFour is here.").paragraph_starts == (0, 2)


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("# Rivers\nThey flow.\n## Why? ##\nGravity.", ["Rivers", "Why?"]),
        ("Rivers\n======\n\nThey flow.\n\nLakes\n-----\nThey rest.", ["Rivers", "Lakes"]),
        ("1. Rivers\n\nThey flow.\n\n2. Lakes\n\nThey rest.", ["1. Rivers", "2. Lakes"]),
        ("河流\n\n河水向东流。", ["河流"]),
        ("They flow.\n\nI think that is all we need\n\nThey rest.", []),
        ("Dear Principal Lee\n\nPhones are useful.", []),
        ("Buy these:\n\nMilk\n\nEggs\n\nThen come home.", []),
        ("Dear Sir,\n\nI write to you.\n\nYours truly\n\nA reader", []),
        ("Roses are red\nViolets are blue\nSugar is sweet\nAnd so are you\nSaid nobody.", []),
    ],
)
def test_headings_are_told_from_other_short_lines(text, headings):
    essay = split(text)
    assert [essay.sentences[number] for number in essay.headings] == headings


def test_markdown_is_read_without_its_markup():
    text = "---\na: b\n---\n# Rivers\n\nThey *flow* [east](a.md).\nA List<String> stays.\n\n1. Silt\n2. Sand"
    essay = split(text, markdown=True)
    assert essay.sentences == ("Rivers", "They flow east.", "A List<String> stays.", "1. Silt", "2. Sand")
    assert essay.headings == (0,)


@pytest.mark.parametrize("text", ["so we went down to the river and then " * 40, "我们去了河边然后" * 60, "x" * 5000])
def test_text_without_punctuation_is_cut_into_units_with_a_warning(text):
    warnings = []
    essay = split(text, warn=warnings.append)
    assert all(20 <= len(sentence) <= 210 for sentence in essay.sentences)
    assert len(warnings) == 1 and "punctuation" in warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n\u200b", "empty"), ("a\0b", "binary"), ("\1\2\3\4" * 9, "binary"), ("Go. " * 101, "100 sentences")],
)
def test_what_is_no_essay_is_refused(text, cause, monkeypatch):
    monkeypatch.setattr(limits, "ESSAY_SENTENCES", 100)
    with pytest.raises(InputError, match=cause):
        split(text)


@pytest.mark.parametrize(
    ("text", "language"),
    [("Hello.", "en"), ("12 + 3", "en"), ("Guten Morgen.", "de"), ("Bonjour à tous.", "fr"), ("你好。", "zh")],
)
def test_short_texts_get_a_likely_language(text, language):
    assert detect_language(text) == language


def test_a_language_that_the_user_sets_is_checked():
    assert {checked_language(each) for each in ("de", "DE", "de-AT", "German")} == {"de"}
    with pytest.raises(InputError, match="'qq' is not a language"):
        split("Hello.", language="qq")


def test_a_trained_pipeline_can_take_over(tmp_path, monkeypatch):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer", config={"punct_chars": [";"]})
    pipeline.to_disk(tmp_path / "semicolons")
    monkeypatch.setenv("SEGFORMER_SPACY", f"en={tmp_path / 'semicolons'},de=absent")
    assert split("One; two.\n\nThree. Four.", language="en").sentences == ("One;", "two.", "Three. Four.")
    with pytest.raises(UserError, match=r"absent.*not installed"):
        split("Eins. Zwei.", language="de")
