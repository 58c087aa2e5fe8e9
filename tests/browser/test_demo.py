"""A visitor of the demo, on a host that also holds a team's data."""

import json
import re

from playwright.sync_api import expect

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.webapp.samples import samples
from tests.annotations.examples import essay, store
from tests.browser.editor import Editor
from tests.browser.forked import ForkedServer
from tests.browser.server import Server


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_visitor_corrects_and_downloads_an_essay_and_leaves_nothing_behind(home, tmp_path, new_page):
    database = Database.open()
    me = local_person(database)
    store(database, me, default_project(database, me).id, essay("stored"))
    database.close()
    before = files_in(home)
    text = next(sample.text for sample in samples() if sample.language == "en")

    with Server(home, "--demo", SEGFORMER_CACHE=str(home / "cache")) as server:
        page = new_page()
        stored = []
        page.expose_function("noteStored", lambda value: stored.append(value))
        page.add_init_script("Storage.prototype.setItem = (_, value) => { noteStored(value) }")
        page.goto(server.url)
        page.get_by_placeholder("Paste an essay here").fill("Far too long. " * 4000)
        page.get_by_role("button", name="Find the topics").click()
        expect(page.get_by_text("50,000 characters")).to_be_visible()
        expect(page.get_by_role("link", name="Import")).to_have_count(0)

        editor = Editor(page).paste(server.url, text).figures_drawn()
        editor.toggle(2)
        corrected = editor.saved().boundaries()
        page.reload()
        assert editor.shown().boundaries() == corrected
        essay_id = page.evaluate("new URL(location).searchParams.get('id')")
        download = page.request.get(f"{server.url}/ui/editor/download", params={"essay": essay_id, "format": "jsonl"})
        (annotation,) = json.loads(download.text())["annotations"]
        assert [segment["start"] for segment in annotation["segments"]] == [0, *corrected]
        assert not [value for value in stored if "boundary" in str(value)]

        stranger = new_page()
        stranger.goto(f"{server.url}/library")
        expect(stranger.get_by_text("No essays yet")).to_be_visible()
    assert files_in(home) == before


def test_uploads_are_limited_and_a_refused_file_is_not_kept(home, page):
    with ForkedServer(home, "--demo") as server:

        def bytes_in_memory():
            metrics = page.request.get(f"{server.url}/_stcore/metrics", params={"families": "cache_memory_bytes"})
            return sum(map(int, re.findall(r"UploadedFileManager.*} (\d+)", metrics.text())))

        def file_of(size):
            return {"name": "long.txt", "mimeType": "text/plain", "buffer": b"It rose.  " * (size // 10)}

        page.goto(server.url)
        with page.expect_request(lambda request: request.method == "PUT") as upload:
            page.locator("input[type=file]").set_input_files(file_of(900_000))
        expect(page.get_by_text("the limit is 50,000 characters")).to_be_visible()
        assert bytes_in_memory() == 0

        url, headers = upload.value.url, {"X-Xsrftoken": upload.value.headers["x-xsrftoken"]}
        more = [page.request.put(f"{url}{n}", headers=headers, multipart={"a": file_of(100_000)}) for n in range(31)]
        assert [each.status for each in more] == [204] * 29 + [429] * 2
        page.wait_for_timeout(5500)  # Streamlit gives the same figure again for five seconds.
        assert bytes_in_memory() == 100_000
        page.reload()
        expect(page.get_by_text("limit on uploads is reached")).to_be_visible()
