"""A task that a tiny model learns in seconds: each topic has words of its own."""

import json
from random import Random

import pytest

from segformer.model.training.examples import Example, Section
from tests.model.conftest import WORDS

SMALL = {"width": 24, "feed_forward_width": 48, "heads": 4, "batch_size": 4, "validations": 2}
SMALL |= {"dropout": 0, "vector_dropout": 0}


def toy_examples(count, seed=0):
    random = Random(seed)

    def section(label, chapter):
        sentences = tuple(" ".join(random.choices(WORDS[label], k=4)) for _ in range(random.randint(3, 8)))
        return Section(sentences=sentences, breaks=(0, 2), label=label, path=(chapter, label))

    return [Example(tuple(map(section, random.sample(sorted(WORDS), 3), "aab"))) for _ in range(count)]


@pytest.fixture
def toy_file(tmp_path):
    file = tmp_path / "toy.jsonl"
    records = (
        {
            "id": str(number),
            "language": "en",
            "sentences": example.sentences,
            "segments": [{"start": each.start, "label": each.label} for each in example.segmentation.segments],
        }
        for number, example in enumerate(toy_examples(12))
    )
    file.write_text("\n".join(map(json.dumps, records)))
    return file
