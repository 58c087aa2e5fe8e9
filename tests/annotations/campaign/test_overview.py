import pytest
import sqlalchemy as sa

from segformer.annotations.campaign.overview import overview, project_opinions, project_responses
from segformer.annotations.identity.people import person_id_for
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project, update_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.tables import assignments, memberships
from segformer.corpus.measures.agreement import Opinions
from segformer.corpus.measures.sway import Response
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.proposal import IMPORTED, Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import essay, proposal, save, work
from tests.annotations.simulated_campaign import made_up_essays, simulate


def add(database, me, project, name, *annotations, assigned=()):
    record = Record(essay=essay(name), proposals=(proposal(2, 5),), annotations=annotations)
    essay_id = add_records(database, me, project, [record])[0].essay_id
    with database.writing() as connection:
        for person in assigned:
            row = {"essay_id": essay_id, "person_id": person_id_for(connection, person), "role": "annotator"}
            connection.execute(sa.insert(assignments), row)
    return essay_id


def test_stages_efforts_and_corrections(database, me, project):
    with database.writing() as connection:
        for name in "ab":
            member = {"project_id": project, "person_id": person_id_for(connection, name), "role": "annotator"}
            connection.execute(sa.insert(memberships), member)
    add(database, me, project, "untouched", assigned="ab")
    add(database, me, project, "half", work("a", 2, 5, proposal=0), assigned="ab")
    add(database, me, project, "begun", work("b", finished=False))
    add(database, me, project, "handed over", work("a", 2, 7, proposal=0), work("b", finished=False), assigned="a")
    add(database, me, project, "ready", work("a"), work("b"))
    add(database, me, project, "settled", work("a", 3), work("v", 3, role="validator"))
    add(database, me, create_project(database, me, "Other").id, "elsewhere", work("z"), assigned="y")
    found = overview(database, me, project)
    assert {found.names[essay_id]: stage for essay_id, stage in found.stages.items()} == {
        "untouched": "not_started",
        "half": "annotating",
        "begun": "annotating",
        "handed over": "annotated",
        "ready": "to_validate",
        "settled": "gold",
    }
    assert [(each.name, each.role, each.finished, each.in_progress, each.waiting) for each in found.efforts] == [
        ("a", "annotator", 4, 0, 1),
        ("b", "annotator", 1, 1, 2),
        ("v", "validator", 1, 0, 0),
    ]
    assert found.corrections == {0: 1, 2: 1}


def test_responses_follow_a_changed_split_and_only_assigned_work_is_blind(database, me, project):
    annotations = (work("blind", 2, 4), work("assisted", 2, 5, proposal=0), work("from elsewhere", 3))
    essay_id = add(database, me, project, "rivers", *annotations, assigned=["blind"])
    with database.writing() as connection:
        connection.execute(sa.update(assignments).values(blind=True))
    save(database, me, essay_id, ("sentence", essay().text.index("of"), True))
    assert set(project_responses(database, me, project)[0]) == {
        Response(proposed=2, kept=1, blind=True),
        Response(proposed=2, kept=2, blind=False),
    }


def test_the_lean_query_gives_the_opinions_of_the_records(database, me):
    project = simulate(database, made_up_essays(12, sentences=20))
    streamed = [Opinions.of(record).by_annotator for record in stream_records(database, me, project)]
    assert [each.by_annotator for each in project_opinions(database, me, project)] == streamed


@pytest.mark.parametrize("levels", [1, 2])
def test_opinions_have_their_levels_and_labels_and_no_excluded_line(database, me, project, levels):
    update_project(database, me, project, levels=levels)
    outline = Segmentation(8, (Segment(0, label="x", sublabels=("p",)), Segment(2, label="q", level=2), Segment(7)))
    own = Annotation(annotator="a", segmentation=outline)
    imported = Proposal(segmentation=outline, method=IMPORTED)
    records = [
        Record(essay=essay("signed", excluded=(7,)), proposals=(imported,), annotations=(own, work("b", 1, 3, 7))),
        Record(essay=essay(), proposals=(proposal(2, 5),), annotations=(own, work("b", 2, proposal=0))),
    ]
    _, later = (each.essay_id for each in add_records(database, me, project, records))
    save(database, me, later, ("sentence", essay().text.index("of"), True), ("excluded", essay().offsets[5], True))
    streamed = [Opinions.of(record).by_annotator for record in stream_records(database, me, project)]
    assert [each.by_annotator for each in project_opinions(database, me, project)] == streamed
    assert [each["b"].lengths for each in streamed] == [(1, 2, 4), (3, 5)]


def test_a_boundary_before_excluded_lines_sways_nobody(database, me, project):
    record = Record(essay=essay(excluded=(6, 7)), proposals=(proposal(2, 6),), annotations=(work("a", 2, proposal=0),))
    add_records(database, me, project, [record])
    assert project_responses(database, me, project) == [[Response(proposed=1, kept=1, blind=False)]]
