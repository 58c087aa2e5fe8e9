from segformer.annotations.library.importing import add_records
from tests.corpus.campaign import OUTLINED


def test_segments_are_filtered_and_paged_and_a_wrong_query_names_its_fault(api, database, me):
    add_records(database, me, 1, [OUTLINED])
    page = api.get("/projects/1/segments?level=1&field=grade&value=A&limit=1&offset=1").json()
    (found,) = page["items"]
    assert (page["total"], found["label"], found["position"], found["before"]) == (2, "wasps", 0.7, "Jars are filled.")
    assert found["text"] == OUTLINED.essay.text[found["start_char"] : found["end_char"]]
    assert api.get(f"/projects/1/segments?level=1&like={found['id']}").json()["uncompared"] == 1
    for query, cause in (("like=7", "id of a segment"), ("value=A", "goes with field"), ("lable=a", "lable")):
        assert cause in api.get(f"/projects/1/segments?{query}").json()["error"]
