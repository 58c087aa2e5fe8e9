"""How long segmenting takes from Python, by the command and over HTTP."""

from collections.abc import Iterator, Sequence
from resource import RUSAGE_SELF, getrusage
from statistics import median
from time import perf_counter
from typing import Annotated

import psutil
import torch
import typer

from benchmarks.harness.commands import FAST_MODEL, Corpora, Model
from benchmarks.harness.corpora import UnseenText, records
from benchmarks.harness.server import new_studio, temporary_folder
from benchmarks.harness.tables import Row, print_table
from benchmarks.harness.timing import SEGFORMER, megabytes, run_python, seconds
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.describing.summaries import describe
from segformer.model.methods.registry import BUILT_IN, propose_for_all, segformer_for
from segformer.model.segmenting.options import Options

Essays = Annotated[int, typer.Option(min=1, help="How many essays are segmented.")]


def interfaces(corpora: Corpora, model: Model = "english", essays: Essays = 20) -> None:
    """The time to segment the same texts in Python, by the command and over HTTP.

    Each is a new process with an empty cache, and its start is counted. The time of `import segformer` is given too.
    """
    texts = [record.essay.text for record in records(corpora, "wiki-en.validation", essays)]
    with temporary_folder() as folder:
        files = [folder / f"{number}.txt" for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text, encoding="utf-8")
        call = "segformer.segment([open(file, encoding='utf-8').read() for file in sys.argv[2:]], model=sys.argv[1])"
        ways = {
            "Python alone": ("-c", "pass"),
            "`import segformer`": ("-c", "import segformer"),
            "`from segformer import segment`": ("-c", "from segformer import segment"),
            "`segformer.segment(texts)`": ("-c", f"import segformer, sys; {call}", model, *files),
            "`segformer segment FILES`": (*SEGFORMER, "segment", "--model", model, *files),
        }

        def rows() -> Iterator[Row]:
            for name, arguments in ways.items():
                with temporary_folder() as home:
                    cost = run_python(home, *arguments)
                yield [name, f"{cost.seconds:.2f}", f"{cost.processor_seconds:.2f}", f"{cost.peak_mb:,.0f}"]
            yield _over_http(texts, model)

        print_table([f"{len(texts)} essays", "seconds", "processor seconds", "peak MB"], rows())


def _over_http(texts: Sequence[str], model: str) -> Row:
    with new_studio(model) as studio:
        began = perf_counter()
        with studio.serve("--no-worker") as server:
            for text in texts:
                request = {"text": text, "project_id": studio.project[2]}
                server.client.post("/api/v1/segment", json=request).raise_for_status()
            taken, processor = perf_counter() - began, psutil.Process(server.pid).cpu_times()
    return ["`POST /api/v1/segment` for each", f"{taken:.2f}", f"{processor.user + processor.system:.2f}", ""]


def bare_encoder(corpora: Corpora, essays: Essays = 20) -> None:
    """The time to segment a corpus, against the time of the sentence encoder alone.

    The encoder alone gets batches of 32 sentences, sorted by their number of tokens.
    """
    corpus = [record.essay for record in records(corpora, "wiki-en.validation", essays)]
    sentences = [sentence for essay in corpus for sentence in essay.sentences]
    segmenter = segformer_for("en", FAST_MODEL)
    encoder = segmenter.vectors.load_encoder()

    @torch.inference_mode()
    def encode(some: list[str]) -> None:
        tokens = encoder.tokenizer(some, truncation=True, max_length=encoder.config.max_tokens)["input_ids"]
        tokens.sort(key=len)
        for start in range(0, len(tokens), 32):
            batch = encoder.tokenizer.pad({"input_ids": tokens[start : start + 32]}, return_tensors="pt")
            encoder.transformer(**batch.to(encoder.transformer.device)).last_hidden_state.mean(1).cpu()

    encode(sentences[:64])  # Warms it up.
    bare, whole = seconds(encode, sentences), seconds(list, segmenter.propose(corpus, Options()))
    row = [f"{len(sentences):,}", f"{bare:.1f}", f"{whole:.1f}", f"{whole / bare:.2f}"]
    print_table(["sentences", "seconds, the encoder alone", "seconds, segmenting", "ratio"], [row])


def long_essay(
    corpora: Corpora, model: Model = "english", sentences: Annotated[int, typer.Option(min=20)] = 5000
) -> None:
    """Time and memory for one long essay: each method, and the calls that the editor makes.

    The first row includes the encoder. The later ones find its vectors in the cache.
    """
    text, options, segmenter = UnseenText(corpora), Options(), segformer_for("en", model)
    segmenter.trace(text.essay(10), options)
    essay = text.essay(sentences)

    def times() -> Iterator[tuple[str, float]]:
        yield "SegFormer, with encoding", seconds(segmenter.trace, essay, options)
        yield "SegFormer again", seconds(next, segmenter.propose([essay], options))
        yield "with `--segments`, a tenth as many", seconds(segmenter.trace, essay, Options(segments=sentences // 10))
        proposed = segmenter.trace(essay, options).proposal.segmentation
        yield "describing the segments", seconds(describe, segmenter, essay, proposed, options)
        edits = [Segmentation.of(sentences, {*proposed.boundaries, start}) for start in range(3, 18, 3)]
        calls = {
            '"Suggest again"': lambda edit: segmenter.trace(essay, options, barriers=edit.boundaries[:3]),
            "heatmaps": lambda edit: segmenter.attention(essay, options, edit.boundaries, range(min(120, sentences))),
            "describing again": lambda edit: describe(segmenter, essay, edit, options),
        }
        for name, call in calls.items():
            yield f"{name}, after an edit", median(seconds(call, edit) for edit in edits)
        for method, title in ((name, each.title) for name, each in BUILT_IN.items()):
            if method != "segformer":
                next(propose_for_all([essay], options, method))  # Loads the method, and the vectors that it needs.
                yield title, seconds(next, propose_for_all([essay], options, method))

    rows = ([name, f"{taken:.3f}", f"{megabytes(getrusage(RUSAGE_SELF).ru_maxrss):,.0f}"] for name, taken in times())
    print_table([f"{sentences:,} sentences", "seconds", "peak MB so far"], rows)
