"""The whole loop: correct essays, fine-tune, compare, activate, get new proposals, roll back."""

import json
import zipfile

from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import current_job
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.record import Record
from segformer.jobs.queue import request_proposals
from tests.browser.editor import Editor
from tests.jobs.waiting import eventually
from tests.ledgers import finished, ledgers


def exported(server, tmp_path):
    server.run("export", "--project", "My essays", "--format", "jsonl", "--output", tmp_path / "export.jsonl")
    lines = (tmp_path / "export.jsonl").read_text().splitlines()
    (tmp_path / "export.jsonl").unlink()
    return [json.loads(line) for line in lines]


def test_correct_finetune_compare_activate_and_roll_back(server, page, new_page, tmp_path):
    database = Database.open()
    me = local_person(database)
    studio = (database, me, default_project(database, me).id)
    by_hand, fresh, by_import = ledgers(3, 1), ledgers(4, first=100), ledgers(6, 2, first=200)
    ids = [each.essay_id for each in add_records(*studio, [Record(essay=each.essay) for each in by_hand + fresh])]
    request_proposals(*studio)
    page.goto(f"{server.url}/models")
    expect(page.get_by_text("0 finished essays")).to_be_visible()
    expect(page.get_by_role("button", name="Fine-tune")).to_be_disabled()
    expect(page.get_by_text("New proposals are ready for 8 essays")).to_be_visible()

    editor = Editor(page)
    for essay_id, (_, truth) in zip(ids, by_hand, strict=False):
        editor.open(server.url, essay_id)
        editor.toggle(*set(editor.boundaries()) ^ set(truth.boundaries))
        editor.finish()
    add_records(*studio, finished(by_import))
    before = exported(server, tmp_path)

    page.goto(f"{server.url}/models")
    expect(page.get_by_text("learns from 9, and is tested on the other 3")).to_be_visible()
    page.get_by_role("button", name="Fine-tune").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.close()

    page = new_page()
    page.goto(f"{server.url}/models")
    expect(page.locator(".sf-verdict")).to_contain_text("Seems better")
    expect(page.get_by_text("Only 3 essays were held out")).to_be_visible()
    old, new, _ = page.get_by_role("row").filter(has_text="Edits per boundary").get_by_role("cell").all_inner_texts()
    assert float(new.split()[0]) < float(old.split()[0])
    expect(page.locator(".st-key-in-use")).to_contain_text("The shipped model")

    page.get_by_role("button", name="Use version 1").click()
    expect(page.locator(".st-key-in-use h2")).to_have_text("Version 1")
    eventually(lambda: current_job(*studio, "propose").state == "done")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert "head.safetensors" in zipfile.ZipFile(download.value.path()).namelist()
    # Finishing the last essay opened the next one, which keeps the proposal that was shown.
    improved = Editor(page).open(server.url, ids[-1]).figures_drawn().boundaries()
    assert improved == list(fresh[-1].segmentation.boundaries) != starts_of(before[len(ids) - 1])

    page.goto(f"{server.url}/models")
    page.get_by_role("button", name="Roll back to the shipped model").click()
    expect(page.locator(".st-key-in-use h2")).to_have_text("The shipped model")
    eventually(lambda: current_job(*studio, "propose").state == "done")
    after = exported(server, tmp_path)
    assert [starts_of(each) for each in after] == [starts_of(each) for each in before]
    assert [work_of(each) for each in after] == [work_of(each) for each in before]


def starts_of(record):
    return [segment["start"] for segment in record["segments"][1:]]


def work_of(record):
    return [(each["annotator"], each["segments"]) for each in record["annotations"]]
