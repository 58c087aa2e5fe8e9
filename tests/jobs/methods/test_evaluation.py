import csv
import io
import json
import shutil
from dataclasses import replace

import pytest

from segformer.annotations.campaign.judgements import judging_queue, open_sheet, round_results, save_verdicts
from segformer.annotations.identity.people import Person, local_person
from segformer.annotations.library.projects import create_project, default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.methods.contenders import Contender, contender_named
from segformer.jobs.methods.evaluation import cases_of, evaluate, evaluate_project
from segformer.jobs.methods.judging import judging_report, start_round
from segformer.jobs.methods.report import as_csv, finding
from segformer.model.checkpoints.archive import REPORT
from segformer.model.checkpoints.checkpoint import SHIPPED
from segformer.model.segmenting.options import Options
from segformer.webapp.screens.methods.report_view import as_html
from tests.annotations.examples import FINISH, essay, proposal, save, store
from tests.methods import register

HOSTILE = "=<script>alert(1)</script>"
CONTENDERS = [Contender(HOSTILE, "at four"), Contender("Early", "at two")]


class CutsAt:
    def __init__(self, boundary):
        self.boundary = boundary

    def propose(self, essays, options, progress=None):
        return (proposal(self.boundary) for _ in essays)


@pytest.fixture(autouse=True)
def methods(monkeypatch):
    register(monkeypatch, "at four", CutsAt(4))
    register(monkeypatch, "at two", CutsAt(2))


def record(gold=None, **seen):
    work = [
        Annotation(annotator="a", segmentation=Segmentation.of(8, [4]), **seen),
        Annotation(annotator="b", segmentation=Segmentation.of(8, [5])),
    ]
    if gold:
        work.append(Annotation(annotator="v", role="validator", segmentation=Segmentation.of(8, [gold])))
    return Record(essay=essay(paragraph_starts=[0, 3, 6]), proposals=(proposal(2),), annotations=tuple(work))


RECORDS = [record(4), record(4), record(4), record(2, proposal=0), record(2, suggestions=(0,)), record()]


def test_blind_and_assisted_essays_are_scored_apart():
    blind, assisted = evaluate("Rivers", cases_of(RECORDS), CONTENDERS).tables
    assert (blind.title, blind.essays, assisted.title, assisted.essays) == ("Blind essays", 3, "Assisted essays", 2)
    assert [row.name for row in blind.rows] == [HOSTILE, "Early", "Annotators", "No boundary", "Every paragraph"]
    assert [row.figures["f1"].value for row in blind.rows] == [1, 0, 0, 0, 0]
    assert [row.figures["tolerant_recall"].value for row in blind.rows] == [1, 1, 1, 0, 1]
    assert [row.figures["f1"].value for row in assisted.rows[:2]] == [0, 1]
    assert blind.findings[1] == f"“{HOSTILE}” beats “no boundary” on Pk by 33.3 (33.3 to 33.3) points."
    assert assisted.findings[0].startswith("“Early” beats")


def test_an_annotation_stands_in_for_gold_only_when_asked():
    with pytest.raises(UserError, match="no essay with gold"):
        evaluate("Rivers", cases_of([record()]), CONTENDERS)
    (table,) = evaluate("Rivers", cases_of([record()], unvalidated=True), CONTENDERS).tables
    assert "In 1 of them, the latest finished annotation stands in" in table.note


def test_essays_that_a_model_learned_from_neither_test_it_nor_are_judged(tmp_path, where):
    folder = shutil.copytree(SHIPPED / "english-fast", tmp_path / "tuned")
    (folder / REPORT).write_text(json.dumps({"learned": [essay("a").hash, essay("b").hash]}))
    contenders = [*CONTENDERS, Contender("Tuned", "at four", model=str(folder))]
    cases = cases_of(replace(record(4), essay=essay(name)) for name in "abc")
    (table,) = evaluate("Rivers", cases, contenders).tables
    assert table.essays == 1 and "2 that a chosen model was fine-tuned on" in table.note
    with pytest.raises(UserError, match="fine-tuned on all these essays"):
        evaluate("Rivers", cases[:2], contenders)
    made = start_round(*where, "Round 1", contenders, 2)
    assert [open_sheet(*where, made.id, each).essay.id for each in judging_queue(*where, made.id)] == ["c"]


def test_an_essay_is_not_blind_if_its_annotator_had_judged_methods_on_it(where):
    database, me, project = where
    before, after = (store(*where, essay(name)) for name in ("judged before", "judged after"))
    made = start_round(*where, "Round 1", CONTENDERS, 100)
    open_sheet(*where, made.id, before)
    for essay_id in (before, after):
        save(database, me, essay_id, FINISH)
    open_sheet(*where, made.id, after)
    tables = evaluate_project(database, me, project, CONTENDERS, unvalidated=True).tables
    assert [(table.title, table.essays) for table in tables] == [("Blind essays", 1), ("Assisted essays", 1)]


