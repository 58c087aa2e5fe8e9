"""A project that proposes with the language model, and one that fine-tunes with a teacher."""

import json
from dataclasses import replace

import pytest

from segformer.annotations.identity.people import local_person
from segformer.annotations.jobs import claim_job
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project, update_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.model_versions import list_versions
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.values.record import Record
from segformer.jobs.background.worker import TASKS, Run
from segformer.jobs.finetuning import request_finetuning, teacher_cost
from segformer.jobs.methods.contenders import contender_named
from segformer.jobs.methods.evaluation import evaluate_project
from segformer.jobs.model_card import archive_with_card
from segformer.jobs.proposals import cost_of_proposals, propose_for_project, set_proposal_defaults
from segformer.model.checkpoints.archive import CARD, REPORT, files_in
from segformer.model.segmenting.options import Options
from segformer.model.training.finetuning.teacher import Teacher
from tests.ledgers import finished, ledgers
from tests.llm_server import KEY, at_entries, failed, said, sentences_in

GOLD, FRESH = ledgers(4, 2), ledgers(5, 1, first=100)


@pytest.fixture
def studio():
    database = Database.open()
    me = local_person(database)
    own = database, me, default_project(database, me).id
    update_project(*own, guidelines="Cut at each watch.", labels=("food", "weather"))
    add_records(*own, finished(GOLD[::-1], "validator"))
    yield own
    database.close()


def add_fresh(studio):
    return [each.essay_id for each in add_records(*studio, [Record(essay=essay) for essay, _ in FRESH])]


def examples_in(request):
    return [sentences_in({"messages": [message]}) for message in request["messages"][1:-1:2]]


def test_a_job_sends_the_guidance_stops_at_the_quota_and_resumes_without_paying_twice(studio, llm, monkeypatch):
    monkeypatch.setenv("SEGFORMER_LLM_AT_ONCE", "1")
    ids = add_fresh(studio)
    set_proposal_defaults(*studio, method="llm")
    assert (cost_of_proposals(*studio, ids).requests, llm.requests) == (6, [])
    llm.answer = lambda request: at_entries(request) if len(llm.requests) <= 2 else failed(402)
    with pytest.raises(UserError, match="quota"):
        propose_for_project(*studio, essay_ids=ids)
    llm.requests.clear()
    llm.answer, llm.script = at_entries, [said(None, refusal="No.")]
    with pytest.raises(UserError, match=r"1 of 6 essays got no proposal.*refused"):
        propose_for_project(*studio, essay_ids=ids)
    assert len(llm.requests) == 4
    found = [each.segmentation and each.segmentation.starts for each in stream_records(*studio, ids)]
    assert found == [None if number == 2 else truth.starts for number, (_, truth) in enumerate(FRESH)]
    assert "Cut at each watch." in llm.text_received and "- weather" in llm.text_received
    assert examples_in(llm.requests[0]) == [list(essay.sentences) for essay, _ in GOLD[3:0:-1]]


def test_an_evaluation_shows_the_model_no_gold_and_pays_once(studio, llm):
    for _ in range(2):
        evaluate_project(*studio, [contender_named(*studio, "Language model", Options())])
    assert [examples_in(request) for request in llm.requests] == [[]] * len(GOLD)


@pytest.mark.slow
def test_a_teacher_labels_unfinished_essays_and_people_alone_test_the_model(studio, llm):
    add_fresh(studio)
    teacher = Teacher.named("llm")
    assert teacher_cost(*studio, "finished", replace(teacher, most=2)).requests == 2
    llm.script = [said(None, refusal="No.")]
    request_finetuning(*studio, "finished", teacher=teacher)
    TASKS["finetune"](Run(studio[0], claim_job(studio[0], ["finetune"])))
    (version,) = list_versions(*studio)
    assert sorted(map(sentences_in, llm.requests)) == sorted(list(essay.sentences) for essay, _ in FRESH[:5])
    assert version.report["teaching"] == {"method": "llm", "essays": 4, "failed": 1}
    assert (version.report["essays"], version.report["comparison"]["essays"]) == (4, 2)
    files = files_in(archive_with_card(*studio, version))
    assert "4 model-labelled essays" in files[CARD].decode().replace("\\", "")
    learned = json.loads(files[REPORT])["learned"]
    assert sum(essay.is_among(learned) for essay, _ in FRESH) == 4
    assert all(secret.encode() not in file for file in files.values() for secret in (KEY, "127.0.0.1"))
