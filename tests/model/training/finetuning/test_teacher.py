from dataclasses import replace

import pytest

from segformer.corpus.errors import UserError
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.function import function_method
from segformer.model.training.finetuning.dataset import Corrected, Dataset
from segformer.model.training.finetuning.run import finetune
from segformer.model.training.finetuning.teacher import Teacher
from tests.ledgers import ledgers

FINISHED, OTHERS = ledgers(3, 1), ledgers(4, 1, first=100)


def taught(teacher, records, dataset=None):
    return teacher.teach(dataset or Dataset.of(FINISHED), records, lambda *_: None, print)


def predicted(essay, segmentation, **settings):
    return Record.proposed(essay, Proposal(segmentation=segmentation, method="mine", settings=settings))


def test_it_labels_no_essay_that_is_finished_held_out_repeated_or_in_another_language():
    german = replace(ledgers(1, first=500)[0].essay, language="de")
    records = [Record(essay=each) for each in (german, *(essay for essay, _ in FINISHED + OTHERS[::-1] + OTHERS))]
    teacher = Teacher("mine", function_method(lambda *_: [1], "mine"))
    assert {essay for essay, _ in taught(teacher, records).model_labelled} == {essay for essay, _ in OTHERS[:4]}
    assert taught(replace(teacher, most=2), records).teaching.essays == 2
    tested_on_first = Dataset.of(FINISHED, testing=OTHERS[:1])
    labelled = taught(teacher, records, tested_on_first).model_labelled
    assert {essay for essay, _ in labelled} == {essay for essay, _ in OTHERS[1:]}


def test_stored_proposals_are_used_unless_the_method_can_make_fitting_ones():
    records = [predicted(*OTHERS[0]), predicted(*OTHERS[1], granularity="coarse"), Record(essay=OTHERS[2].essay)]
    assert set(taught(Teacher.named("mine"), records).model_labelled) == set(OTHERS[:2])
    labelled = dict(taught(Teacher("mine", function_method(lambda *_: [1], "mine")), records).model_labelled)
    assert [labelled[essay].boundaries for essay, _ in OTHERS[:3]] == [OTHERS[0].segmentation.boundaries, (1,), (1,)]


@pytest.mark.parametrize(
    ("teacher", "cause"),
    [(Teacher.named("typo"), "no method of that name"), (Teacher("mine", function_method(divmod, "mine")), "failed")],
)
def test_a_teacher_that_teaches_nothing_is_an_error(teacher, cause):
    with pytest.raises(UserError, match=cause):
        taught(teacher, [predicted(*OTHERS[0], levels=2)])


@pytest.mark.slow
def test_the_model_learns_a_convention_that_only_the_teacher_shows(tmp_path):
    """Each of the people's essays is a single entry, so they show no boundary."""
    single = [
        Corrected(replace(essay, spans=essay.spans[: truth.starts[1]]), Segmentation.of(truth.starts[1]))
        for essay, truth in ledgers(3)
    ]
    dataset = replace(Dataset.of(ledgers(3, 10)), learning=single)
    records = [predicted(*each) for each in ledgers(12, first=200)]
    comparison = finetune(taught(Teacher.named("mine"), records, dataset), tmp_path / "model").comparison
    assert comparison.after["edits"].value < comparison.before["edits"].value / 2
