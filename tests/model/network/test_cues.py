import numpy as np
import pytest

from segformer.model.network.cues import COUNT, STRETCH, cues

BEES, RIVERS = "The workers clean their hives.", "Flooding rivers carry water."


def cues_of(sentences, starts=()):
    return cues(sentences, np.array([[each == BEES, each != BEES] for each in sentences], np.float32), starts)


@pytest.mark.parametrize("topics", [(BEES, RIVERS), ("蜜蜂住在蜂巢里。", "洪水淹没了河岸。")])
def test_words_stop_carrying_across_the_gap_where_the_topic_changes(topics):
    found = cues_of([topics[0]] * 3 + [topics[1]] * 3)
    across_gap_before, share_new = found[:, 5], found[:, 24]
    assert across_gap_before == pytest.approx([0, 4, 4, -4, 4, 4], abs=1e-3)
    assert share_new.tolist() == [2, -2, -2, 2, -2, -2]


def test_paragraphs_count_only_at_their_breaks_and_only_when_shown():
    sentences = [BEES] * 2 + [RIVERS] * 4
    shown, hidden = cues_of(sentences, [0, 2]), cues_of(sentences)
    assert shown[2, 10:12] == pytest.approx(np.log([2, 4]))
    assert shown[1, 12:24].tolist() == shown[2, :12].tolist()
    assert not hidden[:, [4, 9, 10, 11]].any() and not shown[3:, [4, 9, 10, 11]].any()


@pytest.mark.parametrize("paragraph", [None, 5])
def test_a_long_text_is_counted_as_its_stretches_would_be_alone(paragraph):
    def counted(sentences):
        return cues_of(sentences, range(0, len(sentences), paragraph) if paragraph else ())

    text = [RIVERS] * 10 + [BEES] * 510 + [RIVERS] * 10 + [BEES] * 300
    whole, alone = counted(text), counted(text[450 : 450 + STRETCH])
    assert whole.shape == (len(text), COUNT)
    assert whole[520, 24] == 2
    assert whole[500:600, :27] == pytest.approx(alone[50:150, :27])


@pytest.mark.parametrize("sentences", [["Alone."], ["1", "2", "?"], [BEES] * 5])
def test_an_essay_without_words_or_change_gives_numbers(sentences):
    found = cues_of(sentences)
    assert found.shape == (len(sentences), COUNT) and np.isfinite(found).all()
