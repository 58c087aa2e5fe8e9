"""Follows the manual's walk-throughs. For the steps in the browser, it calls the functions that the pages call."""

import json
import re
import sys
import zipfile

import pandas as pd
import pytest
from lxml import html
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest
from typer.testing import CliRunner

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.campaign.queues import list_queue
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.validation import make_gold
from segformer.annotations.identity.accounts import find_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.filters import filter_choices
from segformer.annotations.library.projects import default_project, find_project, update_project
from segformer.annotations.storage.database import Database
from segformer.cli.main import app
from segformer.corpus.reading.containers import sources_of_bytes
from segformer.corpus.source import ReadOptions
from segformer.jobs.importing import import_sources
from segformer.jobs.methods.contenders import contender_named
from segformer.jobs.methods.evaluation import evaluate_project
from segformer.model.segmenting.options import Options
from segformer.webapp.visitor import shared_database
from tests.annotations.examples import FINISH, PASSWORD, save
from tests.doc_examples import ROOT, commands_of, python_of
from tests.rights.test_pages import run_page

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").symlink_to(ROOT / "docs")


def follow(page, in_the_browser):
    """Runs the page's commands, with `in_the_browser` in place of `serve`. Returns each command's last output."""
    printed = {}
    for words in commands_of(page):
        if words[0] == "serve":
            in_the_browser(Database.open())
            continue
        done = CliRunner().invoke(app, words, input=PASSWORD, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        printed[words[0]] = done.output
    return printed


def boundary_edits(essay, starts):
    return [("boundary", essay.offsets[number], number in starts) for number in range(1, len(essay))]


def run_the_campaign(database):
    admin = local_person(database)
    project = find_project(database, admin, "spring").id
    assign_essays(database, admin, project)
    # The second annotator gives the introduction no segment of its own.
    for name, first in (("annotator-1", 1), ("annotator-2", 2)):
        annotator = find_account(database, admin, name).person
        for task in list_queue(database, annotator, project):
            essay = open_essay(database, annotator, task.essay_id).essay
            save(database, annotator, task.essay_id, *boundary_edits(essay, essay.paragraph_starts[first:]), FINISH)
    validator = find_account(database, admin, "validator").person
    for task in list_queue(database, validator, project, "validator"):
        opened = open_essay(database, validator, task.essay_id, "validator")
        edits = boundary_edits(opened.essay, opened.essay.paragraph_starts)
        save(database, validator, task.essay_id, *edits, role="validator")
        make_gold(database, validator, task.essay_id, opened.situation.life.basis)


def test_the_campaign_ends_in_a_model_and_in_gold_without_names():
    printed = follow("docs/first-campaign.md", run_the_campaign)
    assert "/join?token=" in printed["users"]
    assert "Essays compared: 9. Annotators: 2." in printed["agreement"]
    assert "version 1 of spring" in printed["finetune"]
    with zipfile.ZipFile("spring.zip") as archive:
        assert "annotator-1" not in archive.read("DATA_CARD.md").decode()
        (table,) = (name for name in archive.namelist() if name.endswith(".parquet"))
        rows = pd.read_parquet(archive.extract(table))
    assert list(rows["made_by"]) == ["gold"] * 9


def label_the_paragraphs(database):
    me = local_person(database)
    project = default_project(database, me).id
    spreadsheet = (ROOT / "docs" / "examples" / "essays.csv").read_bytes()
    list(import_sources(database, me, project, sources_of_bytes("essays.csv", spreadsheet, ReadOptions())))
    labels = ("introduction", "argument", "counterargument", "conclusion")
    update_project(database, me, project, labels=labels, closed_labels=True)
    for task in list_queue(database, me, project):
        essay = open_essay(database, me, task.essay_id).essay
        starts = essay.paragraph_starts
        # Only the essays of four paragraphs have a counterargument.
        used = (*labels[: len(starts) - 1], "conclusion")
        labelling = [("label", essay.offsets[start], label) for start, label in zip(starts, used, strict=True)]
        save(database, me, task.essay_id, *boundary_edits(essay, starts), *labelling, FINISH)


def test_the_labels_give_the_table_that_the_page_shows(monkeypatch):
    for name in ("cookies", "headers"):
        monkeypatch.setattr(ContextProxy, name, {})
    page = "docs/labels-to-findings.md"
    assert follow(page, label_the_paragraphs) == {}, "No step but the start of the app needs a terminal."
    findings = AppTest.from_function(run_page, args=("findings",), default_timeout=120)
    findings.query_params.update(view="labels", by="grade")
    shared_database.cache_clear()
    (table,) = (each.proto.body for each in findings.run().get("html") if "<table>" in each.proto.body)
    shared_database.cache_clear()
    shown = [[" ".join(cell.text_content().split()) for cell in row] for row in html.fromstring(table).iter("tr")]
    rows = re.findall(r"^ +\| (\w.*) \|$", (ROOT / page).read_text(), re.MULTILINE)
    assert shown == [row.split(" | ") for row in rows]


def test_a_function_and_its_predictions_get_the_same_scores(tmp_path, monkeypatch):
    page = "docs/your-own-method.md"
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("SEGFORMER_METHODS", "my_method:signposts")
    (tmp_path / "my_method.py").write_text(python_of(page).partition("import segformer")[0])
    exec(python_of(page), {})
    scores = []
    for words in commands_of(page)[:-1]:  # The last is `serve`.
        done = CliRunner().invoke(app, [*words, *["--json"] * (words[0] == "evaluate")], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        if words[-1] == "jsonl":
            (tmp_path / "predictions.jsonl").write_text(done.stdout)
        scores += [json.loads(done.stdout)["f1"]] if words[0] == "evaluate" else []
    database = Database.open()
    place = database, local_person(database), find_project(database, local_person(database), "trial").id
    contenders = [contender_named(*place, name, Options()) for name in ("signposts", "first-try")]
    (table,) = evaluate_project(*place, contenders, unvalidated=True).tables
    assert 0 < scores[0] < 1 and table.essays == 9
    assert [scores[1], *(row.figures["f1"].value for row in table.rows[:2])] == [scores[0]] * 3
    assert list(filter_choices(*place).metadata) == ["grade"]
