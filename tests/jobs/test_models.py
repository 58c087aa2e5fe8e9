"""A project's versions: made, stored, taken elsewhere, and used for proposals."""

import io
import json
import zipfile
from dataclasses import asdict, replace

import pytest
import torch
from safetensors.torch import load, save

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project, default_project, update_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.model_versions import (
    activate_version,
    add_version,
    delete_version,
    list_versions,
    retire_version,
    version_archive,
)
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.publication import Publication
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.finetuning import finetune_project
from segformer.jobs.model_card import archive_with_card
from segformer.jobs.models import project_model, upload_version, version_in_use
from segformer.jobs.proposals import propose_for_project
from segformer.model.checkpoints.archive import CARD, pack
from segformer.model.checkpoints.checkpoint import SHIPPED, Checkpoint
from segformer.model.training.finetuning.comparison import Comparison
from tests.annotations.examples import save as save_edits
from tests.ledgers import finished, ledgers
from tests.releases.test_releases import RELEASES


@pytest.fixture
def studio():
    database = Database.in_memory()
    me = local_person(database)
    return database, me, default_project(database, me).id


def test_a_new_model_renews_only_unbegun_proposals_and_rolling_back_restores_them(studio):
    database, me, _ = studio
    untouched, begun, imported = ledgers(3, first=100)
    theirs = Proposal(segmentation=imported.segmentation, method=IMPORTED)
    others = [
        Record(essay=untouched.essay),
        Record(essay=begun.essay),
        Record(essay=imported.essay, proposals=(theirs,)),
    ]
    ids = [each.essay_id for each in add_records(*studio, [*others, *finished(ledgers(4, 1))])]
    propose_for_project(*studio)
    open_essay(database, me, ids[1])
    save_edits(database, me, ids[1], ("boundary", begun.essay.offsets[1], True))
    before = list(stream_records(*studio))

    version = finetune_project(*studio, "finished")
    assert (version.report["essays"], version.report["comparison"]["essays"]) == (4, 1)
    assert propose_for_project(*studio, renew=True) == 0
    activate_version(*studio, version.number)
    assert (propose_for_project(*studio), propose_for_project(*studio, renew=True)) == (0, 1)
    after = list(stream_records(*studio))
    assert (after[0].proposals[-1].model, after[0].proposals[-1].model_hash) == ("version-1", version.hash)
    assert after[1:] == before[1:]

    retire_version(*studio, version.number)
    propose_for_project(*studio, renew=True)
    assert next(stream_records(*studio)).proposals[-1] == before[0].proposals[-1]


def test_a_damaged_model_does_not_hold_up_essays_in_other_languages(studio):
    files = files_of(pack(SHIPPED / "english-fast")) | {"head.safetensors": b""}
    activate_version(*studio, add_version(*studio, archive=zipped(files), hash="0", languages=["de"]).number)
    first, second = (each.essay for each in ledgers(2))
    add_records(*studio, [Record(essay=replace(first, language="de")), Record(essay=second)])
    with pytest.raises(UserError, match="damaged"):
        propose_for_project(*studio)
    assert [len(record.proposals) for record in stream_records(*studio)] == [0, 1]


def test_proposals_are_not_learned_from(studio):
    add_records(*studio, [Record(essay=essay, segmentation=truth) for essay, truth in ledgers(5)])
    with pytest.raises(UserError, match="no finished essays"):
        finetune_project(*studio, "finished")


def test_rolling_back_retraces_the_activations_and_numbers_are_never_reused(studio):
    def add():
        return add_version(*studio, archive=b"", hash="0", languages=["en"]).number

    first, second, third = add(), add(), add()
    for number in (second, first, third):
        activate_version(*studio, number)
    with pytest.raises(UserError, match="in use"):
        delete_version(*studio, third)
    for retired, expected in ((third, first), (third, first), (first, second)):
        retire_version(*studio, retired)
        assert version_in_use(*studio).number == expected
    delete_version(*studio, third)
    with pytest.raises(NotFoundError):
        activate_version(*studio, third)
    assert (add(), [each.number for each in list_versions(*studio)]) == (4, [4, 2, 1])
    activate_version(*studio, None)
    assert version_in_use(*studio) is None


