"""Nothing leaks unasked, and an export is of one moment."""

import csv
import io
import json
import re
import zlib
from contextlib import closing
from dataclasses import replace
from urllib.parse import unquote

import pyarrow.parquet as pq
import pytest

from segformer.annotations.identity.accounts import add_account
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project, delete_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import FORMATS
from tests.annotations.examples import FINISH, PASSWORD, essay, save, store
from tests.cli.test_transfer import run
from tests.corpus.campaign import BLIND, CORRECTED, ESSAY, EVERYTHING, GOLD, OUTLINED, PROPOSAL, UNFINISHED
from tests.corpus.files import essay_in
from tests.webapp.api.test_corpus import unzipped
from tests.webapp.client import client_for

SUGGESTED = replace(PROPOSAL, segmentation=Segmentation.of(6, [1, 4]), probabilities=(None, 0.1, 0.1, 0.7, 0.1))
IMPORTED = replace(PROPOSAL, segmentation=Segmentation(6, (Segment(0, note="Private remark"), Segment(3))))
CAMPAIGN = replace(
    EVERYTHING,
    essay=replace(ESSAY, metadata={"pupil": "Private pupil", "abstract": "Private words", "级\n别": "Private level"}),
    proposals=(SUGGESTED, IMPORTED, PROPOSAL),
    annotations=(
        replace(CORRECTED, annotator="private-1@example.org", proposal=2, sources=((3, 2), (4, None))),
        replace(BLIND, annotator="private-2"),
        replace(UNFINISHED, annotator="private-3", proposal=2, suggestions=(0,)),
        replace(GOLD, annotator="private-4"),
    ),
).with_best_as_main()
PRIVATE = re.compile(r"private|unsure|pupil|in progress", re.IGNORECASE)


@pytest.fixture
def api(api, database, me):
    add_records(database, me, 1, [CAMPAIGN])
    return api


def readable(files):
    for name, data in files.items():
        if name.endswith(".parquet"):
            data = repr(pq.read_table(io.BytesIO(data)).to_pylist()).encode()
        elif name.endswith(".xlsx"):
            data = unzipped(data)["xl/sharedStrings.xml"]
        yield name + (zlib.decompress(data) if name.endswith(".spacy") else data).decode(errors="replace")


def people_in(record):
    return [each["annotator"] for each in record["annotations"]]


@pytest.mark.parametrize("format", [name for name, each in FORMATS.items() if not each.needs_times])
def test_the_default_export_holds_nothing_private(api, format):
    def found(query):
        files = unzipped(api.get(f"/projects/1/export?format={format}&data_card=true&{query}").content)
        return PRIVATE.findall("".join(readable(files)))

    for query in ("", "whose=everybody", "whose=gold", "whose=model", "annotator=private-1@example.org"):
        assert not found(query), query
    assert found("whose=everybody&complete=true")


def test_the_command_and_the_page_give_the_same_and_name_what_is_left_out(api):
    done, answer = run("export --project Rivers --output -"), api.get("/projects/1/export")
    assert done.stdout_bytes == answer.content == client_for().get("/ui/export?project=1").content
    for told in (done.stderr, unquote(answer.headers["segformer-warnings"])):
        assert "Imported columns left out: pupil, abstract, 级\n别." in told and "Notes left out: 1." in told


def test_a_suggestion_does_not_give_away_unfinished_work(api):
    record = api.get("/projects/1/export").json()
    assert [len(each["segments"]) for each in record["proposals"]] == [2, 4]
    assert [each["proposal"] for each in record["annotations"]] == [1, None, None]


