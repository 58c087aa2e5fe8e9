"""A damaged model, and a Hub out of reach: through the command, the editor's routes and a job."""

import os
import shutil
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from huggingface_hub import constants
from typer.testing import CliRunner

from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import current_job
from segformer.annotations.library.projects import default_project
from segformer.annotations.model_versions import activate_version, add_version, retire_version
from segformer.annotations.storage.tables import model_archives
from segformer.cli.main import app
from segformer.corpus.errors import UserError
from segformer.jobs.background import worker
from segformer.jobs.models import project_model
from segformer.jobs.queue import request_proposals
from segformer.model.checkpoints.archive import pack
from segformer.model.checkpoints.checkpoint import ADAPTER, CONFIG, HEAD, Checkpoint
from segformer.model.encoding import download
from segformer.model.methods import registry
from segformer.webapp.visitor import shared_database
from tests.annotations.examples import essay, store
from tests.faults.hub import Hub
from tests.jobs.background.test_worker import working
from tests.jobs.waiting import eventually
from tests.webapp.client import client_for

ENGLISH = Checkpoint.open("english-fast")
_numbers = count()


class Studio:
    """Each way to the model takes an essay that no cache knows, and gives the error's message or None."""

    def __init__(self, database, folder):
        self.me = local_person(database)
        self.own = (database, self.me, default_project(database, self.me).id)
        self.folder = folder
        self.client = client_for()
        self.edited = self.new_essay()

    def new_essay(self):
        return store(*self.own, essay(f"faults {next(_numbers)}"))

    def by_command(self, *options):
        file = self.folder / "essay.txt"
        file.write_text(f"This is essay {next(_numbers)}. It has three sentences. Here is the last.")
        result = CliRunner().invoke(app, ["segment", str(file), "--language", "en", *map(str, options)])
        assert result.exception is None or isinstance(result.exception, UserError)
        return result.exception and str(result.exception)

    def by_editor(self):
        answer = self.client.post("/ui/editor/propose-first", json={"essay": self.new_essay(), "split_revision": 0})
        return answer.json().get("error")

    def by_job(self):
        self.new_essay()
        request_proposals(*self.own)
        with working(self.own[0], **worker.TASKS):
            eventually(lambda: not current_job(*self.own, "propose").is_open)
        return current_job(*self.own, "propose").error

    def edit_by_hand(self):
        offset = self.client.post("/ui/editor/open", json={"essay": self.edited}).json()["offsets"][2]
        edit = {"seq": 1, "kind": "boundary", "offset": offset, "value": True}
        self.client.post("/ui/editor/save", json={"essay": self.edited, "client": "tab", "edits": [edit]})

    def saved_boundaries(self):
        record = self.client.get("/ui/editor/download", params={"essay": self.edited}).json()
        return [segment["start"] for segment in record["annotations"][0]["segments"][1:]]

    def use_own_model(self):
        version = add_version(*self.own, archive=pack(ENGLISH.folder), hash=ENGLISH.hash, languages=["en"])
        activate_version(*self.own, version.number)


