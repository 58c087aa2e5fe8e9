"""Importing, listing, exporting, and following jobs."""

import gzip
import io
import json
import tempfile
import zipfile

import pytest
from typer.testing import CliRunner

from segformer.annotations import jobs
from segformer.cli.main import app
from segformer.corpus.writing.formats import FORMATS
from tests.annotations.examples import FINISH, essay, proposal, save, store
from tests.corpus.files import zipped
from tests.faults.test_full_disk import no_file_beyond
from tests.jobs.test_importing import doccano_file

RECORDS = [
    {
        "id": name,
        "language": language,
        "sentences": [f"{name} a.", "B.", "C."],
        "segments": [{"start": 0}, {"start": 2}],
    }
    for name, language in (("Danube", "en"), ("Rhine", "de"), ("Thames", "en"))
]


def test_json_is_imported_once_and_a_bad_item_stops_nothing(api):
    items = [RECORDS[0], {"sentences": []}, {"text": "The Nile is long.", "grade": 4}, "The Po is short."]
    assert api.post("/projects/1/import?dry_run=true", json=items).json()["files"][0]["essays"] == 3
    report = api.post("/projects/1/import?language=en", json=items).json()
    assert (report["added"], report["duplicates"], report["refused"]) == (3, 0, 1)
    assert report["files"][0]["errors"] == ["item 2: The essay is empty."]
    nile = api.get(f"/projects/1/essays/{report['files'][0]['essay_ids'][1]}").json()
    assert (nile["text"], nile["metadata"]) == ("The Nile is long.", {"grade": 4})
    assert api.get(f"/projects/1/jobs/{report['job_id']}").json()["state"] == "waiting"
    again = api.post("/projects/1/import?language=en&propose=false", json=items).json()
    assert (again["added"], again["duplicates"], again["job_id"]) == (0, 3, None)


def test_doccanos_unzipped_files_keep_their_users_and_can_be_revised(api):
    def post(first_cut, query=""):
        files = [("file", (f"user-{n}.jsonl", doccano_file(cut))) for n, cut in enumerate((first_cut, 22), 1)]
        report = api.post(f"/projects/1/import?{query}", files=files).json()["files"][0]
        return report["annotations"], report["revisions"], report["revisions_taken"]

    assert post(11) == (1, 0, 0)
    assert post(22, "dry_run=true") == post(22) == (0, 1, 0)
    assert (post(22, "take_revisions=true"), post(22)) == ((0, 1, 1), (0, 0, 0))
    assert [each["annotator"] for each in api.get("/projects/1/essays/1").json()["annotations"]] == ["user-1", "user-2"]


def test_a_full_temporary_folder_is_not_the_files_fault(api, monkeypatch):
    """Libraries ask for that folder while they read a file, and Python tries it by writing to it."""

    def ask_for_the_folder(*_, **__):
        with no_file_beyond(0):
            tempfile.gettempdir()

    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setattr("segformer.corpus.source.split_essay", ask_for_the_folder)
    answer = api.post("/projects/1/import", files={"file": ("a.txt", b"Tides rise.")})
    assert answer.status_code == 503 and "the temporary folder is full" in answer.text


def test_files_are_imported_as_the_page_does(api):
    files = {
        "rows.csv": b"id,remark,answer\n7,,The Nile is long.\n",
        "records.jsonl.gz": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
        "damaged.pdf": b"%PDF-1.7 and no more",
    }
    report = api.post("/projects/1/import?annotator=annotator-1", files=[("file", each) for each in files.items()])
    told = [(each["name"], each["added"], each["annotations"], len(each["errors"])) for each in report.json()["files"]]
    assert told == [("rows.csv", 1, 0, 0), ("records.jsonl.gz", 3, 3, 0), ("damaged.pdf", 0, 0, 1)]
    assert "options go in the address" in api.post("/projects/1/import", data={"language": "de"}, files=files).text
    assert "not an encoding" in api.post("/projects/1/import?encoding=undefined", files=files).text


def test_metadata_that_json_cannot_hold_comes_back_as_null(api):
    api.post("/projects/1/import", content=json.dumps({**RECORDS[0], "metadata": {"grade": float("nan")}}))
    assert api.get("/projects/1/essays/1").json()["metadata"] == {"grade": None}


def test_lists_are_paged_and_filtered(api):
    api.post("/projects/1/import", json=RECORDS)
    first = api.get("/projects/1/essays?language=en&limit=1").json()
    second = api.get(f"http://localhost{first['next']}").json()
    assert [each["record_id"] for each in first["items"] + second["items"]] == ["Danube", "Thames"]
    assert (first["total"], second["next"]) == (2, None)
    assert [api.get(f"/projects/1/essays?{each}").json()["total"] for each in ("search=RHINE", "state=accepted")] == [
        1,
        0,
    ]
    (found,) = api.get("/projects/1/essays?search=c+THAMES").json()["items"]
    assert found["passage"] == ["", "Thames", " a. B. ", "C", "."]
    assert "serch is not known" in api.get("/projects/1/essays?serch=a").text
    created = api.post("/projects", json={"name": "Lakes"})
    assert api.get(f"http://localhost{created.headers['location']}").json() == created.json()
    assert api.get("/projects?name=Lakes").json()["items"] == api.get("/projects?offset=1").json()["items"] != []
    assert api.post("/projects", json={"name": "Lakes"}).status_code == 409
    assert api.get("/projects/2/essays/1").status_code == 404


