"""Joins unrelated texts, to test whether a method finds where they meet. The same essays always give the same result.

The joined texts have no paragraphs, which would give the boundaries away.
"""

from collections.abc import Iterable, Sequence
from random import Random

from segformer.model.training.examples import Example, Section


def passages(examples: Sequence[Example], count: int, each: tuple[int, int] = (10, 10)) -> list[Example]:
    """Makes `count` texts as Choi did, from passages of 3 to 11 sentences that all come from different essays.

    `each` is the least and the greatest number of passages in a text.
    """
    random = Random(0)

    def passage(example: Example) -> Sequence[str]:
        length = random.randint(3, 11)
        return example.sentences[random.randint(0, max(0, len(example) - length)) :][:length]

    draws = [random.sample(examples, random.randint(*each)) for _ in range(count)]
    return [_joined(map(passage, drawn), drawn[0].language) for drawn in draws]


def whole_texts(examples: Sequence[Example], each: int = 4) -> list[Example]:
    """Joins `each` whole essays at a time, as Labadié and Prince did. The only boundaries are between the essays."""
    texts = [example.sentences for example in Random(0).sample(examples, len(examples))]
    firsts = range(0, len(texts) - each + 1, each)
    return [_joined(texts[first : first + each], examples[0].language) for first in firsts]


def _joined(texts: Iterable[Sequence[str]], language: str) -> Example:
    return Example(tuple(Section(sentences=tuple(sentences)) for sentences in texts), language)
