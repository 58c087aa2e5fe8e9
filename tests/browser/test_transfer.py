import csv
import io
import json
import zipfile
from contextlib import closing

from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.formats.jsonl import record_line
from tests.corpus.campaign import EVERYTHING, OUTLINED

TABLE = 'id;draft;essay\n1;"A first try. It is short.";"<b>Rivers</b> cost $5, not $10. Deltas grow. Floods come."\n'
FILES = {"class.csv": TABLE.encode(), "bees.jsonl": record_line(EVERYTHING).encode(), "scan *1*.pdf": b"%PDF-1.7"}


def upload(page, files):
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    )


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def test_a_leader_previews_imports_and_exports(server, page):
    page.goto(f"{server.url}/import")
    upload(page, FILES)
    listed = page.locator(".sf-files")
    expect(listed).to_contain_text("scan *1*.pdf not read")
    expect(listed).to_contain_text("<b>Rivers</b> cost $5, not $10.")
    expect(listed).to_contain_text("by annotator-1, annotator-2")
    assert "no essays" in page.request.get(f"{server.url}/ui/export?project=1").json()["error"]

    page.get_by_role("combobox", name="Text column of class").click()
    page.get_by_role("option", name="draft").click()
    expect(listed).to_contain_text("A first try.")
    page.get_by_role("button", name="Import 2 essays").click()
    expect(page.get_by_text("2 essays added, 4 annotations added, 1 file not read in full.")).to_be_visible()
    upload(page, {"again.jsonl": FILES["bees.jsonl"]})
    expect(page.get_by_text("0 new. 1 already there")).to_be_visible()
    page.get_by_role("button", name="Import 1 essay").click()
    expect(page.get_by_text("0 essays added, 1 already there.")).to_be_visible()

    page.goto(f"{server.url}/export")
    name, data = download(page, "Download JSONL")
    assert name == "My essays.jsonl"
    assert [json.loads(line)["sentences"][0] for line in data.splitlines()] == [
        "A first try.",
        "🐝 Bees swarm in spring.",
    ]
    assert page.request.get(f"{server.url}/ui/editor/download?essay=2").body() == data.splitlines(keepends=True)[1]
    assert page.request.get(f"{server.url}/ui/editor/download?essay=9").status == 404

    page.get_by_role("radio", name="Gold").click()
    expect(page.get_by_role("heading", name="1 essay of 2")).to_be_visible()
    page.get_by_role("radio", name="CSV", exact=True).click()
    expect(page.get_by_text("Imported columns left out: grade.")).to_be_visible()
    page.get_by_role("combobox", name="Imported columns").click()
    page.get_by_role("option", name="grade").click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Imported columns left out")).to_have_count(0)
    (row, *_) = csv.DictReader(io.StringIO(download(page, "Download CSV")[1].decode("utf-8-sig")))
    assert (row["metadata.grade"], row["annotator"][:7]) == ("A", "person-")
    page.get_by_text("Complete, for moving the project").click()
    page.get_by_text("ZIP with a data card").click()
    with zipfile.ZipFile(io.BytesIO(download(page, "Download CSV (ZIP)")[1])) as archive:
        rows = csv.DictReader(io.StringIO(archive.read("My essays.csv").decode("utf-8-sig")))
        assert {(row["made_by"], row["annotator"]) for row in rows} == {("gold", "leader")}
        assert "| leader |" in archive.read("DATA_CARD.md").decode()


def test_a_leader_credits_a_corpus_and_exports_one_level(server, page):
    with closing(Database.open()) as database:
        me = local_person(database)
        add_records(database, me, default_project(database, me).id, [OUTLINED, EVERYTHING])
    page.goto(f"{server.url}/export?selection=ids%3D1")
    expect(page.get_by_role("heading", name="1 essay of 2")).to_be_visible()
    expect(page.get_by_text("Segments at level 3")).to_be_visible()
    page.get_by_text("Title, authors, licence and citation").click()
    for name, text in {
        "Title of the corpus": "Insects",
        "Authors": "Author One\n\nAuthor Two",
        "Licence": "CC0",
    }.items():
        page.get_by_role("textbox", name=name).fill(text)
    page.get_by_role("radio", name="TEI").click()
    page.get_by_role("radio", name="Level 1").click()
    expect(page.get_by_text("Segments at level 3")).to_have_count(0)
    tei = download(page, "Download TEI")[1].decode()
    assert "<title>Insects</title><author>Author One</author><author>Author Two</author>" in tei
    assert "<licence>CC0</licence>" in tei and tei.count("<div ") == 2
    page.get_by_role("button", name="Export all essays").click()
    expect(page.get_by_role("heading", name="2 essays", exact=True)).to_be_visible()
    expect(page.get_by_role("textbox", name="Licence")).to_have_value("CC0")
