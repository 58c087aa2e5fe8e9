"""Small essays, proposals and edits for the tests of storage."""

from itertools import count

from argon2 import PasswordHasher, profiles

from segformer.annotations.campaign.members import add_members
from segformer.annotations.editor.marks import Edit
from segformer.annotations.editor.saving import save_edits
from segformer.annotations.identity.accounts import find_account
from segformer.annotations.library.importing import add_records
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation

PASSWORD = "a long password"
CHEAP_HASHER = PasswordHasher.from_parameters(profiles.CHEAPEST)
FINISH = ("finished", 0, True)
_seq = count(1000)  # Above the edits that tests/releases holds, which would pass for the same ones.


def essay(name="rivers", sentences=8, **fields):
    texts = [f"Sentence {number} of {name}." for number in range(sentences)]
    return Essay.from_sentences(texts, id=name, language="en", **fields)


def proposal(*boundaries, sentences=8, **fields):
    return Proposal(segmentation=Segmentation.of(sentences, boundaries), **{"method": "segformer", **fields})


def work(name, *boundaries, **fields):
    return Annotation(annotator=name, segmentation=Segmentation.of(8, boundaries), **fields)


def store(database, actor, project_id, essay, *proposals):
    return add_records(database, actor, project_id, [Record(essay=essay, proposals=proposals)])[0].essay_id


def save(database, actor, essay_id, *edits, role="annotator"):
    """Each edit is (kind, offset, value)."""
    return save_edits(database, actor, essay_id, "tab", [Edit("tab", next(_seq), *edit) for edit in edits], role)


def join(database, admin, project_id, role, *names):
    """Makes these people members, and returns them."""
    add_members(database, admin, project_id, names, role)
    return [find_account(database, admin, name).person for name in names]
