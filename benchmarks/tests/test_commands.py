import lzma
import re
import shlex
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from benchmarks.experiments.__main__ import app as experiments
from benchmarks.harness.commands import FAST_MODEL
from benchmarks.harness.corpora import write_corpus
from benchmarks.speed.__main__ import app as speed
from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("docs/*.md"), *ROOT.glob("model/checkpoints/*/README.md")]
COMMANDS = {"speed": typer.main.get_command(speed), "experiments": typer.main.get_command(experiments)}


@pytest.fixture
def corpora(tmp_path, monkeypatch):
    """Holds one essay in three segments. Its paragraphs have 3, 3, 3 and 6 sentences."""
    monkeypatch.setenv("SEGFORMER_HOME", str(tmp_path / "home"))
    sentences = [f"The river rose by {number} feet." for number in range(15)]
    essay = Essay.from_sentences(sentences, id="river", language="en", paragraph_starts=[0, 3, 6, 9])
    file = write_corpus([Record(essay=essay, segmentation=Segmentation.of(15, [6, 9]))], tmp_path / "plain.jsonl")
    (tmp_path / "rivers.test.jsonl.xz").write_bytes(lzma.compress(file.read_bytes()))
    return tmp_path


def table_rows(app, *arguments):
    printed = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout
    return [line[2:-2].split(" | ") for line in printed.splitlines() if line.startswith("| ") and "---" not in line]


def test_the_docs_give_every_command_and_each_example_parses(tmp_path):
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES).replace("\\\n", " ")
    shown = set()
    for line in re.findall(r"python -m benchmarks\.([^`\n]+)", text):
        group, name, *arguments = shlex.split(line.replace("CORPORA", shlex.quote(str(tmp_path))), comments=True)
        if name != "--help":
            COMMANDS[group].commands[name].make_context(name, arguments)
            shown.add((group, name))
    assert shown == {(group, name) for group, command in COMMANDS.items() for name in command.commands}


@pytest.mark.slow
def test_scores_gives_a_row_for_each_granularity_and_for_short_essays(corpora):
    chosen = ("--corpus", "rivers", "--corpus", "rivers:coarse", "--short-essays", "rivers")
    _, auto, coarse, _, *short = table_rows(experiments, "scores", corpora, "--model", FAST_MODEL, *chosen)
    assert (auto[:3], coarse[:3]) == (["`rivers`", "`auto`", "1"], ["`rivers`", "`coarse`", "1"])
    titles = ["1 short essays of `rivers.test`", "the same without paragraphs", "1 single paragraphs"]
    assert [row[0] for row in short] == titles


@pytest.mark.parametrize(
    ("name", "cause"), [("lakes", "has no lakes.test.jsonl.xz"), ("rivers:huge", "'huge' is not a granularity")]
)
def test_scores_refuses_a_mistyped_corpus_before_it_loads_a_model(corpora, name, cause):
    with pytest.raises(UserError, match=cause):
        table_rows(experiments, "scores", corpora, "--model", "missing", "--corpus", "rivers", "--corpus", name)


@pytest.mark.slow
def test_splitting_finds_plain_sentences_again(corpora):
    _, _, ours = table_rows(experiments, "splitting", corpora, "--corpus", "rivers")
    assert ours[1:6] == ["ours", "100.0", "0", "0", "100.0%"]
