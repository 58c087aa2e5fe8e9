"""What an import takes for ten times the headings in one essay, the rows with one text, or the spans on one text.

python -m benchmarks.import_growth
"""

import json
from collections.abc import Callable
from time import process_time

from benchmarks.markdown import print_table
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.reading import ReadOptions, sources_of_bytes
from segformer.jobs.importing import import_sources

File = tuple[str, str]


def headings(count: int) -> File:
    return "a.jsonl", json.dumps({"sentences": [f"Part {n}" for n in range(count)], "headings": list(range(count))})


def rows(count: int) -> File:
    return "a.csv", "id,text\n" + "".join(f"{number},No answer was given.\n" for number in range(count))


def doccano_spans(count: int) -> File:
    """Every second span cuts a sentence, and the line ends shift all offsets."""
    line = "Bees swarm; we catch them.\r\n\r\n"
    halves = ((0, 11, "bees"), (12, 26, "keepers"))
    spans = [[at + a, at + b, label] for at in range(0, count // 2 * len(line), len(line)) for a, b, label in halves]
    return "a.jsonl", json.dumps({"text": line * (count // 2), "label": spans})


def seconds(file: File) -> float:
    """To store the file, and to find all of it there again."""
    database = Database.in_memory()
    me = local_person(database)
    project_id, began = default_project(database, me).id, process_time()
    for _ in range(2):
        sources = sources_of_bytes(file[0], file[1].encode(), ReadOptions(language="en"))
        (report,) = import_sources(database, me, project_id, sources)
        assert report.essays and not report.errors
    return process_time() - began


def row(make: Callable[[int], File], size: int) -> list[str]:
    _, small, large = (seconds(make(count)) for count in (10, size, 10 * size))
    return [make.__name__, f"{size:,} and {10 * size:,}", f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}"]


if __name__ == "__main__":
    print_table(
        ["input", "sizes", "seconds", "seconds", "ratio"],
        [row(headings, 3000), row(rows, 400), row(doccano_spans, 2000)],
    )
