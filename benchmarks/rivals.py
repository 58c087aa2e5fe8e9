"""SegFormer beside LangChain's SemanticChunker and NLTK's TextTiling, each with its defaults: Pk and speed.

    pip install -e ".[rivals]"
    python -m benchmarks.rivals CORPORA [--corpus wiki50]

All get the same sentences, with no paragraphs. Models are loaded before the clock starts, and no vector is cached.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from time import perf_counter

import typer
from langchain_experimental.text_splitter import SemanticChunker
from langchain_huggingface import HuggingFaceEmbeddings
from nltk.tokenize import TextTilingTokenizer

from benchmarks.assembled import read
from benchmarks.markdown import print_table
from segformer.corpus.measures.metrics import estimate
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.encoding.download import encoder_folder
from segformer.model.methods.registry import segformer_for
from segformer.model.methods.segformer.grouping import in_groups
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.stop_words import stop_words

Method = Callable[[Sequence[Essay]], list[Segmentation]]
SENTENCES_A_TURN = 1000
"""The methods take turns, so that a machine whose speed drifts favours none."""


def segformer() -> Method:
    segmenter = segformer_for("en")
    return lambda essays: [proposal.segmentation for proposal in segmenter.propose(essays, Options())]


def semantic_chunker() -> Method:
    encoder = HuggingFaceEmbeddings(model_name=str(encoder_folder(segformer_for("en").config)))
    # It cuts after each line end and leaves that in the sentence, so a chunk's sentences can be counted.
    chunker = SemanticChunker(encoder, sentence_split_regex=r"(?<=\n)(?=.)")
    return lambda essays: [of_chunks(essay, chunker.split_text(lines(essay, "\n")), "\n") for essay in essays]


def text_tiling() -> Method:
    tokenizer = TextTilingTokenizer(stopwords=sorted(stop_words("en")))

    def segment(essay: Essay) -> Segmentation:
        # It cuts only between paragraphs, so each sentence is one. A text that it refuses as too short stays whole.
        with suppress(ValueError):
            chunks = tokenizer.tokenize(lines(essay, "\n\n"))
            return of_chunks(essay, [chunk.strip() + "\n\n" for chunk in chunks if chunk.strip()], "\n\n")
        return Segmentation.of(len(essay), ())

    return lambda essays: list(map(segment, essays))


def lines(essay: Essay, end: str) -> str:
    return "".join(" ".join(sentence.split()) + end for sentence in essay.sentences)


def of_chunks(essay: Essay, chunks: Sequence[str], end: str) -> Segmentation:
    *starts, total = accumulate(chunk.count(end) for chunk in chunks)
    assert total == len(essay), f"{essay.id}: the chunks hold {total} of {len(essay)} sentences."
    return Segmentation.of(total, starts)


def main(corpora: Path, corpus: str = "wiki50") -> None:
    examples = read(corpora, f"{corpus}.test")
    essays = [example.as_essay(str(number)) for number, example in enumerate(examples)]
    methods = {"SegFormer": segformer(), "SemanticChunker": semantic_chunker(), "TextTiling": text_tiling()}
    found: dict[str, list[Segmentation]] = {name: [] for name in methods}
    seconds = dict.fromkeys(methods, 0.0)
    for method in methods.values():
        method([read(corpora, "wiki-en.validation")[0].as_essay()])
    for some in in_groups(essays, SENTENCES_A_TURN):
        for name, method in methods.items():
            began = perf_counter()
            found[name] += method(some)
            seconds[name] += perf_counter() - began

    def row(name: str) -> list[str]:
        pk = estimate([example.segmentation for example in examples], found[name])["pk"]
        speed, ratio = sum(map(len, essays)) / seconds[name], seconds["SemanticChunker"] / seconds[name]
        return [f"`{corpus}`", name, pk.text(1, 100), f"{speed:,.0f}", f"{ratio:.1f}"]

    print_table(["corpus", "method", "Pk", "sentences a second", "times SemanticChunker's speed"], map(row, methods))


if __name__ == "__main__":
    typer.run(main)
