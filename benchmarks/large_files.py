"""What packed files cost before they are refused, and what ten times as much of an awkward input costs.

    python -m benchmarks.large_files

Times are processor times. A packed file is read by a process of its own, whose memory is capped.
"""

import gc
import gzip
import io
import multiprocessing
import resource
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from time import process_time

from openpyxl import Workbook
from openpyxl.styles import Font

from benchmarks.markdown import print_table
from segformer.annotations.editor.marks import Edit
from segformer.annotations.editor.saving import save_edits
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.formats.marked_up import html_page, tei
from segformer.corpus.formats.parts.layers import Entry, Layer, record_of
from segformer.corpus.limits import MB, LimitError
from segformer.corpus.reading import ReadOptions, read_bytes
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import Segment, Segmentation

CAP = 1500 * MB
Task = Callable[[], object]


def word_document(body: bytes) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "")
        opening = b'<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>'
        archive.writestr("word/document.xml", opening + body + b"</w:body></w:document>")
    return file.getvalue()


PACKED = {
    "paragraphs.docx": lambda: word_document(b"<w:p><w:r><w:t>Go.</w:t></w:r></w:p>" * 5_000_000),
    "fewer-paragraphs.docx": lambda: word_document(b"<w:p><w:r><w:t>Go.</w:t></w:r></w:p>" * 490_000),
    "paragraphs.html.gz": lambda: gzip.compress(b"<p>Go.</p>" * 19_000_000),
    "fewer-paragraphs.html.gz": lambda: gzip.compress(b"<p>Go.</p>" * 490_000),
    "items.md.gz": lambda: gzip.compress(b"- a\n" * 4_900_000),
    "fewer-items.md.gz": lambda: gzip.compress(b"- a\n" * 190_000),
}


def refusal(name: str, data: bytes, demo: bool) -> list[str]:
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    began = process_time()
    try:
        list(read_bytes(name, data, ReadOptions(demo=demo)))
    except LimitError as error:
        limit = str(error).partition("the limit is ")[2].partition(". ")[0]
        # `getrusage` would count what the parent held.
        peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
        return [f"{process_time() - began:.1f}", f"{peak / 1000:.0f}", limit]
    raise AssertionError(f"{name} was read.")


def refusals() -> Iterator[list[str]]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as apart:
        for name, make in PACKED.items():
            data = make()
            found = [cell for demo in (False, True) for cell in apart.submit(refusal, name, data, demo).result()]
            yield [f"`{name}`", f"{len(data) / 1000:.0f}", *found]


def reading(name: str, data: bytes) -> Task:
    return lambda: list(read_bytes(name, data, ReadOptions(language="en")))


def hidden_elements(count: int) -> Task:
    return reading("a.html", b"<p>" + b"The river rose. <span hidden>Unseen.</span>" * count)


def styled_cells(count: int) -> Task:
    book, file = Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.append(["text"])
    for row in range(2, count + 2):
        sheet.cell(row, 1, f"The river rose {row} feet.")
        sheet.cell(row, 16_384).font = Font(bold=True)
    book.save(file)
    return reading("a.xlsx", file.getvalue())


def export(format: str, count: int) -> Task:
    numbers = range(0, 2 * count, 2)
    essay = Essay.from_sentences(["Floods", "The river rose."] * count, id="a", language="en", headings=numbers)
    layer = Layer(Segmentation(len(essay), tuple(map(Segment, numbers))), Maker("imported"))
    if format == "html":
        return partial(html_page.render, essay, layer)
    return lambda: tei.write([Entry(Record(essay=essay), (layer,))], io.BytesIO())


def joins(count: int) -> Task:
    """One batch of edits joins the two sentences of every segment. Storing the essay is part of the time."""
    essay = Essay.from_sentences(["It rose.", "It fell."] * count, id="a", language="en")
    segments = Segmentation(len(essay), tuple(map(Segment, range(0, len(essay), 2))))
    record = record_of(essay, [Layer(segments, Maker("model")), Layer(segments, Maker("annotator", "annotator-1"))])
    edits = [Edit("tab", seq, "sentence", offset, False) for seq, offset in enumerate(essay.offsets[1::2], 1)]

    def task() -> None:
        with closing(Database.in_memory()) as database:
            me = local_person(database)
            (added,) = add_records(database, me, default_project(database, me).id, [record])
            assert not save_edits(database, me, added.essay_id, "tab", edits).refused

    return task


GROWING: dict[str, tuple[Callable[[int], Task], int]] = {
    "hidden HTML elements": (hidden_elements, 3000),
    "rows with a styled cell in the last column": (styled_cells, 300),
    "segments in an HTML export": (partial(export, "html"), 3000),
    "segments in a TEI export": (partial(export, "tei"), 3000),
    "sentences joined in one save": (joins, 1000),
}


def seconds(task: Task, times: int) -> float:
    gc.collect()
    began = process_time()
    for _ in range(times):
        task()
    return (process_time() - began) / times


def growth() -> Iterator[list[str]]:
    """The sizes take turns, and run equally long, so that a busy machine slows both alike. The best of three counts."""
    for name, (make, count) in GROWING.items():
        smaller, larger = make(count), make(10 * count)
        small, large = map(min, zip(*((seconds(smaller, 10), seconds(larger, 1)) for _ in range(3)), strict=True))
        yield [name, f"{count:,} and {10 * count:,}", f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}"]


def main() -> None:
    print_table(["file", "kB", "seconds", "peak MB", "limit", "demo: seconds", "peak MB", "limit"], refusals())
    print_table(["input", "sizes", "seconds", "seconds", "ratio"], growth())


if __name__ == "__main__":
    main()
