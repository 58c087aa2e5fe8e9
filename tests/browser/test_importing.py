import io
import json
from contextlib import closing

from openpyxl import Workbook
from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import current_job
from segformer.annotations.storage.database import Database
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from tests.browser.editor import Editor
from tests.browser.test_transfer import upload
from tests.jobs.test_importing import doccano_file
from tests.jobs.waiting import eventually


def workbook():
    """Its last sheet holds no essays."""
    sheets, stream = Workbook(), io.BytesIO()
    for row in (["id", "essay"], [1, "The river is long. It ends in the sea."]):
        sheets.active.append(row)
    grades = sheets.create_sheet("Grades")
    for row in (["grade", "count"], ["A", 3]):
        grades.append(row)
    sheets.save(stream)
    return stream.getvalue()


def river(number):
    """With its sentences and boundaries, so that the worker loads neither the splitter nor the model."""
    essay = Essay.from_sentences([f"The river is {number} miles long.", "It ends."], id=str(number), language="en")
    return record_line(Record(essay=essay, segmentation=Segmentation.of(2)))


def test_an_import_outlasts_the_page(server, page):
    page.goto(f"{server.url}/import")
    upload(page, {"class.xlsx": workbook()})
    expect(page.get_by_role("combobox", name="Text column of class")).to_be_visible()
    expect(page.get_by_role("button", name="Import 1 essay")).to_be_visible()

    page.reload()
    upload(page, {"rivers.jsonl": "\n".join(map(river, range(900))).encode()})
    page.get_by_role("button", name="Import 900 essays").click()
    expect(page.get_by_text("You can leave this page")).to_be_visible()
    page.goto(f"{server.url}/library")
    with closing(Database.open()) as database:
        eventually(lambda: current_job(database, local_person(database), 1, "import").state == "done")
    page.reload()
    expect(page.get_by_text("900 essays", exact=True)).to_be_visible()
    page.goto(f"{server.url}/import")
    expect(page.get_by_text("900 essays added.")).to_be_visible()


def test_doccanos_unzipped_files_keep_their_users_and_a_revision_can_be_taken(server, page):
    page.goto(f"{server.url}/import")
    upload(page, {"user-1.jsonl": doccano_file(11), "user-2.jsonl": doccano_file(22)})
    expect(page.locator(".sf-files")).to_contain_text("by user-2")
    page.get_by_role("button", name="Import 2 essays").click()
    expect(page.get_by_text("1 essay added, 1 already there, 2 annotations added.")).to_be_visible()

    upload(page, {"user-1.jsonl": doccano_file(22), "user-2.jsonl": doccano_file(22)})
    expect(page.locator(".sf-file:has(.sf-icon.warn)")).to_contain_text("user-1's stored work differs")
    page.get_by_text("Take the revised version").click()
    expect(page.get_by_text("new and revised work")).to_be_visible()
    page.get_by_role("button", name="Import 2 essays").click()
    expect(page.get_by_text("0 essays added, 2 already there, 1 annotation revised.")).to_be_visible()


def test_an_imported_note_is_shown_and_a_wrong_language_is_corrected(server, page, tmp_path):
    segments = [{"start": 0}, {"start": 1, "note": "Perhaps one <b>later</b>."}]
    (file := tmp_path / "a.jsonl").write_text(
        json.dumps({"sentences": ["Bees fly.", "Tides rise."], "segments": segments})
    )
    server.run("import", file, "--project", "Essays", "--language", "zh")
    editor = Editor(page).open(server.url, 1)
    expect(page.locator(".sf-note")).to_contain_text("Perhaps one <b>later</b>.")
    editor.choose(1)
    editor.press("m")
    page.get_by_role("textbox", name="Note").fill("")
    editor.press("Enter")
    editor.saved().open(server.url, 1)
    expect(page.locator(".sf-note")).to_have_count(0)

    page.goto(f"{server.url}/library")
    page.get_by_role("button", name="Language").click()
    page.get_by_role("combobox", name="It is written in").click()
    page.get_by_role("option", name="English").click()
    page.get_by_role("button", name="Correct", exact=True).click()
    expect(page.locator(".sf-facts")).to_contain_text("English")
    expect(page.locator(".sf-facts")).to_contain_text("2 segments")
