import csv
import re
from contextlib import closing
from pathlib import Path

from lxml import etree
from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import essay

ODD = "=<b>$5$ %{x}</b>"


def labelled(name, second):
    return Annotation(
        annotator=name, segmentation=Segmentation(8, (Segment(0, label="lead"), Segment(6, label=second)))
    )


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_text("utf-8-sig")


def test_from_a_table_by_grade_to_a_disputed_segment_in_its_essay(server, page):
    with closing(Database.open()) as database:
        me = local_person(database)
        records = [
            Record(
                essay=essay("rivers", metadata={"grade": "A"}), annotations=(labelled("a", "end"), labelled("b", ODD))
            ),
            Record(essay=essay("lakes", metadata={"grade": "B"}), annotations=(labelled("a", "end"),)),
        ]
        add_records(database, me, default_project(database, me).id, records)

    page.goto(f"{server.url}/library")
    page.get_by_role("link", name="Findings").click()
    page.get_by_role("combobox", name="Group by").click()
    page.get_by_role("option", name="By grade").click()
    expect(page.locator(".sf-chart")).to_contain_text("grade: B (1 essay)")
    page.get_by_role("radio", name="Labels").click()
    expect(page.get_by_role("row", name=ODD)).to_have_text(f"{ODD} 25% 0%")
    page.reload()
    rows = csv.DictReader(downloaded(page, page.get_by_role("button", name="Table (CSV)")).splitlines())
    shares = {(row["metadata.grade"], row["label"]): row["share_of_essay"] for row in rows}
    assert (shares["A", f"'{ODD}"], shares["B", "lead"]) == ("0.25", "0.75")
    figure = downloaded(page, page.get_by_role("button", name="Figure (SVG)"))
    assert {"How much of an essay has each label, by grade", ODD} <= set(etree.fromstring(figure).itertext())

    page.get_by_role("radio", name="Agreement").click()
    page.locator(".st-key-confusion .heatmap-label").get_by_text("2", exact=True).first.click(force=True)
    expect(page.locator(".sf-segment")).to_have_count(1)
    expect(page.locator(".sf-segment .sf-disputed")).to_have_text(f"“{ODD}” for b")
    page.get_by_role("link", name="rivers").click()
    expect(page).to_have_url(re.compile(r"/essay\?id=1&role=validator$"))
    expect(page.locator("[data-cursor]")).to_have_attribute("data-divider", "6")
