"""What ten times the input costs. A ratio near 10 is linear growth, and one near 100 is quadratic."""

import gc
import io
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from openpyxl import Workbook
from openpyxl.styles import Font

from benchmarks.harness.campaign import add_campaign
from benchmarks.harness.commands import Corpora, Model, Size
from benchmarks.harness.corpora import UnseenText
from benchmarks.harness.server import new_studio
from benchmarks.harness.tables import Row, print_table
from benchmarks.harness.timing import seconds
from segformer.annotations.backup.backups import save_backup
from segformer.annotations.campaign.overview import overview, project_opinions
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.marks import Edit
from segformer.annotations.editor.saving import save_edits
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.importing import add_records
from segformer.cli.main import COLLECTION_THRESHOLD
from segformer.corpus.formats.marked_up import html_page, tei
from segformer.corpus.formats.parts.layers import Entry, Layer, record_of
from segformer.corpus.reading.containers import sources_of_bytes
from segformer.corpus.source import ReadOptions
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.publication import Description
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import FORMATS
from segformer.jobs.exporting import export_project
from segformer.jobs.importing import import_sources
from segformer.model.describing.summaries import describe
from segformer.model.methods.registry import segformer_for
from segformer.model.segmenting.options import Options

Times = dict[str, float]
"""Seconds, by task."""
Case = tuple[Callable[[int], Times], int, str]
"""A function that times its tasks at a size, the smaller size, and what the size counts."""


def growth(corpora: Corpora, model: Model = "english", size: Size = 1) -> None:
    """The time for ten times the essays, and for ten times the sentences in one essay."""
    text, segmenter, options = UnseenText(corpora), segformer_for("en", model), Options()

    def corpus(count: int) -> Times:
        return {"segment": seconds(list, segmenter.propose([text.essay(30) for _ in range(count)], options))}

    def long_essay(sentences: int) -> Times:
        essay = text.essay(sentences)
        times = {
            "split into sentences": seconds(split_essay, essay.text, id="essay"),
            "segment, with steps": seconds(segmenter.trace, essay, options),
        }
        proposal = segmenter.trace(essay, options).proposal
        times["describe the segments"] = seconds(describe, segmenter, essay, proposal.segmentation, options)
        with new_studio() as studio:
            times["store"] = seconds(add_records, *studio.project, [Record(essay=essay, proposals=(proposal,))])
            return times | {"open": seconds(open_essay, studio.database, studio.me, studio.add(essay))}

    _print_growth(size, (_campaign, 300, "essays"), (corpus, 8, "essays"), (long_essay, 300, "sentences"))


def awkward_inputs(size: Size = 1) -> None:
    """The time for ten times as much of unusual inputs, such as an essay that is all headings."""
    _print_growth(
        size,
        (partial(_import, "a.jsonl", _headings), 3000, "headings in one essay"),
        (partial(_import, "a.csv", _equal_rows), 400, "rows with the same text"),
        (partial(_import, "a.jsonl", _doccano_spans), 2000, "doccano spans on one text"),
        (partial(_import, "a.html", _hidden_elements), 3000, "hidden HTML elements"),
        (partial(_import, "a.xlsx", _styled_cells), 300, "rows with a styled cell in the last column"),
        (_many_segments, 1000, "segments"),
    )


def _print_growth(size: float, *cases: Case) -> None:
    """The large run is compared with the mean of four small ones, two before it and two after."""
    gc.set_threshold(COLLECTION_THRESHOLD)  # As in the command and the server.

    def rows(timed: Callable[[int], Times], usual: int, unit: str) -> Iterator[Row]:
        count, small = max(2, round(size * usual)), Counter[str]()
        _, *before, large, after, last = (timed(each) for each in (count, count, count, 10 * count, count, count))
        for times in (*before, after, last):
            small.update({task: taken / 4 for task, taken in times.items()})
        for task in large:
            figures = f"{small[task]:.3f}", f"{large[task]:.3f}", f"{large[task] / small[task]:.1f}"
            yield [task, f"{count:,} and {10 * count:,} {unit}", *figures]

    print_table(["task", "sizes", "seconds", "seconds", "ratio"], (row for case in cases for row in rows(*case)))


def _campaign(essays: int) -> Times:
    with new_studio() as studio:
        project, export = studio.project, Export(name="corpus", format=FORMATS["jsonl"])
        return {
            "import, with annotations": seconds(add_campaign, studio, essays),
            "a page of the library": seconds(list_essays, *project),
            "the dashboard's queries": seconds(overview, *project) + seconds(project_opinions, *project),
            "export": seconds(export_project, *project, export, lambda name: (studio.home / name).open("wb")),
            "backup": seconds(save_backup, studio.database, studio.me, studio.home / "backup"),
        }


def _import(name: str, make: Callable[[int], bytes], count: int) -> Times:
    """Imports the file twice. The second time, all its essays are found to be there already."""
    data = make(count)
    with new_studio() as studio:

        def twice() -> None:
            for _ in range(2):
                (report,) = import_sources(*studio.project, sources_of_bytes(name, data, ReadOptions(language="en")))
                assert report.essays and not report.errors, report

        return {"import twice": seconds(twice)}


def _headings(count: int) -> bytes:
    return json.dumps({"sentences": [f"Part {n}" for n in range(count)], "headings": list(range(count))}).encode()


def _equal_rows(count: int) -> bytes:
    return b"id,text\n" + b"".join(b"%d,No answer was given.\n" % number for number in range(count))


def _doccano_spans(count: int) -> bytes:
    """Every second span cuts a sentence, and the Windows line ends shift all offsets."""
    line = "Bees swarm; we catch them.\r\n\r\n"
    halves = ((0, 11, "bees"), (12, 26, "keepers"))
    spans = [[at + a, at + b, label] for at in range(0, count // 2 * len(line), len(line)) for a, b, label in halves]
    return json.dumps({"text": line * (count // 2), "label": spans}).encode()


def _hidden_elements(count: int) -> bytes:
    return b"<p>" + b"The river rose. <span hidden>Unseen.</span>" * count


def _styled_cells(count: int) -> bytes:
    book, file = Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.append(["text"])
    for row in range(2, count + 2):
        sheet.cell(row, 1, f"The river rose {row} feet.")
        sheet.cell(row, 16_384).font = Font(bold=True)
    book.save(file)
    return file.getvalue()


def _many_segments(count: int) -> Times:
    essay = Essay.from_sentences(["It rose.", "It fell."] * count, id="a", language="en")
    segmentation = Segmentation.of(len(essay), range(2, len(essay), 2))
    layers = [Layer(segmentation, Maker("model")), Layer(segmentation, Maker("annotator", "annotator-1"))]
    headed = replace(essay, headings=segmentation.starts)
    joins = [Edit("tab", seq, "sentence", offset, False) for seq, offset in enumerate(essay.offsets[1::2], 1)]
    with new_studio() as studio:
        (added,) = add_records(*studio.project, [record_of(essay, layers)])

        def join() -> None:
            assert not save_edits(studio.database, studio.me, added.essay_id, "tab", joins).refused

        return {
            "export as HTML": seconds(html_page.render, headed, layers[0]),
            "export as TEI": seconds(
                tei.write, [Entry(Record(essay=headed), (layers[0],))], io.BytesIO(), Description()
            ),
            "join the two sentences of each, in one save": seconds(join),
        }