def test_only_the_picked_columns_go_out(api):
    def exported(**options):
        return api.get("/projects/1/export", params=options)

    assert exported(metadata=["级\n别"]).json()["metadata"] == {"级\n别": "Private level"}
    page = client_for().get("/ui/export?project=1&metadata=pupil&metadata=abstract")
    assert list(page.json()["metadata"]) == ["pupil", "abstract"]
    table = exported(metadata="pupil", format="csv").content.decode("utf-8-sig")
    assert {row["metadata.pupil"] for row in csv.DictReader(io.StringIO(table))} == {"Private pupil"}
    assert essay_in("back.csv", table).metadata == {"pupil": "Private pupil"}
    assert "has no place: pupil." in exported(metadata="pupil", format="ref").headers["segformer-warnings"]
    assert "no imported column 'pupli' (there are: pupil" in exported(metadata="pupli").json()["error"]


def test_pseudonyms_hold_within_a_project_and_nowhere_else(api, database, me):
    save(database, me, store(database, me, 1, essay()), FINISH)
    add_records(database, me, create_project(database, me, "Lakes").id, [CAMPAIGN])
    first, second = (run(f"export --project {name} --output -").stdout for name in ("Rivers", "Lakes"))
    here, there = (people_in(json.loads(each.splitlines()[0])) for each in (first, second))
    assert len({*here, *there}) == 6
    add_account(database, me, "renamed", PASSWORD)
    assert run("export --project Rivers --output -").stdout == first


@pytest.mark.parametrize("format", ["jsonl", "label-studio", "ref"])
def test_an_export_that_comes_back_adds_no_second_opinion(api, format):
    exported = api.get(f"/projects/1/export?format={format}&whose=everybody").content
    api.post("/projects/1/import", files={"file": ("back.jsonl" if format == "jsonl" else "back.zip", exported)})
    assert people_in(api.get("/projects/1/essays/1").json()) == [each.annotator for each in CAMPAIGN.annotations]


def test_a_complete_export_moves_a_project(api, database, me, tmp_path, monkeypatch):
    save(database, me, 1, ("proposal", 0, 3), ("note", 0, "Mine"), ("boundary", ESSAY.offsets[3], False))
    run(f"export --project Rivers --complete --output {tmp_path}/all.jsonl")
    monkeypatch.setenv("SEGFORMER_HOME", str(tmp_path / "empty"))
    run(f"import {tmp_path}/all.jsonl --project Rivers")
    again = run("export --project Rivers --complete --output -").stdout_bytes
    assert again == (tmp_path / "all.jsonl").read_bytes()
    assert all(word in again for word in (b"Mine", b"Unsure", b"Private remark", b"Private pupil", b"private-3"))


def test_a_persons_own_download_keeps_their_notes_and_nobody_elses(api, database, me):
    save(database, me, 1, ("note", 0, "Mine"))
    record = client_for().get("/ui/editor/download?essay=1").json()
    own = record["annotations"].pop()
    assert (own["annotator"], own["segments"][0]["note"]) == (me.name, "Mine")
    assert (record.pop("segments"), record.pop("made_by")["name"]) == (own["segments"], me.name)
    assert len(record["annotations"]) == 3 and not PRIVATE.findall(json.dumps(record))


def test_an_export_is_whole_though_its_project_is_deleted_meanwhile(database_url, api, database, me, monkeypatch):
    for number in range(59):
        store(database, me, 1, essay(f"river {number}"))
    entry = Export._entry

    def deleting(*arguments):
        monkeypatch.setattr(Export, "_entry", entry)
        with closing(Database.open()) as other:
            delete_project(other, me, 1)
        return entry(*arguments)

    monkeypatch.setattr(Export, "_entry", deleting)
    files = unzipped(api.get("/projects/1/export?split=60/20/20").content)
    assert sum(len(data.splitlines()) for data in files.values()) == 60
    assert api.get("/projects/1/export").status_code == 404


def test_the_page_and_the_api_write_a_chosen_level(api, database, me):
    add_records(database, me, 1, [OUTLINED])
    for answer in (
        api.get("/projects/1/export", params={"record_id": "insects", "level": 1}),
        client_for().get("/ui/export", params={"project": 1, "selection": "ids=2", "level": 1}),
    ):
        assert [each["start"] for each in answer.json()["segments"]] == [0, 8]
