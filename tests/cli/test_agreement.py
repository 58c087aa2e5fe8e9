import json
from pathlib import Path

import pytest
import segeval
from typer.testing import CliRunner

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project
from segformer.annotations.storage.database import Database
from segformer.cli.main import app
from segformer.corpus.errors import UserError
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.reading import read_path
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import essay

ESSAY = {"id": "[b]rivers", "language": "en", "sentences": [f"Sentence {number}." for number in range(10)]}
CODERS = {"[red]annotator-1": [0, 5], "annotator-2": [0, 6]}


def run(*arguments):
    return CliRunner().invoke(app, ["agreement", *map(str, arguments)], catch_exceptions=False).stdout


def written(path, content):
    path.write_text(json.dumps(content))
    return path


def test_segevals_own_file_gives_the_known_values():
    stargazer = Path(segeval.__file__).parent / "data" / "hearst1997.json"
    found = json.loads(run(stargazer, "--json"))
    assert (found["fleiss_pi"], found["fleiss_kappa"]) == pytest.approx((0.46445, 0.46532), abs=5e-6)
    assert found["intervals"]["fleiss_pi"] is None


def test_a_file_and_its_project_print_the_same(tmp_path):
    file = written(tmp_path / "coders.jsonl", {**ESSAY, "coders": CODERS})
    database = Database.open()
    me = local_person(database)
    add_records(database, me, create_project(database, me, "Rivers").id, read_path(file))
    database.close()
    assert run("--project", "Rivers", "--json") == run(file, "--json")
    printed = run("--project", "Rivers")
    assert all(part in printed for part in ("50.0%", "k = 2.0", "[red]annotator-1 and annotator-2", "[b]rivers"))


def test_levels_and_labels_have_figures_of_their_own(tmp_path):
    def outline(name, level, label):
        segments = Segment(0, label="rise"), Segment(5, label=label, level=level), Segment(8)
        return Annotation(annotator=name, segmentation=Segmentation(10, segments))

    record = Record(essay=essay(sentences=10), annotations=(outline("a", 1, "[b]fall"), outline("b", 2, None)))
    (file := tmp_path / "outlines.jsonl").write_text(record_line(record.with_best_as_main()))
    found = json.loads(run(file, "--json"))
    assert [(each["level"], each["boundary_similarity"]) for each in found["by_level"]] == [(1, 0.5)]
    assert (found["boundary_similarity"], found["labels"][0]["same_label"]) == (1, 5 / 8)
    assert found["labels"][0]["confusions"] == [{"labels": ["[b]fall", "rise"], "sentences": 3}]
    printed = run(file)
    assert all(part in printed for part in ("Level 1", "All levels", "62.5%", "'[b]fall' and 'rise'"))


def test_a_folder_may_hold_a_file_for_each_annotator(tmp_path):
    (folder := tmp_path / "work").mkdir()
    for number, (coder, starts) in enumerate(CODERS.items()):
        written(folder / f"{number}.jsonl", {**ESSAY, "coders": {coder: starts}})
    assert json.loads(run(folder, "--json"))["boundary_similarity"] == 0.5


@pytest.mark.parametrize(
    ("coders", "cause"),
    [
        ({"a": [2, 3], "b": [2, 4]}, "differ on its length: 5 and 6"),
        ({"a": [2, 0], "b": [2]}, "items.essay.a.1 is wrong"),
        ({"a": [10**12], "b": [10**12]}, "too large"),
        ({"a": [2, 3]}, "finished by two annotators"),
    ],
)
def test_a_faulty_file_is_named_with_the_cause(tmp_path, coders, cause):
    file = written(tmp_path / "bad.json", {"items": {"essay": coders}, "segmentation_type": "linear"})
    with pytest.raises(UserError, match=f"bad.json: .*{cause}"):
        run(file)


@pytest.mark.parametrize("arguments", [(), ("file", "--project", "name")])
def test_exactly_one_source_is_needed(arguments):
    with pytest.raises(UserError, match="either a FILE or --project"):
        run(*arguments)
