"""The server's memory over 500 segmented essays and 10,000 edits.

    python -m benchmarks.memory CORPORA [--essays 500] [--sentences 30]

Every tenth essay is pasted in Chromium, so that Streamlit's pages run too. The others go through the editor's routes.
"""

import random
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psutil
import typer

from benchmarks.markdown import print_table
from benchmarks.studio import Studio, Texts, chromium, new_page, studio
from tests.browser.editor import Editor

EDITS_AN_ESSAY = 20
READINGS = 5


def correct(served: Studio, essay_id: int, chance: random.Random) -> None:
    offsets = served.ask("open", essay_id)["offsets"][1:]
    for seq in range(1, EDITS_AN_ESSAY + 1):
        edit = {"seq": seq, "kind": "boundary", "offset": chance.choice(offsets), "value": chance.random() < 0.5}
        assert served.ask("save", essay_id, client="tab", edits=[edit])["seq"] == seq


def rows(corpora: Path, essays: int, sentences: int) -> Iterator[list[str]]:
    texts, chance = Texts(corpora), random.Random(0)
    with chromium() as browser, studio(page := new_page(browser)) as served:
        process = psutil.Process(served.server.process.pid)
        for number in range(1, essays + 1):
            essay = texts.essay(sentences)
            if number % 10 == 1:
                Editor(page).paste(served.url, essay.text).figures_drawn()
                essay_id = int(parse_qs(urlsplit(page.url).query)["id"][0])
            else:
                served.segment(essay_id := served.add(essay))
            correct(served, essay_id, chance)
            if number == 10 or number % (essays // READINGS) == 0:
                yield [f"{number:,}", f"{number * EDITS_AN_ESSAY:,}", f"{process.memory_info().rss / 1e6:,.0f}"]


def main(corpora: Path, essays: int = 500, sentences: int = 30) -> None:
    print_table(["essays segmented", "edits saved", "resident MB"], rows(corpora, essays, sentences))


if __name__ == "__main__":
    typer.run(main)
