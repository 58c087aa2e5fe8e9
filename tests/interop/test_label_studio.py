"""Our export goes into Label Studio, a boundary is moved there, and its export comes back."""

from dataclasses import replace

import pytest

from segformer.corpus.writing.choice import Choice
from tests.corpus.campaign import BLIND, CORRECTED, ESSAY, EVERYTHING, GOLD, OUTLINE, OUTLINED, PROPOSAL, record
from tests.corpus.files import exported, read

PROPOSED = replace(record(), essay=replace(ESSAY, id="proposed"))


def new_project(api):
    files = exported([EVERYTHING, OUTLINED, PROPOSED], "label-studio", Choice(whose="everybody"))
    config = files["labelling-config.xml"].decode()
    project = api.post("/api/projects/", json={"title": "Essays", "label_config": config}).json()["id"]
    api.post(f"/api/projects/{project}/import", files={"file": ("essays.json", files["essays.json"])})
    return project


def export_of(api, project, kind="JSON", warnings=None):
    data = api.get(f"/api/projects/{project}/export", params={"exportType": kind, "download_all_tasks": True}).content
    return {each.essay.id: each for each in read("export.csv" if kind == "CSV" else "export.json", data, warnings)}


def work_in(back):
    return {(each.annotator, each.role): each.segmentation for each in back.annotations}


@pytest.mark.parametrize("has_users", [False, True])
def test_nothing_is_lost(label_studio, has_users):
    api, warnings = label_studio, []
    for name in ("annotator-1", "annotator-2", "leader") if has_users else ():
        api.post("/api/users/", json={"email": f"{name}@segformer.invalid", "username": name})
    project = new_project(api)
    task = api.get(f"/api/projects/{project}/export", params={"exportType": "JSON"}).json()[0]
    (blind,) = (each for each in task["annotations"] if len(each["result"]) == 2)
    first, second = (each["value"] for each in blind["result"])
    first["end"], second["start"] = ESSAY.spans[0][1], ESSAY.spans[1][0]
    for value in (first, second):
        value["text"] = ESSAY.text[value["start"] : value["end"]]
    api.patch(f"/api/annotations/{blind['id']}/", json={"result": blind["result"]})

    back = export_of(api, project, warnings=warnings)
    assert warnings == []
    assert [each.essay for each in back.values()] == [ESSAY, OUTLINED.essay, PROPOSED.essay]
    assert work_in(back[ESSAY.id]) == {
        ("annotator-1", "annotator"): CORRECTED.segmentation,
        ("annotator-2", "annotator"): BLIND.segmentation.of(6, [1]),
        ("leader", "validator"): GOLD.segmentation,
    }
    dates = {each.annotator: each.finished_at for each in back[ESSAY.id].annotations}
    assert (dates["annotator-1"], dates["leader"]) == (CORRECTED.finished_at, GOLD.finished_at)
    assert dates["annotator-2"] > BLIND.finished_at
    assert work_in(back["insects"]) == {("annotator-1", "annotator"): OUTLINE}
    assert work_in(back["proposed"]) == {}


def test_new_work_is_its_authors(label_studio):
    project = new_project(label_studio)
    task = label_studio.get("/api/tasks/", params={"project": project, "fields": "all"}).json()["tasks"][2]
    label_studio.post(f"/api/tasks/{task['id']}/annotations/", json={"result": task["predictions"][0]["result"]})
    label_studio.post(f"/api/tasks/{task['id']}/annotations/", json={"result": [], "was_cancelled": True})
    for kind in ("JSON", "JSON_MIN", "CSV"):
        back = export_of(label_studio, project, kind)["proposed"]
        assert work_in(back) == {("label-studio-1", "annotator"): PROPOSAL.segmentation}


@pytest.mark.parametrize("kind", ["JSON_MIN", "CSV"])
def test_a_flat_export_says_what_it_lacks(label_studio, kind):
    warnings = []
    export_of(label_studio, new_project(label_studio), kind, warnings)
    assert any("export it as JSON" in each for each in warnings)
