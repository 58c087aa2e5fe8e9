"""Work that came in a file: who gets to see it, and what a later version of it does."""

from dataclasses import replace

import pytest

from segformer.annotations.campaign.members import set_roles
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.marks import Edit
from segformer.annotations.editor.saving import save_edits
from segformer.annotations.editor.validation import gold_history
from segformer.annotations.errors import ForbiddenError
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.importing import add_records, with_differences
from segformer.annotations.library.streaming import stream_records
from segformer.corpus.errors import InputError
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from tests.annotations.examples import FINISH, essay, join, proposal, save, store, work

ESSAY = essay()
AT = ESSAY.offsets
NAME = "annotator-1"


@pytest.fixture
def bring(database, me, project):
    """Imports annotations of one essay, and checks that the preview foresaw the differences that this returns."""

    def bring(*annotations, take=False):
        record = Record(essay=ESSAY, annotations=annotations)
        ((_, foreseen),) = with_differences(database, me, project, [record])
        (added,) = add_records(database, me, project, [record], take_revisions=take)
        assert added.differences == foreseen
        return [verdict for _, verdict in foreseen]

    return bring


@pytest.fixture
def stored(database, me, project):
    return lambda: next(stream_records(database, me, project))


def test_an_account_sees_edits_and_exports_the_work_that_it_took_over(database, admin, project, bring):
    bring(work(NAME, 2), work("annotator-2", 5))
    other = store(database, admin, project, essay("other"))
    (person,) = join(database, admin, project, "annotator", NAME)
    (listed,) = list_essays(database, person, project).essays
    assert open_essay(database, person, listed.id).segmentation.boundaries == (2,)
    save(database, person, listed.id, ("finished", 0, None), ("boundary", AT[4], True))
    (record,) = stream_records(database, person, project)
    assert [(each.annotator, each.segmentation.boundaries) for each in record.annotations] == [(NAME, (2, 4))]
    for essay_id, role in ((other, "annotator"), (listed.id, "validator")):
        with pytest.raises(ForbiddenError):
            open_essay(database, person, essay_id, role)
    with pytest.raises(InputError, match="marks imported work"):
        save_edits(database, person, listed.id, "import", [Edit("import", 99, *FINISH)])
    set_roles(database, admin, project, person.id, ["validator"])
    assert not list(stream_records(database, person, project))


def test_a_revision_is_taken_only_when_asked_and_outdates_the_gold(bring, stored):
    bring(work(NAME, 2, 5), work("validator-1", 2, role="validator"))
    assert bring(work(NAME, 3, 5)) == ["revised"] and stored().opinions[0].segmentation.boundaries == (2, 5)
    assert bring(work(NAME, 3, 5), take=True) == ["revised"]
    assert [each.segmentation.boundaries for each in stored().opinions] == [(3, 5)]
    assert [each.gold_state for each in stored().annotations] == [None, "outdated"]
    assert bring(work(NAME, 3, 5)) == []
    assert bring(work(NAME, 2, 5), take=True) == ["revised"] and stored().opinions[0].segmentation.boundaries == (2, 5)


def test_a_revised_gold_takes_the_place_of_its_authors_and_of_nobody_elses(database, me, project, bring, stored):
    bring(work("validator-1", 2, role="validator"))
    bring(work("validator-2", 6, role="validator"))
    bring(work("validator-1", 3, role="validator"), take=True)
    bring(work("validator-2", 7, role="validator"), take=True)
    assert (stored().gold.annotator, stored().gold.segmentation.boundaries) == ("validator-1", (3,))
    assert len(gold_history(database, me, list_essays(database, me, project).essays[0].id)) == 4


def test_work_that_was_finished_since_is_a_revision(bring, stored):
    bring(work(NAME, 2, finished=False))
    assert bring(work(NAME, 2), take=True) == ["revised"] and stored().opinions


def test_an_older_version_never_replaces_stored_work(database, me, project, bring, stored):
    first = work(me.name, 2, finished_at="2024-05-02T10:00:00+00:00")
    bring(first)
    save(database, me, list_essays(database, me, project).essays[0].id, ("boundary", AT[6], True))
    earlier = work(me.name, 3, finished_at="2024-05-01T10:00:00+00:00")
    for older in (first, earlier, work(me.name, 4, finished=False)):
        assert bring(older, take=True) == ["older"]
    assert stored().opinions[0].segmentation.boundaries == (2, 6)


def test_a_revision_keeps_the_notes_and_the_proposal_that_its_file_lacks(database, me, project, bring, stored):
    essay_id = store(database, me, project, ESSAY, proposal(2, 4, 6))
    open_essay(database, me, essay_id)
    notes = [("note", AT[start], f"About {start}.") for start in (0, 2, 4)]
    save(database, me, essay_id, *notes, ("label", AT[2], "old"), ("label", 0, "dropped"), FINISH)
    revised = Segmentation(8, (Segment(0), Segment(2, label="new"), Segment(5)))
    assert bring(replace(work(me.name), segmentation=revised), take=True) == ["revised"]
    (opinion,) = stored().opinions
    with_notes = (Segment(0, note="About 0."), Segment(2, label="new", note="About 2."), Segment(5))
    assert (opinion.segmentation.segments, opinion.proposal) == (with_notes, 0)
    assert open_essay(database, me, essay_id).segmentation == opinion.segmentation
