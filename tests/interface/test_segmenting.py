import json
import pickle
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import segformer
from segformer.corpus.values.essay import normalised_text
from tests.cli.test_segment import BEES, run

TEXT = " ".join(BEES[:6]) + "\n\n" + " ".join(BEES[6:])
PIECES = [
    *("Bees make honey.", "Lava 🌋 flows 👩‍🔬!", "蜜蜂酿蜜。", "“Yes,” she said.", "- an item", "\u212b and \u0958."),
    *(unicodedata.normalize("NFD", each) for each in ("Été à Genève.", "한국어 문장.", "Café")),
    *(" ", "  ", "\t", "\xa0", "\u2028", "\r\n", "\r", "\n", "\r\n\r\n", "\r\n## Été ##\r\n", "\nTitle\n=====\n"),
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["", "\ufeff", " \r\n", "# "]), st.integers(1, 3)
)
def test_offsets_lead_into_the_very_string_and_only_white_space_is_left_out(pieces, start, most):
    text = f"{start}It begins. {''.join(pieces)}"
    result = segformer.segment(text, method="texttiling", language="en", max_sentences=most)
    assert tuple(normalised_text(each.text) for each in result.sentences) == result.record.essay.sentences
    end = 0
    for segment in result.segments:
        assert (
            end <= segment.start_char <= segment.sentences[0].start_char and not text[end : segment.start_char].strip()
        )
        assert all(each.text == text[each.start_char : each.end_char] for each in (segment, *segment.sentences))
        assert segment.sentences[-1].end_char <= (end := segment.end_char) and len(segment.sentences) <= most
    assert not text[end:].strip()


def test_a_heading_keeps_its_marks_and_starts_a_segment_without_a_probability():
    parts = ["# Bees\r\n\r\nThey make honey.", "## Lava\r\nIt flows."]
    segments = segformer.segment("\r\n\r\n".join(parts), method="c99", language="en").segments
    assert [(each.text, each.start, each.probability) for each in segments] == [
        (parts[0], 0, None),
        (parts[1], 2, None),
    ]


def test_many_texts_give_what_the_command_prints(tmp_path):
    texts = [TEXT, " ".join(BEES[3:])]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.txt").write_text(text)
    printed = run("segment", *sorted(tmp_path.glob("*.txt")), "--format=jsonl", "--segments=2", "--max-sentences=5")
    results = segformer.segment(iter(texts), segments=2, max_sentences=5)
    for result, record in zip(results, map(json.loads, printed.stdout.splitlines()), strict=True):
        assert [each.start for each in result.segments] == [each["start"] for each in record["segments"]]
        assert [list(step) for step in result.steps] == [step["added"] for step in record["steps"]]
        assert result.probabilities == pytest.approx(record["proposals"][0]["probabilities"], abs=1e-3)
        assert max(len(each.sentences) for each in result.segments) <= 5
        assert all(each.probability == result.probabilities[each.start - 1] for each in result.segments[1:])
        assert any(each.key_phrases for each in result.segments)
    assert segformer.segment([]) == []
    assert pickle.loads(pickle.dumps(results)) == results


def test_attention_stops_at_the_boundaries_of_earlier_steps_and_nothing_is_stored(home):
    result = segformer.segment(TEXT, segments=2)
    ((boundary,),) = result.steps
    assert result.attention().forward[boundary:, :boundary].any()
    later = result.attention(1)
    assert not later.forward[boundary:, :boundary].any() and np.allclose(later.backward.sum(1), 1, atol=1e-4)
    assert not home.exists()


def test_a_notebook_shows_text_as_text():
    shown = segformer.segment("It costs <script>$5</script> & more.", method="c99", language="en")._repr_html_()
    assert "&lt;script&gt;$5&lt;/script&gt; &amp; more." in shown and "<script" not in shown


@pytest.mark.parametrize(
    ("text", "options", "error", "message"),
    [
        (["Bees dance.", "\0"], {}, segformer.UserError, "text-1: This is binary data"),
        (["Bees dance.", float("nan")], {}, TypeError, "text-1 must be a string.* float"),
        (b"Bees dance.", {}, TypeError, "must be a string.* bytes"),
        ("Bees dance.", {"max_sentence": 3}, TypeError, "'max_sentence' is not an option"),
        ("Bees dance.", {"max_sentences": 0}, segformer.UserError, "at least 1"),
        ("Bees dance.", {"granularity": "tiny"}, segformer.UserError, "'tiny' is not one of"),
    ],
)
def test_a_mistake_is_named(text, options, error, message):
    with pytest.raises(error, match=message):
        segformer.segment(text, **options)


def test_what_cannot_be_had_gives_a_warning():
    with pytest.warns(UserWarning, match="cannot have 3 segments"):
        segformer.segment("Bees dance.", method="c99", language="en", segments=3)


def test_an_outline_gives_each_level_and_is_printed_with_its_numbers(tmp_path):
    result = segformer.segment(TEXT, levels=2, segments=2, threshold=0.02, paragraphs=False)
    topics = result.at(1)
    assert [each.start for each in topics.segments] == [each.start for each in result.segments if each.level == 1]
    assert len(result.segments) > len(topics.segments) == 2
    assert (topics.segments[-1].end_char, topics.steps) == (len(TEXT), result.steps[:1])
    (tmp_path / "bees.txt").write_text(TEXT)
    flags = "--levels=2", "--segments=2", "--threshold=0.02", "--no-paragraphs"
    printed = run("segment", tmp_path / "bees.txt", *flags).stdout
    numbers = [line.split()[1] for line in printed.splitlines() if line.startswith(("━━", "──"))]
    assert numbers[:3] == ["1", "1.1", "1.2"] and "2" in numbers
    assert all(printed.count(sentence) == 1 for sentence in BEES)


def test_the_encyclopedias_topics_are_given_only_on_request():
    text = "The climate is oceanic, with mild winters. Rainfall averages 900 mm. July temperatures reach 22 °C."
    (plain,), (asked,) = (segformer.segment(text, segments=1, topics=topics).segments for topics in (False, True))
    assert (plain.label, plain.label_probability, asked.label) == (None, None, "climate")
    assert asked.label_probability >= 0.85
