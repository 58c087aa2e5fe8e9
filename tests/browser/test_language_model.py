"""The language model on the pages: where the text goes and what it costs are said before anything is sent."""

from contextlib import closing

from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import current_job
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.values.record import Record
from tests.browser.forked import ForkedServer
from tests.ledgers import finished, ledgers


def test_a_leader_is_told_the_host_and_the_tokens_before_a_teacher_is_asked(home, llm, page):
    with closing(Database.open()) as database, ForkedServer(home, "--no-worker") as server:
        me = local_person(database)
        studio = database, me, default_project(database, me).id
        add_records(*studio, [*finished(ledgers(3, 1)), *(Record(essay=essay) for essay, _ in ledgers(4, first=100))])
        page.goto(f"{server.url}/models")
        page.get_by_role("button", name="Options").click()
        page.get_by_role("combobox", name="Teacher").click()
        page.get_by_role("option", name="Language model").click()
        expect(page.get_by_text(f"sends the text to {llm.model} on the machine")).to_be_visible()
        expect(page.get_by_text("in 4 requests")).to_be_visible()
        page.get_by_text("Teach the model from").click()
        page.get_by_role("button", name="Fine-tune").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        assert (current_job(*studio, "finetune").settings["teacher"], llm.requests) == ("llm", [])


def test_the_demo_does_not_offer_it(home, llm, page):
    with ForkedServer(home, "--demo") as server:
        page.goto(f"{server.url}/compare?method=llm")
        methods = page.get_by_test_id("stButtonGroup").filter(has_text="TextTiling")
        expect(methods).to_be_visible()
        expect(methods).not_to_contain_text("Language model")
