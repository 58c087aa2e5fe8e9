from dataclasses import replace

import pytest

from segformer.annotations.editor.proposals import essays_lacking_proposal
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.languages import correct_language
from segformer.annotations.library.projects import create_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import InputError
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation

TEXT = "Wir lesen z. B. Kap. Drei bzw. Nr. Vier. Am 3. Mai kam Hr. Meier. Er blieb lange."


def misread(id, text):
    essay = split_essay(text, id=id, language="en")
    return Record(essay=essay, proposals=(Proposal(segmentation=Segmentation.of(len(essay)), method="segformer"),))


def test_work_is_kept_and_an_essay_without_any_starts_afresh():
    database = Database.in_memory()
    me = local_person(database)
    own, other = ((database, me, create_project(database, me, name).id) for name in ("Essays", "Other"))
    begun = misread("begun", f"{TEXT} Dann ging er.")
    work = Annotation(annotator="annotator-1", segmentation=Segmentation.of(len(begun.essay), [1]), proposal=0)
    ids = [each.essay_id for each in add_records(*own, [misread("fresh", TEXT), replace(begun, annotations=(work,))])]
    before = list(stream_records(*own))
    assert correct_language(*other, ids, "de") == 0
    with pytest.raises(InputError, match="not a language"):
        correct_language(*own, ids, "Klingon")

    assert correct_language(*own, ids, "German") == 2
    fresh, kept = stream_records(*own)
    assert kept == replace(before[1], essay=replace(before[1].essay, language="de"))
    assert before[0].essay.sentences != fresh.essay.sentences == split_essay(TEXT, id="", language="de").sentences
    assert essays_lacking_proposal(*own) == (ids[0],)
    correct_language(*own, ids, "en")
    assert list(stream_records(*own)) == before
