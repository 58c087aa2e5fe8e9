import pytest

from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.describing.phrases.key_phrases import key_phrases
from segformer.model.describing.phrases.noun_phrases import noun_phrases


@pytest.mark.parametrize(
    ("language", "sentence", "expected"),
    [
        ("en", "A single queen lays all of the eggs.", ["queen", "eggs"]),
        ("en", "The Moon pulls hardest on the ocean.", ["Moon", "ocean"]),
        ("en", "Wind turbines help to reduce carbon emissions.", ["Wind turbines", "carbon emissions"]),
        ("de", "Heute liefern erneuerbare Energien den Strom.", ["erneuerbare Energien", "Strom"]),
        (
            "fr",
            "La chaîne transmet l'effort du pédalier à la roue.",
            ["chaîne", "effort du pédalier", "pédalier", "roue"],
        ),
        ("zh", "绿茶含有咖啡因。", ["绿茶", "咖啡因"]),
        ("es", "Las abejas y la reina.", ["abejas", "reina"]),
        ("en", "… 42 !", []),
    ],
)
def test_noun_phrases(language, sentence, expected):
    assert [" ".join(phrase) for phrase in noun_phrases(sentence, language)] == expected


def test_a_word_that_runs_through_the_essay_does_not_lead():
    sentences = [
        "The bees are in the hive.",
        "The hive is for the bees.",
        "The bees have a mite.",
        "Mites are on bees.",
    ]
    essay = Essay.from_sentences(sentences, id="x", language="en")
    assert [phrases[0] for phrases in key_phrases(essay, Segmentation.of(4, [2]))] == ["hive", "mite"]
    assert key_phrases(essay, Segmentation.of(4))[0][0] == "bees"


def phrases_of(language, *sentences):
    essay = Essay.from_sentences(sentences, id="x", language=language)
    return set(key_phrases(essay, Segmentation.of(len(sentences)))[0])


@pytest.mark.parametrize(
    ("language", "sentence", "expected"),
    [
        ("en", "Furthermore, thats the canteen.", {"canteen"}),
        ("en", "Secondly, the army arrives.", {"army"}),
        ("en", "Removing wolves is cheap, according to my uncle.", {"wolves", "uncle"}),
        ("en", "Consider the farmers.", {"farmers"}),
        ("en", "Brown patches spread across the leaves.", {"leaves"}),
        ("de", "Ein Beispiel ist meiner Meinung nach der digitale Wandel.", {"Wandel"}),
        ("fr", "En conclusion, on les entend avant de prendre une mauvaise route.", {"route"}),
        ("zh", "总之，竹子能长得很高。", {"竹子"}),
    ],
)
def test_connectives_and_fragments_are_no_key_phrases(language, sentence, expected):
    assert phrases_of(language, sentence) == expected


@pytest.mark.parametrize(
    ("language", "sentence", "expected"),
    [
        ("en", "The enviroment of the neighbourhood is on my smartphone.", {"neighbourhood", "smartphone"}),
        ("de", "Wir brauchen Abstellflächen für die Maschiene.", {"Abstellflächen"}),
        ("fr", "Le cœur est dans la biblioteque.", {"cœur"}),
    ],
)
def test_a_word_that_is_misspelled_once_is_no_key_phrase(language, sentence, expected):
    assert phrases_of(language, sentence) == expected


def test_an_unknown_word_that_is_used_twice_is_a_term():
    assert "rollups" in phrases_of("en", "The rollups are cheap.", "We pay for rollups.")
