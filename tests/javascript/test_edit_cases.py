"""The server's half of edit_cases.json; annotation.test.js is the browser's. Cases count sentences, not characters."""

import json
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.marks import moves_of
from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage import tables
from segformer.annotations.storage.database import Database
from segformer.corpus.values.history import history_of
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.webapp.editor.messages import workspace_json
from tests.annotations.examples import essay, save, store

CASES = json.loads((Path(__file__).parent / "edit_cases.json").read_text())
ESSAY = essay()
AT = ESSAY.offsets
FIELDS = ("levels", "labels", "labels_2", "notes")


def imported(boundaries, **fields):
    def segment(start):
        level, label, finer, note = (fields.get(name, {}).get(str(start)) for name in FIELDS)
        return Segment(start, label=label, note=note, level=level or 1, sublabels=(finer,) if finer else ())

    return Proposal(segmentation=Segmentation(len(ESSAY), tuple(map(segment, (0, *boundaries)))), method=IMPORTED)


def applied(case):
    with closing(Database.in_memory()) as database:
        me = local_person(database)
        essay_id = store(database, me, default_project(database, me).id, ESSAY)
        ids = {
            name: add_proposal(database, me, essay_id, imported(**case[name]), personal=name == "other")
            for name in ("proposal", "other")
            if name in case
        }
        if "proposal" in case:
            sent = json.loads(json.dumps(workspace_json(open_essay(database, me, essay_id), me)["proposal"]))
            assert sent.items() >= case["proposal"].items(), "The browser's half starts from this."
        values = {"moved_from": AT, "proposal": ids, "taken_from": {0: 0, **ids}}
        edits = [(kind, AT[at], values[kind][value] if kind in values else value) for kind, at, value in case["edits"]]
        assert not save(database, me, essay_id, *edits).refused
        work = open_essay(database, me, essay_id)
        with database.reading() as connection:
            log = connection.execute(sa.select(tables.edits).order_by("id")).all()
        latest = {(row.kind, row.offset): row.value for row in log}
        marks = {(kind, offset): value for kind, values in work.marks.items() for offset, value in values.items()}
        assert marks == {place: value for place, value in latest.items() if value is not None}, "The log gives them."
        return work, next(stream_records(database, me, work.project.id))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_server_applies_edits_as_the_browser_does(case):
    work, record = applied(case)
    history = [entry for own in record.annotations for entry in history_of(record, own)]
    assert [each.start for each in history if each.action == "accepted"] == case.get("accepted", [])
    segments = work.segmentation.segments
    assert list(work.segmentation.boundaries) == case["boundaries"]
    assert {str(each.start): each.label for each in segments if each.label} == case.get("labels", {})
    assert {str(each.start): each.level for each in segments if each.level > 1} == case.get("levels", {})
    assert {str(each.start): each.sublabels[0] for each in segments if each.sublabels} == case.get("labels_2", {})
    assert {str(each.start): each.note for each in segments if each.note} == case.get("notes", {})
    assert {str(to): origin for origin, to in moves_of(AT, work.marks, work.segmentation)} == case.get("origins", {})
    assert work.finished == case.get("finished", False)
