"""Our chunker beside others, all at one size limit. The others need `pip install -e ".[rivals]"`."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, partial
from time import process_time
from typing import Annotated

import typer

from benchmarks.harness.commands import FAST_MODEL, Corpora, CorpusNames, First, Split
from benchmarks.harness.corpora import essays_and_truth, examples
from benchmarks.harness.tables import Row, print_table
from benchmarks.speed.rivals import CHUNKER, CHUNKER_ENCODER, check_installed, in_turns
from segformer.corpus.measures.metrics import estimate
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.segmentation import Segmentation

Chunker = Callable[[list[str]], list[list[str]]]
PROSE = ["essays-en", "blogs-en", "speeches-en", "papers-en", "textbook-en"]
RIVALS = {"recursive": "langchain_text_splitters", CHUNKER: "langchain_experimental", "chonkie": "chonkie"}


def chunkers(
    corpora: Corpora,
    rows: Annotated[
        list[str] | None, typer.Argument(help=f"Each is a model, or one of {', '.join(RIVALS)}. By default all.")
    ] = None,
    names: CorpusNames = None,
    first: First = None,
    split: Split = "test",
    size: Annotated[int, typer.Option(min=1, help="The most characters in a chunk.")] = 2000,
    paragraphs: Annotated[bool, typer.Option(help="Keep the blank lines between paragraphs.")] = True,
) -> None:
    """Speed and boundaries beside LangChain's recursive splitter and SemanticChunker, and chonkie's SemanticChunker.

    All get the same strings, without headings, and keep their defaults but for the size and the overlap. Both semantic
    chunkers use all-MiniLM-L6-v2. LangChain's has no maximum, so the recursive splitter cuts what it leaves too long.
    A cut counts as a boundary at the nearest start of a sentence. They take turns as in `rivals`. The seconds are
    the processor's, so set OMP_NUM_THREADS=1.
    """
    tools = list(dict.fromkeys(rows or ["english", FAST_MODEL, *RIVALS]))
    check_installed(tools, RIVALS)
    cases = [essays_and_truth(corpora, f"{name}.{split}", first) for name in names or PROSE]
    essays, truths = [essay for some, _ in cases for essay in some], [truth for _, some in cases for truth in some]
    if not paragraphs:
        essays = [Essay.from_sentences(essay.sentences, id=essay.id, language="en") for essay in essays]
    warm_up = examples(corpora, "wiki-en.validation", 1)[0].as_essay().text
    chunks, seconds = in_turns(partial(_load, size), tools, [essay.text for essay in essays], warm_up, process_time)

    def row(tool: str) -> Row:
        scores = estimate(truths, list(map(_boundaries, essays, chunks[tool])))
        sizes = [len(chunk) for some in chunks[tool] for chunk in some]
        return [
            tool,
            *(scores[name].text(1, 100) for name in ("f1", "pk")),
            *(f"{count:,.0f}" for count in (len(sizes), max(sizes), sum(map(len, essays)) / seconds[tool])),
        ]

    header = [f"{len(essays)} essays", "boundary F1", "Pk", "chunks", "largest", "sentences a second"]
    print_table(header, map(row, tools))


def _boundaries(essay: Essay, chunks: Sequence[str]) -> Segmentation:
    """White space is not counted, because SemanticChunker changes it."""
    sentence_starts, cuts = [0], [0]
    for positions, parts in ((sentence_starts, essay.sentences), (cuts, chunks)):
        for part in parts:
            positions.append(positions[-1] + len("".join(part.split())))
    assert cuts[-1] == sentence_starts[-1], f"{essay.id}: the chunks do not add up to the text."

    def nearest(cut: int) -> int:
        after = bisect_left(sentence_starts, cut)
        return min(max(0, after - 1), after, key=lambda number: abs(sentence_starts[number] - cut))

    return Segmentation.of(len(essay), set(map(nearest, cuts)) - {len(essay)})


@cache
def _load(size: int, name: str) -> Chunker:
    if name == "chonkie":
        import chonkie

        chunker = chonkie.SemanticChunker(chonkie.SentenceTransformerEmbeddings(CHUNKER_ENCODER), chunk_size=size)
        chunker._tokenizer = chonkie.AutoTokenizer("character")  # It has no option for the unit of its size.
        return lambda texts: [[chunk.text for chunk in chunker.chunk(text)] for text in texts]
    if name not in RIVALS:
        from segformer.integrations import SegFormerTextSplitter

        ours = SegFormerTextSplitter(chunk_size=size, model=name)
        return lambda texts: list(map(ours.split_text, texts))
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    recursive = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=0)
    if name == "recursive":
        return lambda texts: list(map(recursive.split_text, texts))
    from langchain_experimental.text_splitter import SemanticChunker
    from langchain_huggingface import HuggingFaceEmbeddings

    semantic = SemanticChunker(HuggingFaceEmbeddings(model_name=CHUNKER_ENCODER))
    return lambda texts: [
        [chunk for part in semantic.split_text(text) for chunk in recursive.split_text(part)] for text in texts
    ]
