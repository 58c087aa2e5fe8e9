import json
from dataclasses import replace

import pytest

import segformer
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.other_methods import prediction_names
from segformer.corpus.errors import UserError
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.reading.containers import sources_of_bytes
from segformer.corpus.source import ReadOptions
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.importing import import_and_propose, outcome
from tests.annotations.examples import essay, proposal, store, work
from tests.jobs.test_importing import Project


def predict(project, name="mine", **boundaries):
    """Imports a file that says nothing of who made its boundaries."""
    lines = (
        {"id": id, "language": "en", "sentences": essay(id).sentences, "segments": [{"start": at} for at in (0, *own)]}
        for id, own in boundaries.items()
    )
    sources = sources_of_bytes("found.jsonl", "\n".join(map(json.dumps, lines)).encode(), ReadOptions())
    return import_and_propose(*project.place, sources, as_method=name, propose=None)[0][0]


@pytest.fixture
def project():
    return Project()


def test_predictions_are_never_truth_and_displace_nothing(project):
    started = store(*project.place, essay("a"), proposal(2))
    add_records(*project.place, [Record(essay=essay("b"), annotations=(work("ann", 4),)), Record(essay=essay("c"))])
    report = predict(project, a=[3], b=[5], new=[6])
    a, b, _, new = project.records()
    assert [each.predictions["mine"].segmentation.boundaries for each in (a, b, new)] == [(3,), (5,), (6,)]
    assert (a.truth, b.truth.boundaries, new.truth) == (None, (4,), None)
    assert open_essay(*project.place[:2], started).proposal.segmentation.boundaries == (2,)
    assert (new.maker.kind, new.maker.name, prediction_names(*project.place)) == ("model", "mine", ["mine"])
    assert report.warnings[0] == "mine has no prediction for 1 essay: “c”."
    assert outcome([report]) == "1 essay added, 2 already there, predictions stored for 3 essays."


def test_a_file_that_names_a_person_is_still_the_methods(project):
    line = record_line(Record(essay=essay(), annotations=(work("ann", 4),)).with_best_as_main())
    project.take("found.jsonl", line.encode(), as_method="mine")
    (record,) = project.records()
    assert (record.annotations, record.truth, list(record.predictions)) == ((), None, ["mine"])


def test_the_last_import_under_a_name_counts_and_a_repeat_adds_nothing(project):
    for boundary in (3, 5, 3, 3):
        predict(project, a=[boundary])
    (record,) = project.records()
    assert (len(record.proposals), record.predictions["mine"].segmentation.boundaries) == (3, (3,))


@pytest.mark.parametrize(
    "names", [{"as_method": "Imported"}, {"as_method": "c99"}, {"as_method": "a", "annotator": "b"}]
)
def test_a_name_that_would_mislead_is_refused(project, names):
    with pytest.raises(UserError, match=r"is taken|only one name"):
        project.take("a.txt", b"Bees make honey.", **names)


def test_a_boundary_inside_a_sentence_moves_to_the_nearest_gap(project):
    ours = Essay.from_sentences(["Bees hum.", "Dr. Lee came by.", "Lava flows."], id="a", language="en")
    theirs = Essay.from_sentences(["Bees  hum.", "Dr.", "Lee came by.", "Lava flows."], id="x", language="en")
    found = Record(essay=theirs, segmentation=Segmentation.of(4, [2, 3]))
    store(*project.place, ours)
    (report,) = project.take("found.jsonl", record_line(found).encode(), as_method="mine")
    (record,) = project.records()
    assert (len(record.essay), record.predictions["mine"].segmentation.boundaries) == (3, (1, 2))
    assert "inside a sentence (1)" in report.warnings[0]
    with pytest.warns(UserWarning, match="inside a sentence"):
        scored = segformer.evaluate([Record(essay=ours, segmentation=Segmentation.of(3, [1, 2]))], predictions=[found])
    assert scored.scores["f1"].value == 1


def test_evaluate_matches_predictions_by_text_and_names_those_that_lack():
    gold = [Record(essay=essay(name, excluded=(0,)), segmentation=Segmentation.of(8, [3, 6])) for name in "abc"]
    found = [
        Record(essay=replace(gold[2].essay, id="other"), segmentation=Segmentation.of(8, [3, 6])),
        Record(essay=gold[0].essay.masked(), segmentation=Segmentation.of(8, [2])),
    ]
    with pytest.warns(UserWarning, match="lacks 1 of 3 essays, which are left out: “b”"):
        scored = segformer.evaluate(gold, predictions=found)
    kinds = [(each.id, each.exact, each.near, each.extra, each.missed) for each in scored.by_essay]
    assert (scored.left_out, kinds) == (["b"], [("a", 0, 1, 0, 1), ("c", 2, 0, 0, 0)])
    with pytest.raises(UserError, match="no method, model or option"):
        segformer.evaluate(gold, predictions=found, method="c99")
