import pytest

from segformer.corpus.values.essay import Essay
from segformer.model.describing.phrases.signposts import signposts
from segformer.model.segmenting.stop_words import stop_words


@pytest.mark.parametrize(
    ("language", "sentence", "words"),
    [
        ("en", "However, it rains.", "However"),
        ("en", "first of\nall the line is long.", "first of\nall"),
        ("en", "“What’s more, it snows.”", "“What’s more"),
        ("en", "First, it is cheap.", "First"),
        ("en", "First aid saves lives.", None),
        ("en", "Yeti tracks are, however, rare.", None),
        ("de", "Darüber hinaus ist es teuer.", "Darüber hinaus"),
        ("fr", "Tout d’abord, il pleut.", "Tout d’abord"),
        ("fr", "À l'inverse, il neige.", "À l'inverse"),
        ("zh", "然而事实并非如此。", "然而"),
        ("zh", "第一、要多读书。", "第一"),
        ("zh", "第一次见面很愉快。", None),
        ("es", "However, llueve.", None),
    ],
)
def test_a_signpost_opens_its_sentence(language, sentence, words):
    assert signposts(Essay.from_sentences([sentence], id="x", language=language)).get(0) == words


def test_a_heading_is_no_signpost():
    essay = Essay.from_sentences(["In conclusion", "Finally, we rest."], id="x", language="en", headings=[0])
    assert signposts(essay) == {1: "Finally"}


def test_stop_words_by_language():
    assert [len(stop_words(language)) for language in ("en", "de", "fr", "zh", "tlh")] == [326, 543, 507, 1891, 0]
    assert "außerdem" in stop_words("de")
