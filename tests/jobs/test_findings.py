import csv
import io
from contextlib import closing
from dataclasses import replace

import pytest
import sqlalchemy as sa

from segformer.annotations.editor.editing import open_essay
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.segments.query import SegmentQuery
from segformer.annotations.segments.visible import segmented_essays
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.tables import assignments
from segformer.corpus.values.essay import MASK, FileName
from segformer.corpus.values.record import Record
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import FORMATS
from segformer.jobs.findings import export_segments, project_methods
from tests.annotations.examples import FINISH, PASSWORD, essay, join, proposal, save, store, work
from tests.corpus.campaign import OUTLINED


@pytest.fixture
def place():
    with closing(Database.in_memory()) as database:
        me = local_person(database)
        yield database, me, default_project(database, me).id


def written(place):
    return project_methods(*place, segmented_essays(*place))


def test_for_somebody_alone_the_paragraph_claims_no_agreement_gold_or_blindness(place):
    database, me, _ = place
    for name in ("rivers", "lakes", "not finished"):
        essay_id = store(*place, essay(name), proposal(3, model="english", model_hash="0123456789ab"))
        open_essay(database, me, essay_id)
        save(database, me, essay_id, ("label", 0, "lead"), *[FINISH] * (name != "not finished"))
    found = written(place)
    assert found.paragraph.startswith(
        "The corpus consists of 2 essays in English, with 16 sentences that were divided into 4 segments. "
        "Of these segments, 2 received the label (“lead”). One person annotated 2 essays. "
        "Every annotation was made with proposed boundaries in view. The proposed boundaries came from "
        "SegFormer (Bai et al., 2023) with the model “english” (hash 01234567). "
        "For each essay, the analysis uses a single annotator’s segmentation. "
        "Agreement between annotators was not measured."
    )
    assert [each[:7] for each in found.references] == ["Bai, H."]


def test_the_paragraph_says_what_became_of_proposed_labels(place):
    database, me, _ = place
    own, offer = essay(), '{"label": "lead", "by": "classifier"}'
    essay_id = store(*place, own, proposal(3, 5, 6))
    open_essay(database, me, essay_id)
    for start, label in ((0, "lead"), (3, "claim"), (5, "lead"), (6, "")):
        save(
            database, me, essay_id, ("label", own.offsets[start], label), ("proposed_label", own.offsets[start], offer)
        )
    save(database, me, essay_id, ("boundary", own.offsets[5], False), FINISH)
    assert "by a classifier trained on the essays finished so far. Of 3 proposed labels, 1 (33%) was accepted." in (
        written(place).paragraph
    )


def test_imported_work_is_called_neither_blind_nor_assisted(place):
    add_records(*place, [Record(essay=essay(), annotations=(work("a", 3), work("b", 3, 6)))])
    paragraph = written(place).paragraph
    assert "Every annotation was imported from files" in paragraph and "too few essays" in paragraph
    assert not any(word in paragraph for word in ("blind", "Bai", "gold", "95%", "Krippendorff", "label"))


@pytest.mark.slow
def test_a_campaigns_paragraph_has_its_real_blind_share_and_intervals(place):
    database, me, _ = place
    add_account(database, me, "admin", PASSWORD)
    first, second = join(*place, "annotator", "first", "second")
    for number in range(12):
        own = essay(f"essay {number}")
        essay_id = store(*place, own, proposal(3, method="c99"))
        for person in (first, second):
            with database.writing() as connection:
                given = {"essay_id": essay_id, "person_id": person.id, "blind": person is second and number < 6}
                connection.execute(sa.insert(assignments).values(role="annotator", **given))
            open_essay(database, person, essay_id)
            edits = ("boundary", own.offsets[6], True), ("label", 0, "lead"), ("label", own.offsets[6], "end")
            save(database, person, essay_id, *edits, FINISH)
    found = written(place)
    for part in (
        "2 annotators made 24 annotations of 12 essays, 2 per essay",
        "18 (75%) were made with proposed boundaries in view; 6 (25%) were assigned blind",
        "(Fournier, 2013) was 0.75 (95% CI ",
        "uses the most recently finished annotation",
        "In 6 essays at least two annotators saw proposals",
    ):
        assert part in found.paragraph
    assert [each.partition(",")[0] for each in found.references] == ["Choi", "Fournier", "Krippendorff"]


def test_a_downloaded_list_has_the_matches_and_withholds_what_an_export_does(place):
    private = replace(OUTLINED.essay, id=FileName("Student 17"), excluded=(0, 9, 11))
    add_records(*place, [replace(OUTLINED, essay=private), Record(essay=essay(), annotations=(work("a", 3),))])
    export, file = Export(name="a", format=FORMATS["segments"], columns=("grade",)), io.BytesIO()
    export_segments(*place, SegmentQuery(label="wasps"), export, file)
    text = file.getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["label"], row["segment"], row["metadata.grade"]) == ("wasps", "1", "A") and MASK in row["text"]
    assert not any(word in text for word in ("Student", "annotator-1", "Tamil", "last a year"))
