import re
from contextlib import closing
from dataclasses import replace

from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from tests.annotations.examples import essay
from tests.annotations.simulated_campaign import PROJECT, made_up_essays, simulate

NAME = "<b>$5$ %{x}</b> & co"
TITLE = "**Costs** $5, not $10 <i>"


def test_the_dashboard_shows_a_campaign_and_leads_to_its_worst_essay(server, page):
    page.goto(f"{server.url}/dashboard")
    expect(page.get_by_text("No essays yet")).to_be_visible()

    database = Database.open()
    project = simulate(database, made_up_essays(24))
    work = [Annotation(annotator=name, segmentation=Segmentation.of(8, [at])) for name, at in ((NAME, 2), ("b", 6))]
    disputed = Record(essay=replace(essay(), title=TITLE), annotations=tuple(work))
    (added,) = add_records(database, local_person(database), project, [disputed])
    database.close()

    page.goto(f"{server.url}/dashboard?project={project}")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    printed = server.run("agreement", "--project", PROJECT)
    similarity, interval = re.search(r"Boundary similarity +(\S+) +(\S+ to \S+)", printed).groups()
    expect(page.locator(".sf-card", has_text=f"{similarity} {interval}")).to_contain_text("Boundary similarity")
    expect(page.get_by_text("People who saw a proposal kept")).to_be_visible()
    expect(page.locator(".js-plotly-plot").first.get_by_text(NAME, exact=True)).to_be_visible()
    pairs = page.locator(".st-key-pairs")
    pairs.get_by_text("0%", exact=True).first.hover(force=True)
    expect(pairs.locator(".hovertext")).to_contain_text(f"{NAME} and b1 essay, Pk")

    worst = page.locator(".st-key-disputes a").first
    expect(worst).to_contain_text(TITLE)
    worst.click()
    expect(page).to_have_url(re.compile(rf"/essay\?id={added.essay_id}&role=validator"))
    expect(page.locator(".sf-editor")).to_contain_text(NAME)


def test_most_disagreement_leads_to_every_disputed_essay(server, page):
    work = tuple(Annotation(annotator=name, segmentation=Segmentation.of(8, [at])) for name, at in (("a", 2), ("b", 6)))
    names = [f"essay {letter}" for letter in "abcdefghij"]
    with closing(Database.open()) as database:
        me = local_person(database)
        records = [Record(essay=essay(name), annotations=work) for name in names]
        add_records(database, me, default_project(database, me).id, records)

    page.goto(f"{server.url}/dashboard")
    links = page.locator(".st-key-disputes a p")
    expect(links).to_have_count(8)
    first = links.all_inner_texts()
    page.get_by_test_id("stPagination").get_by_text("2", exact=True).click()
    expect(links).to_have_count(2)
    assert sorted(first + links.all_inner_texts()) == names