def test_only_someone_at_the_server_may_name_a_folder(where, monkeypatch):
    database, me, project = where
    assert contender_named(*where, "/models/mine", Options()).model == "/models/mine"
    monkeypatch.setattr("segformer.jobs.methods.contenders.list_versions", lambda *_: ())
    with pytest.raises(UserError, match="no segmenter named"):
        contender_named(database, Person(me.id, "leader"), project, "/models/mine", Options())


def test_findings_say_which_way_and_whether_at_all():
    assert finding("A", "B", "f1", Estimate(-0.1, -0.15, -0.02)) == "“B” beats “A” on F by 10.0 (2.0 to 15.0) points."
    assert "no clear difference" in finding("A", "B", "pk", Estimate(-0.1, -0.2, 0.01))
    assert "too few" in finding("A", "B", "pk", Estimate(-0.1))


def test_reports_keep_users_text_as_text():
    report = evaluate(HOSTILE, cases_of(RECORDS), CONTENDERS)
    rows = list(csv.DictReader(io.StringIO(as_csv(report).decode("utf-8-sig"))))
    assert len(rows) == 2 * 5 * 9
    assert (rows[0]["name"], rows[0]["measure"], rows[0]["value"], rows[0]["k"]) == (f"'{HOSTILE}", "pk", "0.0", "2.0")
    page = as_html(report).decode()
    assert "<script" not in page and "=&lt;script&gt;" in page and "100.0%" in page


@pytest.fixture
def where():
    database = Database.in_memory()
    me = local_person(database)
    project = default_project(database, me).id
    for name in "abc":
        store(database, me, project, essay(name))
    store(database, me, project, essay("too short to judge", sentences=1))
    yield database, me, project
    database.close()


def test_a_round_from_start_to_report(where):
    where = *where, start_round(*where, "Round 1", CONTENDERS, 9).id
    assert judging_report("Rivers", "Round 1", round_results(*where)) is None
    for essay_id in judging_queue(*where):
        assert open_sheet(*where, essay_id).boundaries == (2, 4)
        save_verdicts(*where, essay_id, {2: "right", 4: "wrong", 7: "missed"}, finish=True)
    (table,) = judging_report("Rivers", "Round 1", round_results(*where)).tables
    assert table.essays == 3 and table.findings[0].startswith("“Early” beats")
    assert [row.figures["validated_recall"].value for row in table.rows] == [0, 0.5]


def test_a_round_shows_no_method_and_no_judge_an_excluded_line(where, monkeypatch):
    database, me, _ = where
    where = database, me, create_project(database, me, "Signed").id
    lines = {"paragraph_starts": (0, 1, 5, 9), "headings": (1, 9), "excluded": (0, 9)}
    signed = store(*where, essay(sentences=10, **lines))
    store(*where, essay("one line left", sentences=2, excluded=(0,)))
    seen = []
    monkeypatch.setattr(CutsAt, "propose", lambda self, essays, *_: (seen.append(e) or proposal(4) for e in essays))
    where = *where, start_round(*where, "Round 1", CONTENDERS, 2).id
    assert list(judging_queue(*where)) == [signed]
    shown = open_sheet(*where, signed).essay
    assert seen == [shown, shown]
    assert (shown.sentences, shown.paragraph_starts, shown.headings) == (essay(sentences=9).sentences[1:], (0, 4), (0,))


def test_each_level_has_its_table_and_excluded_lines_are_in_none():
    def annotated(text):
        work = {"a": {4: 1, 6: 2, 7: 1}, "b": {4: 2, 6: 2}}
        own = [Annotation(annotator=name, segmentation=Segmentation.nested(8, at)) for name, at in work.items()]
        return Record(essay=text, annotations=(*own, replace(own[0], annotator="v", role="validator")))

    records = [annotated(essay(excluded=(7,), paragraph_starts=(0, 4, 7))), annotated(essay(excluded=range(8)))]
    top, whole = evaluate("Rivers", cases_of(records), [Contender("Four", "at four", None, Options(levels=2))]).tables
    assert (top.title, whole.title, top.essays) == ("Blind essays: level 1", "Blind essays: all levels", 1)
    assert [row.name for row in top.rows] == ["Four", "Annotators", "No boundary", "Every paragraph"]
    assert [row.figures["f1"].value for row in top.rows] == [1, 0, 0, 1]
    assert [row.figures["recall"].value for row in whole.rows] == [0.5, 1, 0, 0.5]
