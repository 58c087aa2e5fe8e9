from segformer.model.methods.unsupervised.calibrate.joined_texts import passages, whole_texts
from segformer.model.training.examples import Example, Section

EXAMPLES = [Example((Section(sentences=tuple(f"{essay} {number}" for number in range(12))),)) for essay in range(12)]


def essays_in(section):
    return {sentence.split()[0] for sentence in section.sentences}


def test_each_passage_and_each_whole_text_comes_from_another_essay():
    for joined in passages(EXAMPLES, 5):
        assert all(3 <= len(section.sentences) <= 11 for section in joined.sections)
        assert len({essay for section in joined.sections for essay in essays_in(section)}) == 10
    texts = [section.sentences for joined in whole_texts(EXAMPLES) for section in joined.sections]
    assert sorted(texts) == sorted(tuple(example.sentences) for example in EXAMPLES)
