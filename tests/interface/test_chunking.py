import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import segformer
from segformer.model.methods.registry import BUILT_IN
from tests.cli.test_segment import BEES, run
from tests.interface.test_segmenting import PIECES

CODE = "```python\n# Count the bees. Then stop.\nhive = open_hive()\n\n\n## Not a heading\nprint(len(hive))\n```"
TABLE = "| Bee | Work |\n| --- | --- |\n| Queen | Lays eggs. Lives long. |\n| Drone | Mates. Dies. |"
LIST = "1. Light the smoker. Wait a minute.\n\n2. Lift the lid.\n   - Go slowly.\n   - Stay calm.\n\n3. Take a frame."
INDENTED = "    # Close it\n    hive.close()"
GUIDE = "\n\n".join(
    [
        *("# Guide", " ".join(BEES[:3]), "## Counting", BEES[3], CODE, BEES[4], INDENTED),
        *("#### Castes", TABLE, BEES[5], "Opening\n-------", BEES[6], LIST, " ".join(BEES[7:])),
    ]
)
EVERY_SENTENCE = {"method": lambda sentences, _: range(len(sentences))}


def words(text):
    return len(text.split())


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": 0},
        {"method": "c99", "segments": 30},
        {"threshold": 0, "max_size": 160, "min_size": 40, "levels": 2},
        {**EVERY_SENTENCE, "max_size": 160},
    ],
)
@pytest.mark.filterwarnings("ignore:The essay cannot have")
def test_markdown_stays_whole_and_each_chunk_knows_its_headings(options):
    segments = segformer.segment(GUIDE, **options).segments
    found = {
        block.strip(): [each.headings for each in segments if block.strip() in each.text]
        for block in (CODE, INDENTED, TABLE, LIST)
    }
    assert list(found.values()) == [
        *[[("Guide", "Counting")]] * 2,
        [("Guide", "Counting", "Castes")],
        [("Guide", "Opening")],
    ]


def test_code_that_does_not_fit_is_cut_between_lines_and_a_list_between_items():
    lines = {line.strip() for line in CODE.splitlines()}
    code = [each.text for each in segformer.segment(CODE, method="c99", max_size=64).segments]
    assert len(code) > 1 and {line for chunk in code for line in chunk.splitlines()} <= lines
    items = [each.text for each in segformer.segment(LIST, **EVERY_SENTENCE, max_size=60).segments]
    assert items == LIST.split("\n\n")


def test_indented_prose_and_rules_between_scenes_are_not_code():
    for text in ("# Bees\n\n\t" + "\n\n\t".join(BEES), "\n\n~~~\n\n".join(BEES[:3]) + " " + " ".join(BEES[3:])):
        assert set(BEES) <= {each.text for each in segformer.segment(text, method="c99").sentences}


@pytest.mark.parametrize("method", [*BUILT_IN, lambda *_: []])
def test_every_method_keeps_to_both_limits(method):
    result = segformer.segment(" ".join(BEES), method=method, levels=2, max_size=50, min_size=25, length=words)
    assert all(25 <= words(each.text) <= 50 for each in result.segments)
    assert result.record.proposals[0].settings["length"] == "words"


@given(
    st.lists(st.sampled_from([*PIECES, f"\n{CODE}\n", "x" * 70, "and so on, " * 9]), max_size=20),
    st.integers(4, 90),
    st.sampled_from([len, lambda text: len(text.encode())]),
)
def test_no_chunk_is_over_the_maximum_and_no_text_is_lost(pieces, most, length):
    text = f"It begins. {''.join(pieces)}"
    limits = {"max_size": most + 10, "min_size": most // 2, "length": length}
    segments = segformer.segment(text, method="texttiling", language="en", **limits).segments
    assert all(
        each.text == text[each.start_char : each.end_char] and 0 < length(each.text) <= most + 10 for each in segments
    )
    assert "".join("".join(each.text for each in segments).split()) == "".join(text.split())


def test_the_pieces_of_an_excluded_line_stay_excluded(tmp_path):
    line = {"language": "en", "sentences": ["Name " * 9 + "here", "Bees", *BEES[:2]], "excluded": [0], "headings": [1]}
    (tmp_path / "a.jsonl").write_text(json.dumps(line))
    (result,) = segformer.segment(segformer.read(tmp_path / "a.jsonl"), method="c99", max_size=40)
    essay = result.record.essay
    assert " ".join(essay.sentences[number] for number in essay.excluded) == line["sentences"][0]
    assert result.segments[-1].headings == ("Bees",) and max(len(each.text) for each in result.segments) <= 40


def test_an_empty_text_gives_no_segments_and_the_others_go_on(tmp_path):
    results = segformer.segment(["", "Bees dance.", " \u200b\n"], method="c99", max_size=50)
    assert [len(each.at(1).segments) for each in results] == [0, 1, 0]
    segformer.write(results, tmp_path / "all.jsonl")
    assert len(segformer.read(tmp_path / "all.jsonl")) == 1


def test_the_command_prints_the_same_chunks_and_skips_an_empty_file(tmp_path):
    for name, text in {"a.md": " \n", "b.md": GUIDE, "c.csv": "id,text\n1,\n2,Bees dance.\n"}.items():
        (tmp_path / name).write_text(text)
    done = run("segment", tmp_path, "--format=chunks", "--max-size=40", "--min-size=9", f"--length={__name__}:words")
    *printed, row = map(json.loads, done.stdout.splitlines())
    segments = segformer.segment(GUIDE, max_size=40, min_size=9, length=words).segments
    assert [(each["text"], each["start_char"], tuple(each["headings"])) for each in printed] == [
        (each.text, each.start_char, each.headings) for each in segments
    ]
    assert row["id"] == "2" and "a.md: The file is empty" in done.stderr and "row 2: The essay is empty" in done.stderr


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"max_size": 0}, "at least 1"),
        ({"max_size": 5, "min_size": 6}, "must not be above"),
        ({"max_size": 5, "length": str.split}, "must return a number, but returned a list"),
        ({"max_size": 2, "length": lambda text: len(text) + 2}, "too small"),
    ],
)
def test_a_limit_that_cannot_be_kept_is_named(limits, message):
    with pytest.raises(segformer.UserError, match=message):
        segformer.segment("Bees dance.", method="c99", **limits)
