"""How long each method takes over one long essay.

python -m benchmarks.methods_speed CORPORA [--sentences N] [--corpus NAME]
"""

import time
from pathlib import Path

import typer

from benchmarks.assembled import read
from benchmarks.markdown import print_table
from segformer.corpus.values.essay import Essay
from segformer.model.methods.registry import TITLES, propose_for_all, segformer_for
from segformer.model.segmenting.options import Options


def main(corpora: Path, sentences: int = 5000, corpus: str = "wiki-en.test") -> None:
    """Encoding is timed once and apart: SegFormer, Transeg and auto share the vectors."""
    examples = read(corpora, corpus)
    language = examples[0].language
    text = [sentence for example in examples for sentence in example.sentences][:sentences]
    essay = Essay.from_sentences(text, id="long", language=language)

    began = time.perf_counter()
    segformer_for(language).vectors(essay.sentences)
    rows = [["loading the encoder and encoding", f"{time.perf_counter() - began:.1f}", ""]]
    for method, title in TITLES.items():
        began = time.perf_counter()
        (proposal,) = propose_for_all([essay], Options(), method)
        rows.append([title, f"{time.perf_counter() - began:.1f}", str(len(proposal.segmentation.segments))])
    print_table([f"{len(essay):,} sentences", "seconds", "segments"], rows)


if __name__ == "__main__":
    typer.run(main)
