import json

import pytest
from typer.testing import CliRunner

from segformer.cli.main import app
from segformer.corpus.errors import UserError
from tests.model.conftest import expected_of

BEES = expected_of("english-fast")["sentences"]
LOW = ["--threshold", "0.25", "--no-paragraphs"]


def run(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)


def records(tmp_path, *starts):
    file = tmp_path / "bees.jsonl"
    lines = (
        {
            "id": str(each),
            "language": "en",
            "sentences": BEES,
            "segments": [{"start": at, "heading": "H"} for at in each],
        }
        for each in starts
    )
    file.write_text("\n".join(map(json.dumps, lines)))
    return file


def test_segment_writes_records_with_steps_and_ignores_the_given_segments(tmp_path):
    record = json.loads(run("segment", records(tmp_path, [0, 2]), "--format", "jsonl", *LOW).stdout)
    assert record["sentences"] == BEES
    assert [(each["start"], each["heading"]) for each in record["segments"]] == [(0, None), (6, None), (13, None)]
    assert [step["added"] for step in record["steps"]] == [[13], [6]]


def test_text_is_printed_as_it_is_but_cannot_drive_the_terminal(tmp_path):
    file = tmp_path / "[red]bees.md"
    file.write_text(f"# Bees\n\n{' '.join(BEES[:6])}\n\n## [bold]Past\n\n{' '.join(BEES[6:])} It\x1b[2J ends.")
    printed = run("segment", file, "--segments", 3).stdout
    assert all(sentence in printed for sentence in [*BEES, "[bold]Past", "3 segments"])
    assert "\x1b" not in printed


def test_standard_input_is_read_like_a_file(tmp_path):
    for content in (" ".join(BEES).encode("utf-16"), records(tmp_path, [0]).read_bytes()):
        result = CliRunner().invoke(app, ["segment", "-", "--method=c99", "--format=jsonl"], input=content)
        assert json.loads(result.stdout)["sentences"] == BEES


def test_a_number_of_segments_that_cannot_be_had_gives_a_warning(tmp_path):
    file = tmp_path / "one.txt"
    file.write_text("Honey bees live in colonies.")
    result = run("segment", file, "--segments", 3)
    assert "1 sentence · 1 segment" in result.stdout
    assert "cannot have 3 segments" in result.stderr


def test_evaluate_scores_against_the_records(tmp_path):
    file = records(tmp_path, [0, 6, 13], [0, 6])
    scores = json.loads(run("evaluate", file, "--json", *LOW).stdout)
    assert (scores["precision"], scores["recall"], scores["essays"]) == (3 / 4, 1, 2)
    assert 0 < scores["pk"] == scores["window_diff"] < scores["baselines"]["no boundary"]["pk"]
    assert f"{100 * scores['pk']:.1f} (" in run("evaluate", file, *LOW).stdout
    by_level = run("evaluate", file, "--levels", "2").stdout
    assert ", level 1: 2 essays" in by_level and ", all levels: 2 essays" in by_level


@pytest.mark.parametrize(
    ("command", "content", "options", "message"),
    [
        ("evaluate", b" \n", [], "essay.txt"),
        ("segment", bytes(range(256)) * 9, [], "essay.txt"),
        ("segment", b"word " * 2_100_000, [], "essay.txt"),
        ("segment", b"Bees dance.", ["--model", "nowhere"], "nowhere is neither"),
        ("segment", b"Bees dance.", ["--method", "guess"], "not a method"),
        ("segment", b"Bees dance.", ["--threshold", "nan"], "between 0 and 1"),
        ("segment", b"Bees dance.", ["--segments", "0"], "at least 1"),
        ("evaluate", b"Bees dance.", [], "no essay with boundaries"),
    ],
    ids=["empty", "binary", "oversized", "model", "method", "threshold", "segments", "no boundaries"],
)
def test_a_mistake_is_a_users_error(tmp_path, command, content, options, message):
    (tmp_path / "essay.txt").write_bytes(content)
    with pytest.raises(UserError, match=message):
        run(command, tmp_path / "essay.txt", *options)
