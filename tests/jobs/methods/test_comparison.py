import pytest

from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.errors import ForbiddenError, NotFoundError
from segformer.annotations.library.projects import update_project
from segformer.corpus.values.proposal import IMPORTED
from segformer.jobs.methods.comparison import stored_essay
from tests.annotations.conftest import admin, cheap_hashes, database, me, project, reused_postgresql  # noqa: F401
from tests.annotations.examples import FINISH, essay, join, proposal, save, store

# ruff: noqa: F811


def test_the_reference_is_a_persons_work_or_the_files_and_never_a_models(database, me, project):
    proposed = store(database, me, project, essay("proposed"), proposal(3))
    imported = store(database, me, project, essay("imported"), proposal(5, method=IMPORTED), proposal(3))
    assert stored_essay(database, me, project, proposed)[1] is None
    assert stored_essay(database, me, project, imported)[1].segmentation.boundaries == (5,)

    save(database, me, proposed, ("boundary", essay("proposed").offsets[2], True), FINISH)
    reference = stored_essay(database, me, project, proposed)[1]
    assert (reference.title, 2 in reference.segmentation.boundaries) == ("Annotation", True)


def test_a_blind_essay_opens_only_with_gold_and_gold_stays_with_the_leader(database, admin, project):
    (annotator,) = join(database, admin, project, "annotator", "annotator-1")
    (validator,) = join(database, admin, project, "validator", "validator-1")
    essay_id = store(database, admin, project, essay(), proposal(3))
    update_project(database, admin, project, annotators_per_essay=1, blind_share=1.0)
    assign_essays(database, admin, project)
    unassigned = store(database, admin, project, essay("other"))

    with pytest.raises(ForbiddenError, match="without the model"):
        stored_essay(database, annotator, project, essay_id)
    with pytest.raises(NotFoundError):
        stored_essay(database, annotator, project, unassigned)

    save(database, annotator, essay_id, FINISH)
    save(database, validator, essay_id, FINISH, role="validator")
    assert stored_essay(database, annotator, project, essay_id)[1].title == "Annotation"
    assert stored_essay(database, admin, project, essay_id)[1].title == "Gold"