def test_a_download_loads_in_another_project_and_on_another_host(studio, monkeypatch, tmp_path):
    database, me, _ = studio
    add_records(*studio, finished(ledgers(3)))
    version = finetune_project(*studio, "finished")
    update_project(*studio, publication=Publication(title="Ledgers", licence="CC0"))
    archive = archive_with_card(*studio, version)
    assert {name.rpartition(".")[2] for name in files_of(archive)} == {"json", "safetensors", "md"}
    card = files_of(archive)[CARD].decode()
    for words in (
        version.hash,
        "from the shipped model `english-fast`",
        "“Ledgers”",
        "Licence: CC0",
        "> | `wiki-en` |",
    ):
        assert words in card

    other = (database, me, create_project(database, me, "Other").id)
    nested = zipped({f"unzipped/{name}": content for name, content in files_of(archive).items()})
    uploaded = upload_version(*other, "model.zip", nested)
    activate_version(*other, uploaded.number)
    assert archive_with_card(*other, uploaded) == archive
    with pytest.raises(UserError, match="already, as version 1"):
        upload_version(*other, "without-a-card.zip", version_archive(*studio, version.number))
    monkeypatch.setenv("SEGFORMER_HOME", str(tmp_path / "another host"))
    assert Checkpoint.open(project_model(*other, "en")).hash == version.hash
    assert project_model(*other, "de") is project_model(*studio, "en") is None

    add_records(*other, finished(ledgers(3, first=50)))
    activate_version(*other, finetune_project(*other, "finished").number)
    derived = finetune_project(*other, "finished")
    assert derived.report["base_hash"] == version.hash
    assert "> - Licence: CC0" in files_of(archive_with_card(*other, derived))[CARD].decode()


def test_a_card_gives_the_scores_and_says_what_it_does_not_know(studio):
    truth, missed = Segmentation.of(9, [3, 6]), Segmentation.of(9, [3])
    comparison = Comparison.of([truth] * 2, [missed] * 2, [truth] * 2)
    report = json.loads((RELEASES[-1] / "finetuning.json").read_bytes())
    report |= {"base": "gone", "comparison": asdict(comparison), "by_level": [asdict(comparison)]}

    def card(**known):
        version = add_version(*studio, archive=zipped({}), hash="abc", languages=["en"], **known)
        return files_of(archive_with_card(*studio, version))[CARD].decode()

    scored = card(report=report)
    assert scored.count("| Recall | 50.0 (50.0 to 50.0) | 100.0 (100.0 to 100.0) |") == 2
    assert "| Level 1 | before |" in scored and "Its card is not at hand" in scored
    assert "uploaded without a card" in card()


def files_of(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            if content is not None:
                archive.writestr(name, content)
    return stream.getvalue()


def with_settings(**settings):
    return lambda content: json.dumps(json.loads(content) | settings)


def without_numbers(content):
    return save({name: torch.full_like(each, torch.nan) for name, each in load(content).items()})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"head.safetensors": lambda _: None, "head.pt": lambda _: b""}, "only safetensors"),
        ({"config.json": lambda _: None}, "one config.json"),
        ({"config.json": lambda _: b"{"}, "bad.zip/config.json does not describe"),
        ({"config.json": with_settings(encoder="some/other-encoder")}, "needs the encoder"),
        ({"config.json": with_settings(context_layers=10**6)}, "context_layers"),
        ({"adapter_config.json": with_settings(use_dora=True)}, "plain LoRA"),
        ({"head.safetensors": lambda content: content[:1000]}, "damaged"),
        ({"finetuning.json": lambda _: b"[]"}, "damaged"),
        ({"head.safetensors": without_numbers}, "damaged"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(studio, changes, cause):
    files = files_of(pack(SHIPPED / "english-fast"))
    files |= {name: change(files.get(name)) for name, change in changes.items()}
    with pytest.raises(UserError, match=cause):
        upload_version(*studio, "bad.zip", zipped(files))
    assert list_versions(*studio) == ()


def test_what_is_no_zip_file_is_refused(studio):
    with pytest.raises(UserError, match="not a ZIP file"):
        upload_version(*studio, "essay.zip", b"An essay.")