@pytest.fixture
def studio(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "REPORT_SECONDS", 0.02)
    shared_database.cache_clear()
    with closing(shared_database()) as database:
        yield Studio(database, tmp_path)
    shared_database.cache_clear()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A closed Hub, an empty cache and no model in memory."""
    with closing(Hub(download.encoder_folder(ENGLISH.config))) as hub:
        monkeypatch.delenv("SEGFORMER_ENCODERS", raising=False)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(registry, "_loaded", {})
        monkeypatch.setattr("huggingface_hub.utils._http.time", SimpleNamespace(sleep=lambda _: None))
        yield hub
    shutil.rmtree(tmp_path / "hub", ignore_errors=True)


def cut_short(file):
    os.truncate(file, file.stat().st_size // 2)


@pytest.mark.parametrize("name", [HEAD, CONFIG, *ADAPTER])
def test_the_command_names_a_damaged_folder_and_works_once_it_is_mended(studio, tmp_path, name):
    folder = shutil.copytree(ENGLISH.folder, tmp_path / "mine")
    cut_short(folder / name)
    message = studio.by_command("--model", folder)
    assert str(folder) in message and "copy the model again" in message
    shutil.copy(ENGLISH.folder / name, folder)
    assert studio.by_command("--model", folder) is None


@pytest.mark.parametrize("name", [HEAD, CONFIG, ADAPTER[1]])
def test_a_damaged_copy_of_a_projects_model_is_made_anew(studio, name):
    studio.use_own_model()
    copy = Checkpoint.open(project_model(*studio.own, "en")).folder
    for way in (studio.by_editor, studio.by_job):
        cut_short(copy / name)
        assert way() is None
        assert Checkpoint.open(copy).hash == ENGLISH.hash


def test_a_model_that_is_damaged_in_the_database_is_named_and_can_be_rolled_back(studio, caplog):
    studio.use_own_model()
    with studio.own[0].writing() as connection:
        connection.execute(sa.update(model_archives).values(archive=pack(ENGLISH.folder)[:-1000]))
    for way in (studio.by_editor, studio.by_job):
        message = way()
        assert "Version 1 of this project's model is damaged" in message and "roll back" in message
    assert "Version 1" in caplog.text
    studio.edit_by_hand()
    retire_version(*studio.own, 1)
    assert (studio.by_editor(), studio.by_job(), studio.saved_boundaries()) == (None, None, [2])


def test_without_the_hub_people_edit_by_hand_and_the_model_comes_back_with_it(studio, hub):
    for way in (studio.by_command, studio.by_editor, studio.by_job):
        message = way()
        assert "could not be downloaded (Connection refused)" in message and "SEGFORMER_ENCODERS" in message
    studio.edit_by_hand()
    hub.open()
    assert (studio.by_editor(), studio.by_job(), studio.saved_boundaries()) == (None, None, [2])


def test_a_download_outlasts_a_busy_hub_and_reports_its_bytes(hub):
    hub.open()
    hub.failures += [("HEAD", 503), ("HEAD", 429), ("GET", 429), ("GET", 503)]
    reports = []
    folder = download.encoder_folder(ENGLISH.config, lambda *report: reports.append(report))
    size = (folder / download.WEIGHTS).stat().st_size
    assert not hub.failures and reports[-1] == ("Downloading the model, for its first use only (91 MB)", size, size)


def test_a_download_that_was_stopped_goes_on_from_there(hub):
    def stop_halfway(activity, done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    hub.open()
    with pytest.raises(KeyboardInterrupt):
        download.encoder_folder(ENGLISH.config, stop_halfway)
    weights = download.encoder_folder(ENGLISH.config) / download.WEIGHTS
    assert weights.read_bytes() == hub.files[download.WEIGHTS].read_bytes()
    assert 0 < hub.sent[-1] < 0.7 * weights.stat().st_size


def test_a_mistyped_encoder_is_not_taken_for_a_lost_network(studio, hub, tmp_path):
    hub.open()
    (tmp_path / "corpus.ref").write_text("==========\nOne.\n==========\nTwo.\n==========\n")
    files = ["--train", tmp_path / "corpus.ref", "--validation", tmp_path / "corpus.ref", "--output", tmp_path / "new"]
    with pytest.raises(UserError, match=r"someone/brt is neither .* check its spelling"):
        CliRunner().invoke(app, ["train", *map(str, files), "--encoder", "someone/brt"], catch_exceptions=False)


def test_a_damaged_encoder_is_fetched_again_or_named(studio, hub):
    hub.open()
    folder = download.encoder_folder(ENGLISH.config)
    cut_short(folder / download.WEIGHTS)
    cut_short(folder / "tokenizer.json")
    (folder / "tokenizer_config.json").unlink()
    assert studio.by_editor() is None

    hub.close()
    registry._loaded.clear()
    cut_short(folder / download.WEIGHTS)
    for way in (studio.by_command, studio.by_editor, studio.by_job):
        message = way()
        assert f"is damaged ({folder / download.WEIGHTS})" in message and "SEGFORMER_ENCODERS" in message
