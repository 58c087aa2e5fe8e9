"""Our export goes into doccano, a boundary is moved there, and its export comes back."""

from dataclasses import replace

import pytest

from segformer.corpus.values.record import Maker
from segformer.corpus.writing.choice import Choice
from tests.corpus.campaign import BLIND, CORRECTED, ESSAY, EVERYTHING, GOLD, OUTLINE, OUTLINED, record
from tests.corpus.files import exported, read
from tests.interop.conftest import until

PROPOSED = replace(record(), essay=replace(ESSAY, id="proposed"))
AS_IN_THE_MANUAL = {"allow_overlapping": True, "collaborative_annotation": True}


def finished(api, started):
    task = started.json()["task_id"]
    status = until(lambda: (answer := api.get(f"/v1/tasks/status/{task}").json())["ready"] and answer)
    assert not status["error"] and not (isinstance(status["result"], dict) and status["result"]["error"])
    return task


def new_project(api, **options):
    kind = {"project_type": "SequenceLabeling", "resourcetype": "SequenceLabelingProject"}
    project = api.post("/v1/projects", json={"name": "Essays", "description": "Essays", **kind, **options}).json()["id"]
    data = exported([EVERYTHING, OUTLINED, PROPOSED], "doccano", Choice(whose="everybody"))["essays.jsonl"]
    upload = api.post("/v1/fp/process/", files={"filepond": ("essays.jsonl", data)}).text
    wish = {"uploadIds": [upload], "format": "JSONL", "task": "SequenceLabeling"}
    finished(api, api.post(f"/v1/projects/{project}/upload", json=wish))
    return f"/v1/projects/{project}"


def export_of(api, project, warnings):
    task = finished(api, api.post(f"{project}/download", json={"format": "JSONL"}))
    data = api.get(f"{project}/download", params={"taskId": task}).content
    return {each.essay.id: each for each in read("export.zip", data, warnings)}


def work_in(back):
    return {(each.annotator, each.role): each.segmentation for each in back.annotations}


def move_first_boundary(api, project, example):
    """From the first sentence's end to the second's. The bee counts twice in doccano's offsets."""
    address = f"{project}/examples/{example}/spans"
    first, second, *_ = sorted(api.get(address).json(), key=lambda span: span["start_offset"])
    api.patch(f"{address}/{second['id']}", json={"start_offset": ESSAY.spans[2][0] + 1})
    api.patch(f"{address}/{first['id']}", json={"end_offset": ESSAY.spans[1][1] + 1})


@pytest.mark.parametrize("is_shared", [True, False])
def test_nothing_is_lost(doccano, is_shared):
    project, warnings = new_project(doccano, **AS_IN_THE_MANUAL | {"collaborative_annotation": is_shared}), []
    examples = doccano.get(f"{project}/examples", params={"limit": 10}).json()["results"]
    (proposed,) = (each["id"] for each in examples if each["meta"]["segformer"]["id"] == "proposed")
    move_first_boundary(doccano, project, proposed)

    back = export_of(doccano, project, warnings)
    assert warnings == []
    assert [each.essay for each in back.values()] == [ESSAY, OUTLINED.essay, PROPOSED.essay]
    assert work_in(back[ESSAY.id]) == {
        (each.annotator, each.role): each.segmentation for each in (CORRECTED, BLIND, GOLD)
    }
    assert work_in(back["insects"]) == {("annotator-1", "annotator"): OUTLINE}
    assert back["proposed"].segmentation == BLIND.segmentation.of(6, [2, 3, 5])
    assert back["proposed"].maker == (Maker("imported") if is_shared else Maker("annotator", "importer"))


def test_a_project_that_drops_nested_spans_is_named(doccano):
    warnings = []
    export_of(doccano, new_project(doccano, collaborative_annotation=True), warnings)
    assert len(warnings) == 1 and "Allow overlapping" in warnings[0]