def test_an_essays_record_is_its_line_of_the_export(api, database, me):
    essay_id = store(database, me, 1, essay(), proposal(3, 5))
    assert "marked as the model's: 1" in api.get("/projects/1/export").headers["segformer-warnings"]
    save(database, me, essay_id, ("proposal", 0, 1), ("boundary", essay().offsets[3], False), FINISH)
    record = api.get(f"/projects/1/essays/{essay_id}").json()
    assert record["annotations"][0]["removed"] and record == api.get("/projects/1/export?complete=true").json()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("query", "flags"),
    [
        ("format=csv&language=de&language=fr", "--format=csv --language=de --language=fr"),
        ("format=doccano&offsets=code-points&record_id=Rhine", "--format=doccano --offsets=code-points --essay=Rhine"),
        ("annotator=annotator-1&finished=true", "--annotator=annotator-1 --finished"),
        ("split=50/25/25&data_card=true&whose=everybody", "--split=50/25/25 --data-card --whose=everybody"),
    ],
)
def test_an_export_is_what_the_command_writes(api, query, flags):
    api.post("/projects/1/import?annotator=annotator-1", json=RECORDS[:2])
    api.post("/projects/1/import", json=RECORDS[2:])
    written = CliRunner().invoke(app, ["export", "--project=Rivers", "--output=-", *flags.split()]).stdout_bytes
    response = api.get(f"/projects/1/export?{query}")
    opened = unzipped if response.headers["content-disposition"].endswith(".zip") else bytes
    assert written and opened(response.content) == opened(written)


def test_every_format_is_exported_but_never_an_empty_file(api):
    assert api.get("/projects/1/export").json() == {"error": "There is nothing to export: there are no essays."}
    api.post("/projects/1/import", json=RECORDS)
    for name in (name for name, each in FORMATS.items() if each.reads_back):
        exported = api.get(f"/projects/1/export?format={name}")
        file = (exported.headers["content-disposition"].partition("''")[2], exported.content)
        assert api.post("/projects/1/import?dry_run=true", files={"file": file}).json()["refused"] == 0, name


def test_a_job_is_started_awaited_and_cancelled(api, database, monkeypatch):
    async def work(_):
        jobs.report_job(database, jobs.claim_job(database), jobs.JobProgress("Proposing", 2, 2), "done")

    started = api.post("/projects/1/jobs", json={"kind": "propose"})
    with monkeypatch.context() as patch:
        patch.setattr("anyio.sleep", work)
        ended = api.get(f"http://localhost{started.headers['location']}?wait=50").json()
    assert (started.status_code, ended["state"], ended["progress"]["done"]) == (202, "done", 2)
    for renew in (False, True):
        api.post("/projects/1/jobs", json={"kind": "propose", "renew": renew})
    assert [api.post(f"/projects/1/jobs/{each}/cancel").json()["state"] for each in (1, 2)] == ["done", "cancelled"]
    assert [each["id"] for each in api.get("/projects/1/jobs?state=waiting").json()["items"]] == [3]
    api.post("/projects", json={"name": "Lakes"})
    assert api.post("/projects/2/jobs/3/cancel").status_code == 404


def test_fine_tuning_starts_only_with_enough_to_learn_from(api):
    assert "this project has 0" in api.post("/projects/1/jobs", json={"kind": "finetune"}).text
    records = [{**RECORDS[0], "sentences": [f"Essay {number}.", "B.", "C."]} for number in range(12)]
    api.post("/projects/1/import?annotator=annotator-1", json=records)
    job = api.post("/projects/1/jobs", json={"kind": "finetune"}).json()
    assert job["settings"] == {"source": "finished", "adapter": False}
    assert api.post("/projects/1/jobs", json={"kind": "finetune"}).status_code == 409


def test_texts_of_two_requests_get_two_ids_and_a_dry_run_knows_them(api):
    for text in ("The Nile is long.", "The Po is short."):
        api.post("/projects/1/import?propose=false", json=[text])
    assert len({api.get(f"/projects/1/essays/{number}").json()["id"] for number in (1, 2)}) == 2
    foreseen = api.post("/projects/1/import?dry_run=true", json=["The Po is short.", "The Inn is cold."]).json()
    assert (foreseen["added"], foreseen["duplicates"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "data", "limit"),
    [
        ("a.md.gz", gzip.compress(b"word " * 500_000), "2,000,000 characters"),
        ("a.jsonl", json.dumps({"sentences": ["Bees fly."] * 100_001}).encode(), "100,000 sentences"),
        (
            "a.zip",
            zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped({"a.txt": "Bees fly."})})})}),
            "3 archives",
        ),
    ],
    ids=["packed", "essay", "nested"],
)
def test_an_import_that_is_too_large_is_answered_with_413(api, name, data, limit):
    answer = api.post("/projects/1/import", files={"file": (name, data)})
    assert answer.status_code == 413 and f"the limit is {limit}" in answer.json()["error"]
