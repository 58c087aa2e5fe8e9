"""What a method made is never the truth, in any format that can say who made it."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from segformer.cli.main import app
from segformer.cli.true_boundaries import segmented_essays
from segformer.corpus.errors import UserError
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.corpus.writing.formats import FORMATS
from tests.corpus.files import exported_zip, read

TRUE, GUESS = Segmentation.of(4, [2]), Segmentation.of(4, [1])
PROPOSED = Proposal(segmentation=GUESS, method="segformer", model="english")


def record(name, **fields):
    sentences = [f"{name} make honey.", "They keep it in combs.", "Tides rise twice a day.", "The moon pulls them."]
    return Record(essay=Essay.from_sentences(sentences, id=name, language="en"), **fields).with_best_as_main()


BY_METHOD = record("Bees", proposals=(PROPOSED,))
IMPORTED_FIRST = record("Wasps", proposals=(Proposal(segmentation=TRUE, method=IMPORTED), PROPOSED))
CORRECTED = record("Ants", proposals=(PROPOSED,), annotations=(Annotation(annotator="annotator-1", segmentation=TRUE),))


def test_a_download_of_work_in_progress_is_not_the_truth():
    begun = Annotation(annotator="annotator-2", segmentation=GUESS, finished=False)
    for known, truth in ((BY_METHOD, None), (CORRECTED, TRUE)):
        assert replace(known, annotations=(*known.annotations, begun)).with_annotation_as_main(begun).truth == truth


@pytest.mark.parametrize("format", [name for name, each in FORMATS.items() if each.reads_back])
def test_only_peoples_boundaries_are_read_as_true(format, tmp_path):
    (file := tmp_path / "essays.zip").write_bytes(exported_zip([BY_METHOD, IMPORTED_FIRST, CORRECTED], format))
    assert sorted((essay.id, truth.boundaries) for essay, truth in segmented_essays(file)) == [
        ("Ants", (2,)),
        ("Wasps", (2,)),
    ]


@pytest.mark.parametrize(
    "command",
    ["evaluate FILE", "finetune --corpus FILE --output OUT", "train --train FILE --validation FILE --output OUT"],
)
def test_the_output_of_segment_is_refused(command, tmp_path):
    (file := tmp_path / "guessed.jsonl").write_text(record_line(BY_METHOD, steps=True))
    arguments = [{"FILE": str(file), "OUT": str(tmp_path / "out")}.get(word, word) for word in command.split()]
    with pytest.raises(UserError, match="are a model's"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_true_boundaries_outlive_a_methods_in_the_next_line():
    lines = [replace(BY_METHOD, segmentation=TRUE, maker=None, proposals=()), BY_METHOD]
    (both,) = read("both.jsonl", "\n".join(map(record_line, lines)))
    assert both.truth == TRUE


def test_a_method_is_no_coder(tmp_path):
    items = {"essay": {"annotator-1": [2, 2], "annotator-2": [2, 2], "model:english": [1, 3]}}
    (file := tmp_path / "coders.json").write_text(json.dumps({"segmentation_type": "linear", "items": items}))
    found = json.loads(CliRunner().invoke(app, ["agreement", str(file), "--json"]).stdout)
    assert (found["annotators"], found["boundary_similarity"]) == (["annotator-1", "annotator-2"], 1)
