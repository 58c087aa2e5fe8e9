"""A leader sets up levels, proposals and labels, and reads what they come to on the other pages."""

from contextlib import closing
from zipfile import ZipFile

from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.labels import rename_labels
from segformer.annotations.library.projects import default_project, get_project, update_project
from segformer.annotations.storage.database import Database
from segformer.corpus.formats import DATA_CARD
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import essay

ODD = "<b>$5$ *claim*</b>"


def outline(name, opening, level):
    segments = Segment(0, label=opening), Segment(3, label=ODD, level=level), Segment(6, label="end")
    return Annotation(annotator=name, segmentation=Segmentation(8, segments))


def test_levels_proposals_and_labels(server, page):
    database = Database.open()
    me = local_person(database)
    work = outline("a", "intro", 1), outline("b", "Intro", 2)
    records = [Record(essay=essay(name, excluded=(7,)), annotations=work) for name in ("rivers", "lakes")]
    records.append(Record(essay=essay("seas", paragraph_starts=(0, 2, 5))))
    *_, bare = add_records(database, me, default_project(database, me).id, records)
    database.close()

    page.goto(f"{server.url}/project")
    page.get_by_text("2: and sub-topics").click()
    page.get_by_text("Their paragraphs").click()
    expect(page.get_by_text("Granularity")).to_have_count(0)
    labels = page.get_by_role("textbox", name="Labels, one a line")
    labels.fill("intro\nend")
    labels.blur()
    description = page.get_by_label("Description of intro")
    description.fill("Says what the essay is about")
    description.press("Enter")
    page.get_by_text("Allow no other labels").click()
    page.get_by_role("button", name="Propose now").click()
    expect(page.get_by_text("New proposals are ready for 1 essay")).to_be_visible()

    page.reload()
    expect(description).to_have_value("Says what the essay is about")
    expect(page.get_by_label("Allow no other labels")).to_be_checked()
    rows = page.locator(".st-key-rows-labels > *")
    expect(rows).to_contain_text(["1intro2 segments in 2 essays", "2end", f"{ODD}unlisted4 segments", "Intro"])
    expect(page.get_by_role("button", name="Propose now")).to_have_count(0)

    page.goto(f"{server.url}/dashboard")
    similarity = page.locator(".sf-card:visible", has=page.get_by_role("heading", name="Boundary similarity"))
    expect(similarity).to_contain_text("100.0%")
    page.get_by_role("tab", name="Level 1").click()
    expect(similarity).to_contain_text("50.0%")
    expect(page.locator(".sf-confusion")).to_contain_text([f"{ODD} and Intro", "Intro and intro"])

    page.goto(f"{server.url}/project")
    rows.last.get_by_role("button", name="Rename").click()
    page.get_by_label("New name").fill("intro")
    page.get_by_role("dialog").get_by_role("button", name="Rename").click()
    expect(rows).to_contain_text(["1intro4 segments in 2 essays", "2end", ODD])
    expect(rows).to_have_count(3)

    page.goto(f"{server.url}/essay?id={bare.essay_id}")
    expect(page.locator(".sf-editor")).to_contain_text("3 segments")


def test_a_page_that_was_left_open_overwrites_nothing(server, page):
    with closing(Database.open()) as database:
        me = local_person(database)
        own = database, me, default_project(database, me).id
        add_records(*own, [Record(essay=essay(), annotations=(outline("a", "intro", 1),))])
        update_project(*own, labels=("intro", "end"), label_descriptions={"intro": "Opens it", "end": "Closes it"})
        page.goto(f"{server.url}/project")
        labels, guidelines = (page.get_by_role("textbox", name=name) for name in ("Labels, one a line", "Guidelines"))
        expect(labels).to_have_value("intro\nend")

        rename_labels(*own, ["intro"], "opening")
        labels.fill("intro\nending\naside")
        labels.blur()
        expect(labels).to_have_value("opening\nending\naside")
        assert get_project(*own).label_descriptions == {"opening": "Opens it", "ending": "Closes it"}
        page.get_by_role("button", name="Rename it there too").click()
        expect(page.locator(".st-key-rows-labels")).to_contain_text("ending1 segment")

        rename_labels(*own, ["opening"], "start")
        labels.focus()
        page.reload()
        expect(page.get_by_label("Description of start")).to_have_value("Opens it")

        update_project(*own, guidelines="Theirs.")
        guidelines.fill("Mine.")
        expect(guidelines).to_have_value("Theirs.")
        expect(page.get_by_test_id("stCode")).to_have_text("Mine.")
        assert (get_project(*own).guidelines, get_project(*own).labels) == ("Theirs.", ("start", "ending", "aside"))


def test_a_licence_that_is_typed_just_before_download_is_in_the_card(server, page):
    with closing(Database.open()) as database:
        me = local_person(database)
        add_records(database, me, default_project(database, me).id, [Record(essay=essay())])
    # The page's own connection is held up, so that a download which does not wait is sure to come first.
    held, is_holding = [], False

    def relay(socket):
        upstream = socket.connect_to_server()
        socket.on_message(lambda sent: held.append((upstream, sent)) if is_holding else upstream.send(sent))

    page.route_web_socket("**/_stcore/stream", relay)
    page.goto(f"{server.url}/export")
    page.get_by_text("ZIP with a data card").click()
    page.get_by_text("Title, authors, licence and citation").click()
    link = page.get_by_role("link", name="Download JSONL (ZIP)")
    link.hover()
    is_holding = True
    page.get_by_role("textbox", name="Licence").fill("CC BY 4.0")
    with page.expect_download() as download:
        link.click()
        page.wait_for_timeout(500)
        is_holding = False
        for upstream, sent in held:
            upstream.send(sent)
    assert "CC BY 4.0" in ZipFile(download.value.path()).read(DATA_CARD).decode()
