"""The memory of a server over time, of imports and exports, and of refusing a file that is too large."""

import gzip
import io
import multiprocessing
import resource
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from typing import Annotated

import psutil
import typer

from benchmarks.harness.browser import chromium, new_page, open_pasted, shown_essay_id
from benchmarks.harness.commands import Corpora, OtherModel
from benchmarks.harness.corpora import UnseenText, write_corpus
from benchmarks.harness.server import new_studio, temporary_folder
from benchmarks.harness.tables import Row, print_table
from benchmarks.harness.timing import SEGFORMER, run_python
from segformer.corpus.limits import MB, LimitError
from segformer.corpus.reading import read_bytes
from segformer.corpus.source import ReadOptions
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.corpus.writing.formats import FORMATS

SENTENCES = 30
"""About the length of a student's essay."""
EDITS_PER_ESSAY = 20


def server_memory(
    corpora: Corpora, model: OtherModel = None, essays: Annotated[int, typer.Option(min=1)] = 500
) -> None:
    """A server's memory while essays are segmented and edited.

    Every tenth essay is pasted in Chromium, so that Streamlit's pages run too. The others use the editor's routes.
    """
    text, random = UnseenText(corpora), Random(0)
    with new_studio(model) as studio, studio.serve() as server, chromium() as browser:
        page, process = new_page(browser), psutil.Process(server.pid)

        def rows() -> Iterator[Row]:
            for number in range(1, essays + 1):
                if number % 10 == 1:
                    open_pasted(page, server.url, text.essay(SENTENCES).text)
                    essay_id = shown_essay_id(page)
                else:
                    server.segment(essay_id := studio.add(text.essay(SENTENCES)))
                offsets = server.ask("open", essay_id)["offsets"][1:]
                for seq in range(1, EDITS_PER_ESSAY + 1):
                    edit = {"seq": seq, "kind": "boundary", "offset": random.choice(offsets), "value": seq % 2 == 0}
                    assert server.ask("save", essay_id, client="tab", edits=[edit])["seq"] == seq
                if number in (10, essays) or number % 100 == 0:
                    yield [f"{number:,}", f"{number * EDITS_PER_ESSAY:,}", f"{process.memory_info().rss / 1e6:,.0f}"]

        print_table(["essays segmented", "edits saved", "resident MB"], rows())


def import_export(
    corpora: Corpora,
    essays: Annotated[int, typer.Option(min=10)] = 10_000,
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="NAME", help="Only this format. May be repeated.")
    ] = None,
) -> None:
    """Time and peak memory of `segformer import`, and of `segformer export` in each format.

    The peak for all essays should be close to the peak for a tenth of them.
    """
    text, counts = UnseenText(corpora), (essays // 10, essays)
    segmentation = Segmentation.of(SENTENCES, range(8, SENTENCES, 8))
    with temporary_folder() as home:
        for count in counts:
            some = (Record(essay=text.essay(SENTENCES), segmentation=segmentation) for _ in range(count))
            write_corpus(some, home / f"{count}.jsonl")

        def row(name: str) -> Row:
            export = ("export", "--format", name, "--overwrite", "--output", home / "export.zip")
            commands = {count: ("import", home / f"{count}.jsonl") if name == "import" else export for count in counts}
            small, large = (run_python(home, *SEGFORMER, *commands[count], "--project", count) for count in counts)
            return [name, f"{small.peak_mb:.0f}", f"{large.peak_mb:.0f}", f"{large.seconds:.1f}"]

        header = ["", f"MB for {counts[0]:,} essays", f"MB for {essays:,}", f"seconds for {essays:,}"]
        print_table(header, map(row, ["import", *(formats or FORMATS)]))


def oversized_files() -> None:
    """The cost of refusing a small file that unpacks beyond a limit. Needs Linux."""
    paragraph = b"<w:p><w:r><w:t>Go.</w:t></w:r></w:p>"
    files = (
        ("docx", _word_document, paragraph, (5_000_000, 490_000)),
        ("html.gz", gzip.compress, b"<p>Go.</p>", (19_000_000, 490_000)),
        ("md.gz", gzip.compress, b"- a\n", (4_900_000, 190_000)),
    )

    def rows() -> Iterator[Row]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as new_process:
            for ending, pack, part, counts in files:
                for count in counts:
                    data = pack(part * count)
                    usual, demo = (new_process.submit(_refuse, f"a.{ending}", data, each) for each in (False, True))
                    yield [
                        f"`{ending}`, {count:,} paragraphs",
                        f"{len(data) / 1000:.0f}",
                        *usual.result(),
                        *demo.result(),
                    ]

    columns = ["processor seconds", "peak MB", "limit"]
    print_table(["file", "kB", *columns, *(f"demo: {each}" for each in columns)], rows())


def _word_document(body: bytes) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "")
        opening = b'<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>'
        archive.writestr("word/document.xml", opening + body + b"</w:body></w:document>")
    return file.getvalue()


def _refuse(name: str, data: bytes, demo: bool) -> Row:
    resource.setrlimit(resource.RLIMIT_AS, (1500 * MB, 1500 * MB))  # Protects the machine if a limit fails.
    began = time.process_time()
    try:
        list(read_bytes(name, data, ReadOptions(demo=demo)))
    except LimitError as error:
        limit = str(error).partition("the limit is ")[2].partition(". ")[0]
        # `getrusage` would count the memory of the parent process too.
        peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
        return [f"{time.process_time() - began:.1f}", f"{peak / 1000:.0f}", limit]
    raise AssertionError(f"{name} was not refused.")
