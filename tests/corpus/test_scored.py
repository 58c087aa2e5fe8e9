import random

from segformer.corpus.measures.agreement import Opinions, agreement
from segformer.corpus.measures.scored import as_scored
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import LEVELS, Segment, Segmentation


def places(segmentation):
    """For each sentence, the unit that holds it at each level, with that unit's label."""
    units, found = {}, []
    starts = dict(zip(segmentation.starts, segmentation.segments, strict=True))
    for number in range(segmentation.sentence_count):
        if segment := starts.get(number):
            units = units | {level: (number, segment.label_at(level)) for level in LEVELS[segment.level - 1 :]}
        found.append(units)
    return found


def test_the_other_sentences_keep_their_company_and_their_labels():
    draw = random.Random(0)
    for _ in range(300):
        levels = {0: 1} | {start: draw.choice(LEVELS) for start in sorted(draw.sample(range(1, 9), draw.randrange(8)))}
        names = ["a", "b", None]
        segments = (
            Segment(start, label=draw.choice(names), level=level, sublabels=tuple(draw.choices(names, k=3 - level)))
            for start, level in levels.items()
        )
        whole, excluded = Segmentation(9, tuple(segments)), sorted(draw.sample(range(9), draw.randrange(9)))
        before = [each for number, each in enumerate(places(whole)) if number not in excluded]
        after = places(as_scored(whole, excluded))
        for level in LEVELS:
            assert [each[level][1] for each in after] == [each[level][1] for each in before]
            old, new = ([each[level][0] for each in side] for side in (before, after))
            assert [old.index(unit) for unit in old] == new


def test_an_essay_that_is_all_excluded_has_no_gap():
    assert as_scored(Segmentation.of(2, [1]), (0, 1)) == Segmentation.of(1)


def test_people_who_differ_only_about_a_reference_list_agree():
    essay = Essay.from_sentences("abcdefgh", id="e", language="en", excluded=(0, 6, 7))
    work = {"a": [1, 3, 6], "b": [3, 7]}
    annotations = tuple(Annotation(annotator=name, segmentation=Segmentation.of(8, at)) for name, at in work.items())
    assert agreement([Opinions.of(Record(essay=essay, annotations=annotations))]).boundary_similarity.value == 1
