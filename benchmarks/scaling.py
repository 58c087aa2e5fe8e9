"""What ten times the essays, and ten times the sentences in one essay, cost in time.

    python -m benchmarks.scaling CORPORA

The larger task is set against the mean of ten smaller ones, half before it and half after, all on different text.
"""

import gc
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from time import perf_counter

import typer

from benchmarks.markdown import print_table
from benchmarks.simulated_campaign import made_up_essays, simulate
from benchmarks.studio import Texts
from segformer.annotations.backup.backups import save_backup
from segformer.annotations.campaign.overview import overview, project_opinions
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.cli.main import COLLECTION_THRESHOLD
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.record import Record
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import FORMATS
from segformer.jobs.exporting import export_project
from segformer.model.describing.summaries import describe
from segformer.model.methods.registry import segformer_for
from segformer.model.segmenting.options import Options


class Clock(Counter[str]):
    """Seconds by task."""

    @contextmanager
    def __call__(self, task: str) -> Iterator[None]:
        began = perf_counter()
        yield
        self[task] += perf_counter() - began


@contextmanager
def new_database() -> Iterator[tuple[Database, Path]]:
    with tempfile.TemporaryDirectory() as folder, closing(Database.open(f"sqlite:///{folder}/studio.db")) as database:
        yield database, Path(folder)


def campaign(count: int, clock: Clock) -> None:
    references = made_up_essays(count)
    with new_database() as (database, folder):
        me = local_person(database)
        with clock("import, with annotations"):
            project = (database, me, simulate(database, references))
        with clock("a page of the library"):
            list_essays(*project)
        with clock("the dashboard's queries"):
            overview(*project)
            project_opinions(*project)
        with clock("export"):
            export_project(
                *project, Export(name="corpus", format=FORMATS["jsonl"]), lambda name: (folder / name).open("wb")
            )
        with clock("backup"):
            save_backup(database, me, folder / "backup")


def main(corpora: Path) -> None:
    gc.set_threshold(COLLECTION_THRESHOLD)
    texts, segmenter = Texts(corpora), segformer_for("en")

    def corpus(count: int, clock: Clock) -> None:
        essays = [texts.essay(30) for _ in range(count)]
        with clock("segment"):
            list(segmenter.propose(essays, Options()))

    def essay(sentences: int, clock: Clock) -> None:
        text = texts.essay(sentences).text
        with clock("split into sentences"):
            split = split_essay(text, id="essay")
        with clock("encode"):
            segmenter.vectors(split.sentences)
        with clock("find the boundaries, with steps"):
            proposal = segmenter.trace(split, Options()).proposal
        with clock("describe the segments"):
            describe(segmenter, split, proposal.segmentation, Options())
        with new_database() as (database, _), clock("store and open"):
            me = local_person(database)
            record = Record(essay=split, proposals=(proposal,))
            (added,) = add_records(database, me, default_project(database, me).id, [record])
            open_essay(database, me, added.essay_id)

    def rows(work: Callable[[int, Clock], None], size: int, unit: str) -> Iterator[list[str]]:
        small, large = Clock(), Clock()
        for clock in (Clock(), *[small] * 5, large, *[small] * 5):
            work(10 * size if clock is large else size, clock)
        for task in small:
            times = (f"{seconds:.3f}" for seconds in (small[task] / 10, large[task]))
            yield [task, f"{size:,} and {10 * size:,} {unit}", *times, f"{10 * large[task] / small[task]:.1f}"]

    trials = ((campaign, 300, "essays"), (corpus, 8, "essays"), (essay, 300, "sentences"))
    print_table(["task", "sizes", "seconds", "seconds", "ratio"], (row for trial in trials for row in rows(*trial)))


if __name__ == "__main__":
    typer.run(main)
