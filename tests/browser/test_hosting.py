"""Two hosts that share PostgreSQL and nothing else, behind nginx with TLS and a base path."""

import json
import re
import zipfile
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import current_job
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.model_versions import list_versions
from segformer.annotations.storage.database import Database
from segformer.cli.main import app
from segformer.corpus.formats.jsonl import record_line
from segformer.corpus.values.record import Record
from tests.annotations.examples import PASSWORD
from tests.browser.editor import Editor
from tests.browser.lab import Host, Nginx
from tests.jobs.waiting import eventually
from tests.ledgers import finished, ledgers

CANARY = "Xanthocephalus"
ESSAY = f"{CANARY} is a blackbird. It nests in reeds. Its head is yellow. Rivers run to the sea. Deltas grow there."


@pytest.fixture
def lab(postgres, tmp_path, monkeypatch):
    """All processes start at once on a database without a table."""
    url = postgres.new_database(migrated=False)
    monkeypatch.setenv("DATABASE_URL", url)
    with (
        Host(tmp_path / "first", url) as first,
        Host(tmp_path / "second", url, "web", "worker") as second,
        Nginx(tmp_path / "nginx", first, second) as nginx,
    ):
        for each in (first, second, nginx):
            each.wait_until_healthy()
        with closing(Database.open()) as database:
            me = local_person(database)
            yield nginx, [first, second], (database, me, default_project(database, me).id)
    postgres.drop(url)


def download(page, role, name):
    with page.expect_download() as started:
        page.get_by_role(role, name=name).click()
    return started.value.path()


def test_the_release_line_ends_when_it_is_run_alone(postgres, tmp_path):
    with Host(tmp_path / "release", postgres.new_database(migrated=False), "release") as host:
        assert host.process.wait(120) == 0
        assert "The database is up to date." in host.log


def test_a_team_works_through_the_proxy_on_either_host_and_the_logs_keep_no_secret(lab, postgres, new_page):
    nginx, hosts, studio = lab
    page = new_page(ignore_https_errors=True)
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    link = CliRunner().invoke(app, ["users", "add", "leader", "--link", nginx.url]).stdout.strip()
    page.goto(link)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Once more").fill(PASSWORD)
    page.keyboard.press("Enter")

    editor = Editor(page)
    expect(page.locator(".sf-warm-up")).to_be_visible()
    editor.paste(nginx.url, ESSAY).figures_drawn()
    editor.toggle(*{1} ^ set(editor.boundaries()))
    editor.saved()
    page.goto(f"{nginx.url}/export")
    page.get_by_text("Complete, for moving the project").click()
    expect(page.get_by_role("link", name="Download JSONL")).to_have_attribute("href", re.compile("complete"))
    export_link = page.get_by_role("link", name="Download JSONL").get_attribute("href")
    exported = download(page, "link", "Download JSONL").read_bytes()
    assert [each["start"] for each in json.loads(exported)["annotations"][0]["segments"]] == [0, 1]

    page.goto(f"{nginx.url}/import")
    lines = "\n".join(map(record_line, finished(ledgers(4, 1)))).encode()
    page.locator("input[type=file]").set_input_files({"name": "a.jsonl", "mimeType": "text/plain", "buffer": lines})
    page.get_by_role("button", name="Import 5 essays").click()
    expect(page.get_by_text("5 essays added")).to_be_visible()
    page.goto(f"{nginx.url}/models")
    page.get_by_role("button", name="Fine-tune").click()
    page.get_by_role("button", name=re.compile("Use (version 1|anyway)")).first.click()
    expect(page.locator(".st-key-in-use h2")).to_have_text("Version 1")
    assert "head.safetensors" in zipfile.ZipFile(download(page, "link", "Download")).namelist()
    eventually(lambda: current_job(*studio, "propose").state == "done")

    page.goto(f"{nginx.url}/project")
    page.get_by_label("Annotators", exact=True).fill("annotator-1")
    page.get_by_role("button", name="Add and invite").click()
    invitation = page.locator(".st-key-invitations code").first.inner_text().strip()
    assert invitation.startswith(f"{nginx.url}/join?token=")

    cookies = page.context.cookies()
    assert len(cookies) >= 2 and {(each["secure"], each["path"]) for each in cookies} == {(True, "/studio")}
    (version,) = list_versions(*studio)
    for host, (essay, _) in zip(hosts, ledgers(2, first=100), strict=True):
        with httpx.Client(base_url=host.url, cookies={each["name"]: each["value"] for each in cookies}) as client:
            assert client.get(f"{export_link}&language=en").content.startswith(exported)
            wanted = {"essay": add_records(*studio, [Record(essay=essay)])[0].essay_id, "split_revision": 0}
            assert client.post("ui/editor/steps", json=wanted, timeout=None).json()["model"] == version.name
        assert (host.home / "models" / version.hash).is_dir() and not list(host.home.glob("studio.db*"))

    token = CliRunner().invoke(app, ["tokens", "add", "leader", "pipeline"]).stdout.strip()
    found = page.request.get(
        f"{nginx.url}/api/v1/projects/1/essays?search={CANARY}", headers={"Authorization": f"Bearer {token}"}
    )
    assert found.ok and CANARY in found.text()

    # The host that has served this visitor so far goes away under their open page.
    editor.open(nginx.url, 1).figures_drawn()
    (served,) = (host for host in hosts if re.search(rf"_stcore/stream .*:{host.port}$", nginx.log, re.MULTILINE))
    served.stop()
    editor.toggle(3)
    assert editor.saved().boundaries() == [1, 3]

    page.get_by_role("link", name="Segment").click()
    expect(page.locator(".sf-warm-up")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Name").fill("leader")
    page.get_by_label("Password").fill(f"not {PASSWORD}")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator(".sf-warm-up")).to_be_visible()
    assert [url for url in asked if url.startswith("http") and not url.startswith(nginx.url)] == []

    for host in hosts:
        host.stop()
        assert "web.1 stopped (rc=0)" in host.log and "worker.1 stopped (rc=0)" in host.log
    log = "".join(each.log for each in (*hosts, nginx))
    begun = re.findall(r"INFO segformer.jobs.worker: Job (\d+) has begun", log)
    assert len(begun) == len(set(begun)) >= 2
    assert "A sign-in from 127.0.0.1 failed" in log and "Traceback" not in log
    secrets = [CANARY, "Entry of the watch", PASSWORD, postgres.password, token, *(each["value"] for each in cookies)]
    secrets += re.findall(r"token=([\w-]+)", f"{link} {invitation}")
    assert [each for each in secrets if each in log] == []
