import gzip
import json
import weakref
from collections import Counter
from dataclasses import replace

import pytest

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.partition import parse_shares, subset_of
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.corpus.writing.choice import Choice
from segformer.corpus.writing.destinations import into_path
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import FORMATS
from tests.corpus.campaign import BLIND, CORRECTED, ESSAY, EVERYTHING, UNFINISHED, record
from tests.corpus.files import exported


def numbered(count):
    for number in range(count):
        essay = Essay.from_sentences([f"Essay {number}.", "It ends."], id=str(number), language="en")
        yield Record(essay=replace(essay, timed_spans=((0, 5, 0, 1),)), segmentation=Segmentation.of(2, [1]))


def write(path, format, records, **settings):
    export = Export(name="essays", format=FORMATS[format], complete=True, **settings)
    with into_path(path, export, overwrite=True) as open_file:
        export.write(records, open_file, {})


@pytest.mark.parametrize(
    ("choice", "given", "names"),
    [
        (Choice(), EVERYTHING, ["leader"]),
        (Choice(), record(CORRECTED, BLIND), ["annotator-1"]),
        (Choice(), record(UNFINISHED), ["english"]),
        (Choice(whose="model"), EVERYTHING, ["english"]),
        (Choice(whose="gold"), record(CORRECTED), None),
        (Choice(whose="annotator", annotator="annotator-2"), EVERYTHING, ["annotator-2"]),
        (Choice(whose="annotator", annotator="annotator-3"), EVERYTHING, None),
        (Choice(whose="everybody"), EVERYTHING, ["annotator-1", "annotator-2", "leader"]),
        (Choice(finished_only=True), record(UNFINISHED), None),
        (Choice(languages=("de",)), EVERYTHING, None),
        (Choice(essay_ids=("other",)), EVERYTHING, None),
    ],
)
def test_the_choice_of_essays_and_segmentations(choice, given, names):
    chosen = choice.part_of(given)
    entry = chosen and choice.entry(chosen)
    assert (entry and [layer.maker.name for layer in entry.layers]) == names


def test_one_annotators_export_holds_nobody_elses_work():
    line = exported([EVERYTHING], "jsonl", Choice(whose="annotator", annotator="annotator-2"))["essays.jsonl"]
    assert [each["annotator"] for each in json.loads(line)["annotations"]] == ["annotator-2"]


def test_the_split_is_stable_as_the_project_grows():
    def subsets(count):
        files = exported(list(numbered(count)), "jsonl", shares=(80, 10, 10))
        return {json.loads(line)["id"]: name for name, data in files.items() for line in data.splitlines()}

    small, large = subsets(40), subsets(500)
    assert len(large) == 500 and small.items() <= large.items()
    assert Counter(large.values()) == pytest.approx(
        {"train.jsonl": 400, "validation.jsonl": 50, "test.jsonl": 50}, abs=20
    )
    assert subset_of(replace(ESSAY, id="renamed")) == subset_of(ESSAY)
    with pytest.raises(UserError, match="add up to 100"):
        parse_shares("80/10/20")


def test_the_data_card_says_who_labelled_what():
    card = exported([EVERYTHING, record()], "csv", Choice(whose="everybody"), data_card=True)["DATA_CARD.md"].decode()
    for row in ("English | 2", "annotator-1 | a person | 1", "english | a model, unchecked | 1", "english | abc123"):
        assert f"| {row} |" in card
    assert "| boundary similarity | 0.33" in card
    assert "Not measured" in exported([record()], "csv", data_card=True)["DATA_CARD.md"].decode()


def test_the_path_decides_between_a_file_and_a_folder(tmp_path):
    twins = [EVERYTHING, replace(EVERYTHING, essay=replace(ESSAY, id="BEES/1")), record()]
    write(tmp_path / "out" / "a.jsonl.gz", "jsonl", lambda: twins)
    write(tmp_path / "out" / "tasks.json", "label-studio", lambda: twins)
    write(tmp_path / "out" / "refs", "ref", lambda: twins)
    assert {path.relative_to(tmp_path / "out").as_posix() for path in (tmp_path / "out").rglob("*")} == {
        *("a.jsonl.gz", "tasks.json", "tasks-labelling-config.xml"),
        *("refs", "refs/.segformer-export", "refs/bees%2F1.ref", "refs/BEES%2F1~2.ref", "refs/bees%2F1.model.ref"),
    }
    assert len(gzip.decompress((tmp_path / "out" / "a.jsonl.gz").read_bytes()).splitlines()) == 3


@pytest.mark.parametrize(
    ("name", "format"), [("old.jsonl", "jsonl"), ("new.zip", "csv"), ("new", "ref"), (".", "html")]
)
def test_a_failed_export_leaves_nothing_behind(tmp_path, name, format):
    def failing():
        yield from numbered(3)
        raise OSError(28, "No space left on device")

    (tmp_path / "old.jsonl").write_text("before")
    with pytest.raises(UserError, match="No space left"):
        write(tmp_path / name, format, failing)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.jsonl", "before")]


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_holds_on_to_the_essays(format, tmp_path):
    alive, most = weakref.WeakSet(), 0

    def watched():
        nonlocal most
        for each in numbered(450):
            alive.add(each.essay)
            most = max(most, len(alive))
            yield each

    write(tmp_path / "out.zip", format, watched, data_card=True)
    assert 0 < most < 250
