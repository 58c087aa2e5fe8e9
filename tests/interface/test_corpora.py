import json

import pytest

import segformer
from tests.cli.test_segment import BEES, records, run
from tests.corpus.campaign import OUTLINED
from tests.doc_examples import python_of


def test_evaluate_gives_what_the_command_prints_and_never_scores_a_method_against_itself(tmp_path):
    file = records(tmp_path, [0, 6, 13], [0, 6])
    printed = json.loads(run("evaluate", file, "--json", "--method=c99", "--max-sentences=6").stdout)
    for corpus in (file, segformer.read(file)):
        assert segformer.evaluate(corpus, method="c99", max_sentences=6).as_json() == printed
    segformer.write(segformer.segment(segformer.read(file), method="c99"), tmp_path / "made.jsonl")
    with pytest.raises(segformer.UserError, match="cannot be the truth"):
        segformer.evaluate(tmp_path / "made.jsonl", method="c99")


@pytest.mark.parametrize(
    ("name", "start"), [("a.jsonl", b"{"), ("a.PARQUET", b"PAR1"), ("a.xml", b"<"), ("a.zip", b"PK")]
)
def test_the_suffix_chooses_the_format_and_nothing_is_overwritten_unasked(tmp_path, name, start):
    given, file = segformer.read(records(tmp_path, [0, 6, 13])), tmp_path / name
    segformer.write(given, file)
    assert file.read_bytes().startswith(start)
    with pytest.raises(segformer.UserError, match="overwrite"):
        segformer.write(segformer.segment(given[0], method="c99", segments=2), file)
    (back,) = segformer.read(file)
    assert (back.essay.sentences, back.segmentation.boundaries) == (tuple(BEES), (6, 13))
    segformer.write(segformer.segment(given[0], method="c99", segments=2), file, overwrite=True)
    assert len(segformer.read(file)[0].segmentation.segments) == 2


def test_writing_withholds_what_an_export_does(tmp_path):
    work = [{"annotator": "Real Name", "segments": [{"start": 0, "note": "Private"}]}]
    (tmp_path / "in.jsonl").write_text(json.dumps({"sentences": BEES, "pupil": "Some Child", "annotations": work}))
    given, secrets = segformer.read(tmp_path / "in.jsonl"), ("Real Name", "Private", "Some Child")
    with pytest.warns(UserWarning, match="pseudonyms.*pupil"):
        segformer.write(given, tmp_path / "public.jsonl")
    segformer.write(given, tmp_path / "all.jsonl", complete=True)
    assert not any(each in (tmp_path / "public.jsonl").read_text() for each in secrets)
    assert all(each in (tmp_path / "all.jsonl").read_text() for each in secrets)
    for name, options, message in (
        ("a.json", {}, "Several formats"),
        ("a.doc", {}, "ends in .doc"),
        ("a.csv", {"metadata": "pupl"}, "pupl"),
    ):
        with pytest.raises(segformer.UserError, match=message):
            segformer.write(given, tmp_path / name, **options)


def test_writing_withholds_a_files_name_under_a_pseudonym_that_stays(tmp_path):
    (tmp_path / "Pupil Placeholder.txt").write_text(" ".join(BEES))
    given = segformer.read(tmp_path / "Pupil Placeholder.txt")
    with pytest.warns(UserWarning, match="file's name"):
        segformer.write(given, tmp_path / "a.jsonl")
        segformer.write([OUTLINED, *given], tmp_path / "b.jsonl")
    (alone,), (outlined, second) = (segformer.read(tmp_path / name) for name in ("a.jsonl", "b.jsonl"))
    assert alone.essay.id == second.essay.id != "Pupil Placeholder" and "Student" not in outlined.essay.text


def test_the_examples_of_the_manual_run(tmp_path, monkeypatch):
    import segformer.spacy_component  # noqa: F401  The entry point is tested on the wheel.

    monkeypatch.chdir(tmp_path)
    records(tmp_path, [0, 6, 13], [0, 6]).rename("gold.jsonl")
    names = {}
    exec(python_of("docs/python.md"), names)
    assert [span.text for span in names["spans"]] == names["text"].split("\n\n")
    assert names["evaluation"].essays == 2


def test_one_level_can_be_written(tmp_path):
    with pytest.warns(UserWarning, match="stay in the text"):
        segformer.write(OUTLINED, tmp_path / "top.jsonl", level=1, complete=True)
    assert segformer.read(tmp_path / "top.jsonl")[0].segmentation.starts == (0, 8)
