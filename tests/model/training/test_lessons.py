from dataclasses import replace
from random import Random

import pytest

from corpus.essay import Essay
from corpus.segmentation import Segment, Segmentation
from model.training import shapes
from model.training.examples import Example, Section
from model.training.lessons import Syllabus
from model.training.recipe import PAPER, Recipe
from tests.model.training.conftest import toy_examples

EXAMPLES = toy_examples(8)


def test_an_example_leaves_headings_out_and_keeps_their_boundaries_as_given():
    essay = Essay.from_sentences(list("TabHcde"), id="x", language="en", paragraph_starts=[0, 1, 3, 4], headings=[0, 3])
    example = Example.of(essay, Segmentation(7, (Segment(0), Segment(3, label="h"), Segment(6))))
    assert example.sentences == list("abcde")
    assert (example.starts, example.given, example.breaks) == ([0, 2, 4], [2], [0, 2])
    assert [section.label for section in example.sections] == [None, "h", None]
    for lesson in Syllabus([example], replace(PAPER, curriculum=())).lessons(0):
        assert lesson.barriers == (2,)


def test_the_papers_curriculum_goes_by_its_mask_epochs():
    syllabus = Syllabus(EXAMPLES, replace(PAPER, batch_size=8))
    ratios = [syllabus.mask_ratio(epoch, Random(0)) for epoch in range(syllabus.steps)]
    assert ratios == [0.25] * 2 + [0.5] * 4 + [0.75] * 4 + [1.0] * 10


def test_barriers_are_true_boundaries_and_thin_out():
    syllabus = Syllabus(EXAMPLES, replace(PAPER, batch_size=8))
    for step, count in ((0, 1), (19, 0)):
        for lesson in syllabus.lessons(step):
            assert len(lesson.barriers) == count
            assert set(lesson.barriers) <= set(lesson.example.starts[1:])


def test_an_epoch_of_the_papers_recipe_shows_each_essay_once_as_it_is():
    syllabus = Syllabus(EXAMPLES, replace(PAPER, batch_size=4))
    shown = [lesson.example for step in (2, 3) for lesson in syllabus.lessons(step)]
    assert set(shown) == {example.without_paragraphs() for example in EXAMPLES}


def test_the_seed_decides_the_lessons():
    first, again, other = (Syllabus(EXAMPLES, Recipe(seed=seed)).lessons(1) for seed in (1, 1, 2))
    assert first == again != other


def test_a_granularity_lesson_says_which_scale_it_is_at():
    lessons = Syllabus(EXAMPLES, Recipe(batch_size=200), learns_granularity=True).lessons(0)
    assert {lesson.example.granularity for lesson in lessons} == {"auto", "fine", "coarse"}
    assert all(len(each.example.sections) == 2 for each in lessons if each.example.granularity == "coarse")


def test_an_essay_that_may_have_lost_its_levels_teaches_no_coarse_scale():
    def flat(sentences):
        return Example((Section(sentences=("Water.",) * sentences),) * 3)

    assert [shapes.shows_top_level(each) for each in (EXAMPLES[0], flat(5), flat(20))] == [True, False, True]
    assert shapes.halved(flat(20)).starts == [0, 10, 20]


@pytest.mark.parametrize("example", EXAMPLES[:3])
def test_shapes(example):
    merged = shapes.top_level(example)
    assert (merged.sentences, merged.breaks) == (example.sentences, example.breaks)
    assert merged.starts == [0, example.starts[2]]
    for short, whole in zip(shapes.shortened(example, Random(0)).sections, example.sections, strict=True):
        assert 2 <= len(short.sentences) <= 5
        assert short.sentences == whole.sentences[: len(short.sentences)]
    assert shapes.first_paragraphs(example, Random(0)).starts == [0, 2, 4]
    assert len(shapes.at_most(example, 8, Random(0))) <= 8
