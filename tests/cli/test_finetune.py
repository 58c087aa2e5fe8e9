import json

import pytest
from typer.testing import CliRunner

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.cli.main import app
from segformer.corpus.errors import UserError
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.model.checkpoints.checkpoint import Checkpoint
from tests.ledgers import finished, ledgers


def run(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)


def written(file, corrected, others=()):
    records = [*(Record(essay=essay, segmentation=truth) for essay, truth in corrected), *others]
    file.write_text("\n".join(map(record_line, records)))
    return file


def test_a_corpus_gives_a_model_that_evaluate_uses_with_no_options(tmp_path):
    essay, guess = ledgers(1, first=900)[0]
    unfinished = Record(essay=essay).with_proposal_as_main(Proposal(segmentation=guess, method="segformer"))
    corpus = written(tmp_path / "corrected.jsonl", ledgers(6, 2), [unfinished])
    result = run("finetune", "--corpus", corpus, "--output", tmp_path / "model")
    assert all(words in result.stdout for words in ("on 6 essays", "Pk", "held out: 2", "Seems better"))
    assert all(words in result.stderr for words in ("1 of 9 essays", "too few"))

    test = written(tmp_path / "test.jsonl", ledgers(10, first=100))
    models = ("english-fast", tmp_path / "model")
    before, after = (json.loads(run("evaluate", test, "--model", each, "--json").stdout)["pk"] for each in models)
    assert after < before / 2
    assert json.loads(run("evaluate", corpus, "--model", tmp_path / "model", "--json").stdout)["essays"] == 2
    with pytest.raises(UserError, match="fine-tuned on all the essays"):
        run("evaluate", written(test, ledgers(3)), "--model", tmp_path / "model")
    with pytest.raises(UserError, match="add --overwrite"):
        run("finetune", "--corpus", corpus, "--output", tmp_path / "model")


def test_a_function_teaches_on_the_essays_without_boundaries(tmp_path):
    corpus = written(tmp_path / "all.jsonl", ledgers(3, 1), [Record(essay=essay) for essay, _ in ledgers(3, first=50)])
    teacher = ("--teacher", "tests.methods:every_third", "--teacher-essays", 2)
    result = run("finetune", "--corpus", corpus, "--output", tmp_path / "model", *teacher)
    assert all(words in result.stdout for words in ("on 3 essays", "2 model-labelled essays", "held out: 1"))
    assert "left out" not in result.stderr


def test_a_project_gains_a_version_and_can_use_it_at_once(tmp_path, home):
    database = Database.open()
    me = local_person(database)
    studio = (database, me, create_project(database, me, "Logs").id)
    add_records(*studio, [Record(essay=ledgers(1, first=100)[0].essay), *finished(ledgers(6, 2))])
    with pytest.raises(UserError, match="no gold"):
        run("finetune", "--project", "Logs", "--from", "gold")
    add_records(*studio, finished(ledgers(3), "validator"))
    (folder := tmp_path / "model").mkdir()
    for name in ("head.safetensors", "training.json", "notes.txt"):
        (folder / name).write_text("earlier")
    with pytest.raises(UserError, match="stored data"):
        run("finetune", "--project", "Logs", "--output", home / "models" / "a", "--overwrite")
    result = run("finetune", "--project", "Logs", "--output", folder, "--activate", "--overwrite")
    assert (folder / "notes.txt").read_text() == "earlier" and not (folder / "training.json").exists()
    assert "on 6 essays" in result.stdout
    assert next(stream_records(*studio)).proposals[-1].model_hash == Checkpoint.open(tmp_path / "model").hash


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either --project or --corpus"),
        (["--project", "a", "--corpus", "b"], "either --project or --corpus"),
        (["--corpus", "b"], "--output"),
        (["--corpus", "b", "--activate"], "with --project"),
        (["--project", "a", "--test", "b"], "with --corpus"),
        (["--project", "a", "--teacher-essays", "5"], "with --teacher"),
        (["--project", "missing"], "There is no database"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    with pytest.raises(UserError, match=cause):
        run("finetune", *arguments)
