"""Segmenting a corpus against the bare encoder, and what the editor's calls cost once an essay is read.

python -m benchmarks.model_speed CORPORA [--essays 30]
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import torch
import typer

from segformer.cli.true_boundaries import segmented_essays
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.describing.summaries import describe
from segformer.model.encoding.encoder import SentenceEncoder
from segformer.model.methods.registry import segformer_for
from segformer.model.segmenting.options import Options


def seconds(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


@torch.inference_mode()
def encode_bare(encoder: SentenceEncoder, sentences: list[str]) -> None:
    """The Transformer alone, in batches of 32 that are sorted by their number of tokens."""
    tokens = encoder.tokenizer(sentences, truncation=True, max_length=encoder.config.max_tokens)["input_ids"]
    tokens.sort(key=len)
    for start in range(0, len(tokens), 32):
        batch = encoder.tokenizer.pad({"input_ids": tokens[start : start + 32]}, return_tensors="pt")
        encoder.transformer(**batch.to(encoder.transformer.device)).last_hidden_state.mean(1).cpu()


def main(corpora: Path, essays: int = 30) -> None:
    corpus = [essay for essay, _ in segmented_essays(corpora / "wiki-en.validation.jsonl.xz")[:essays]]
    sentences = [sentence for essay in corpus for sentence in essay.sentences]
    segmenter, options = segformer_for("en"), Options()
    encoder = segmenter.vectors.load_encoder()
    encode_bare(encoder, sentences[:64])

    bare = seconds(lambda: encode_bare(encoder, sentences))
    whole = seconds(lambda: list(segmenter.propose(corpus, options)))
    print(f"{len(sentences)} sentences: bare encoder {bare:.1f} s, segmenting {whole:.1f} s, ratio {whole / bare:.2f}")

    for count in (150, 5000):
        essay = Essay.from_sentences((sentences * count)[:count], id="essay", language="en")
        proposed = segmenter.trace(essay, options).proposal.segmentation
        describe(segmenter, essay, proposed, options)
        edits = [Segmentation.of(count, {*proposed.boundaries, start}) for start in range(5, 150, 30)]
        calls: dict[str, list[Callable[[], object]]] = {
            "suggest again": [partial(segmenter.trace, essay, options, barriers=each.starts[:3]) for each in edits],
            "heatmaps": [partial(segmenter.attention, essay, options, each.boundaries, range(120)) for each in edits],
            "describe after an edit": [partial(segmenter.describe, essay, each, options) for each in edits],
        }
        for name, some in calls.items():
            print(f"{count} sentences, {name}: {1000 * median(map(seconds, some)):.0f} ms")


if __name__ == "__main__":
    typer.run(main)
