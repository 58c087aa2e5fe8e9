import csv

from playwright.sync_api import expect

from segformer.annotations.campaign.judgements import create_round, open_sheet, round_results
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from tests.annotations.examples import PASSWORD, essay, proposal
from tests.browser.network import intercepted

METHODS = {"secret-sharp": "secret-hash", "secret <b>$5$ %{x}</b>": ""}


def filled_project():
    """One blind essay and one assisted, both with gold."""
    database = Database.open()
    me = local_person(database)
    project = default_project(database, me).id
    records = [
        Record(
            essay=essay(name),
            proposals=(proposal(4),),
            annotations=(
                Annotation(annotator="v", role="validator", segmentation=Segmentation.of(8, [4]), proposal=seen),
            ),
        )
        for name, seen in (("<i>rivers</i>", None), ("bees", 0))
    ]
    added = add_records(database, me, project, records)
    return (database, me, project), {each.essay_id: record.essay for each, record in zip(added, records, strict=True)}


def downloaded(page, kind):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {kind}").click()
    return download.value.path().read_text(encoding="utf-8-sig")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_the_leader_evaluates_against_gold_and_starts_a_round(server, page):
    filled_project()
    page.goto(f"{server.url}/evaluation")
    page.get_by_role("button", name="Evaluate").click()
    sections = ["Blind essays", "Assisted essays", "Where a segmenter goes wrong"]
    expect(page.locator(".sf-section h2")).to_have_text(sections)
    rows = list(csv.DictReader(downloaded(page, "CSV").splitlines()))
    assert [(row["table"], row["name"]) for row in rows if row["measure"] == "pk"] == [
        (table, name) for table in ("Blind essays", "Assisted essays") for name in ("SegFormer", "No boundary")
    ]
    assert "Tolerant recall" in downloaded(page, "HTML")

    page.get_by_text("By judgement").click()
    page.get_by_role("button", name="Start the round").click()
    page.get_by_role("link", name="Judge this round").click()
    expect(page.locator(".sf-judging-bar")).to_contain_text("Essay 1 of 2")


def test_a_judge_works_by_keyboard_and_is_never_told_whose_boundary_it_is(server, page):
    where, essays = filled_project()
    proposed = [Segmentation.of(8, [2, 5]), Segmentation.of(8, [2, 4])]
    made = create_round(*where, "Round 1", METHODS, {essay_id: (each, proposed) for essay_id, each in essays.items()})
    frames, answers = [], []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(repr(frame))))
    page.on("requestfinished", lambda request: "/ui/judging/" in request.url and answers.append(request))
    bar = page.locator(".sf-judging-bar")

    page.goto(f"{server.url}/judging")
    expect(bar).to_contain_text("<i>rivers</i>")
    press(page, "1", "Enter")
    expect(page.get_by_text("2 boundaries still to rate")).to_be_visible()
    press(page, "2", "1", "ArrowDown", "ArrowDown", "m", "Enter")
    expect(bar).to_contain_text("Essay 2 of 2")
    received = "".join([*frames, *(request.response().text() for request in answers), page.content()])
    assert "Sentence 7 of" in received and "Whose is whose" in "".join(frames) and "secret" not in received

    with intercepted(page, "**/judging/save"):
        press(page, "3", "3")
        expect(bar).to_contain_text("Offline")
    expect(page.locator(".sf-judging-status")).to_have_attribute("data-status", "saved")
    page.reload()
    expect(bar).to_contain_text("2 of 3 rated")
    page.locator('[data-gap="5"]').get_by_role("button", name="Right").click()
    press(page, "Enter")
    expect(page.get_by_text("the whole round")).to_be_visible()
    assert [each.by_judge["me"] for each in round_results(*where, made.id).judged] == [
        {2: "right", 4: "near", 5: "right", 7: "missed"},
        {2: "wrong", 4: "wrong", 5: "right"},
    ]

    page.goto(f"{server.url}/evaluation?by=judgement")
    expect(page.get_by_role("row", name="secret-sharp").get_by_role("cell").first).to_contain_text("75.0%")
    expect(page.locator(".js-plotly-plot .ytick").nth(1)).to_have_text("secret <b>$5$ %{x}</b>")
    assert "%{x}</b>,method,,validated_precision,0.25" in downloaded(page, "CSV")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete the round").click()
    expect(page.get_by_role("link", name="Judge this round")).to_have_count(0)


def test_verdicts_survive_an_expired_sign_in_and_a_closed_tab(server, page):
    (database, me, project), essays = filled_project()
    proposed = {essay_id: (each, [Segmentation.of(8, [2, 5])] * 2) for essay_id, each in essays.items()}
    made = create_round(database, me, project, "Round 1", METHODS, proposed)
    judge = add_account(database, me, "judge", PASSWORD).person

    def sign_in(tab):
        tab.get_by_label("Name").fill("judge")
        tab.get_by_label("Password").fill(PASSWORD)
        tab.keyboard.press("Enter")

    def stored():
        return open_sheet(database, judge, project, made.id, min(essays)).verdicts

    def rate_signed_out(tab, key):
        expect(tab.locator(".sf-judging-status")).to_have_attribute("data-status", "saved")
        tab.context.clear_cookies()
        tab.locator(".sf-judging-text").press(key)
        expect(tab.locator(".sf-judging-status")).to_contain_text("Not saved: You are signed out.")

    page.goto(f"{server.url}/judging")
    sign_in(page)
    rate_signed_out(page, "1")
    assert stored() == {}
    with page.expect_popup() as popup:
        page.locator(".sf-judging-status").get_by_role("link", name="Sign in").click()
    other = popup.value
    sign_in(other)
    rate_signed_out(page, "3")
    assert stored() == {2: "right"}

    page.close()
    other.goto(f"{server.url}/judging")
    sign_in(other)
    expect(other.locator(".sf-judging-bar")).to_contain_text("2 of 2 rated")
    expect(other.locator(".sf-judging-status")).to_have_attribute("data-status", "saved")
    assert stored() == {2: "right", 5: "wrong"}


def test_a_judge_works_by_touch_on_a_phone(server, new_page):
    where, essays = filled_project()
    proposed = [Segmentation.of(8, [2]), Segmentation.of(8, [5])]
    made = create_round(*where, "Round 1", METHODS, {essay_id: (each, proposed) for essay_id, each in essays.items()})
    page = new_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    with intercepted(page, "**/judging/queue"):
        page.goto(f"{server.url}/judging")
        expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    page.get_by_role("button", name="Right").first.tap()
    expect(page.get_by_text("The server cannot be reached")).to_have_count(0)
    page.get_by_role("button", name="Wrong").last.tap()
    page.locator(".sf-judged-sentence").last.tap()
    page.get_by_role("button", name="Missed").tap()
    shown = page.locator(".sf-judging :is(h2, button):visible")
    boxes = shown.evaluate_all("(all) => all.map((each) => each.getBoundingClientRect().toJSON())")
    assert all(box["left"] >= 0 and box["right"] <= 360 for box in boxes) and boxes[0]["width"] > 200
    page.get_by_role("button", name="Finish and next").tap()
    expect(page.locator(".sf-judging-bar")).to_contain_text("Essay 2 of 2")
    assert open_sheet(*where, made.id, min(essays)).verdicts == {2: "right", 5: "wrong", 7: "missed"}
