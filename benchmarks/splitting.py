"""The splitter beside spaCy's bare sentencizer, on the corpora's paragraphs with their sentences joined again.

    python -m benchmarks.splitting CORPORA [--part test] [--show 10]

The corpora's own sentences were cut by rule, so these are figures of agreement, and neither side can reach 100.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from segformer.corpus.reading import read_path
from segformer.corpus.splitting import split_essay
from segformer.corpus.splitting.pipelines import new_blank_pipeline

CORPORA = {"wiki-en": "en", "textbook-en": "en", "wiki-de": "de", "vikidia-fr": "fr"}
Paragraph = tuple[str, set[int]]
"""Its text, and where each sentence but the first starts."""


def paragraphs_of(path: Path) -> Iterator[Paragraph]:
    for record in read_path(path):
        essay = record.essay
        for start, stop in pairwise([*(essay.paragraph_starts or [0]), len(essay)]):
            sentences = essay.sentences[start:stop]
            yield " ".join(sentences), set(accumulate(len(sentence) + 1 for sentence in sentences[:-1]))


def ours(language: str, text: str) -> set[int]:
    return set(split_essay(text, id="paragraph", language=language).offsets[1:])


def sentencizer(pipeline: Any, text: str) -> set[int]:
    return {sentence.start_char for sentence in pipeline(text).sents} - {0}


def row(split: Callable[[str], set[int]], paragraphs: list[Paragraph], show: int) -> str:
    split("Dr. Okoro warms up. So do we.")
    began = time.process_time()
    found = [split(text) for text, _ in paragraphs]
    speed = sum(len(text) for text, _ in paragraphs) / (time.process_time() - began) / 1e6
    pairs = [(text, true, cuts) for (text, true), cuts in zip(paragraphs, found, strict=True)]
    right = sum(len(true & cuts) for _, true, cuts in pairs)
    extra = [(text, cut) for text, true, cuts in pairs for cut in cuts - true]
    missed = [(text, cut) for text, true, cuts in pairs for cut in true - cuts]
    for kind, places in (("extra", extra), ("missed", missed)):
        for text, cut in places[:: len(places) // show + 1] if show else ():
            print(f"  {kind}: {text[max(0, cut - 35) : cut]}|{text[cut : cut + 25]}")
    f1 = 200 * right / (2 * right + len(extra) + len(missed))
    exact = 100 * sum(true == cuts for _, true, cuts in pairs) / len(pairs)
    return f"{f1:.1f} | {len(extra):,} | {len(missed):,} | {exact:.1f}% | {speed:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--part", default="test")
    parser.add_argument("--show", type=int, default=0, help="how many of our disagreements to print")
    arguments = parser.parse_args()
    print("| corpus | splitter | F1 | extra cuts | missed cuts | paragraphs exact | million characters a second |")
    for name, language in CORPORA.items():
        path = arguments.corpora / f"{name}.{arguments.part}.jsonl.xz"
        if path.exists():
            paragraphs = list(paragraphs_of(path))
            pipeline = new_blank_pipeline(language)
            pipeline.add_pipe("sentencizer")
            print(f"| {name} | sentencizer | {row(partial(sentencizer, pipeline), paragraphs, 0)} |")
            print(f"| {name} | ours | {row(partial(ours, language), paragraphs, arguments.show)} |")


if __name__ == "__main__":
    main()
