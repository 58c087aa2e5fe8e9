"""Twenty simulated annotators edit through the real server while the command imports 500 essays.

python -m benchmarks.campaign_load [--annotators 20] [--essays 500] [--rate 3]
"""

import argparse
import http.client
import json
import random
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.simulated_campaign import made_up_essays
from segformer.annotations.campaign.assignments import assign_essays
from segformer.annotations.campaign.members import add_members
from segformer.annotations.campaign.queues import next_essay
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.marks import Edit
from segformer.annotations.editor.saving import save_edits
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import Person, local_person
from segformer.annotations.identity.sessions import accept_invitation, signed_in_person
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project
from segformer.annotations.storage.database import Database
from segformer.corpus.formats.jsonl import record_line
from tests.browser.server import Server

PASSWORD = "a simulated password"
SENTENCES = 150


@dataclass
class Annotator:
    person: Person
    cookie: str
    essay_id: int
    offsets: tuple[int, ...]
    meant: dict[int, bool] = field(default_factory=dict)
    seconds: list[float] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def edit_until(self, done: threading.Event, port: int, rate: float) -> None:
        """Unlike the editor, it never sends an edit again, so every failure shows as a loss."""
        chance, connection = random.Random(self.person.id), http.client.HTTPConnection("127.0.0.1", port)
        while not done.wait(chance.uniform(0, 2 / rate)):
            offset, value = chance.choice(self.offsets[1:]), chance.random() < 0.5
            self.meant[offset] = value
            edit = {"seq": len(self.seconds) + 1, "kind": "boundary", "offset": offset, "value": value}
            body = json.dumps({"essay": self.essay_id, "client": "tab", "edits": [edit]}).encode()
            start = time.perf_counter()
            connection.request("POST", "/ui/editor/save", body, {"Cookie": self.cookie})
            response = connection.getresponse()
            answer = response.read().decode()
            self.seconds.append(time.perf_counter() - start)
            if response.status != 200:
                self.failures.append(answer)


def set_up(database: Database, count: int) -> tuple[int, list[Annotator]]:
    me = local_person(database)
    add_account(database, me, "leader", PASSWORD)
    project = create_project(database, me, "Load").id
    add_records(database, me, project, made_up_essays(count, SENTENCES - 1))
    links = add_members(database, me, project, [f"simulated-{number}" for number in range(count)], "annotator")
    assign_essays(database, me, project)
    annotators = []
    for link in links.values():
        session = accept_invitation(database, link, PASSWORD)
        person = signed_in_person(database, session)
        essay_id = person and next_essay(database, person, project)
        assert person and essay_id
        offsets = open_essay(database, person, essay_id).essay.offsets
        annotators.append(Annotator(person, f"segformer_{database.identity}={session}", essay_id, offsets))
    return project, annotators


def spread(seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds, n=20)
    return f"median {cuts[9] * 1000:.0f} ms, p95 {cuts[18] * 1000:.0f} ms, longest {max(seconds) * 1000:.0f} ms"


def time_long_annotation(database: Database) -> None:
    me, chance = local_person(database), random.Random(0)
    (added,) = add_records(database, me, create_project(database, me, "Long").id, made_up_essays(1, 5000))
    offsets = open_essay(database, me, added.essay_id).essay.offsets[1:]
    edits = [Edit("tab", seq, "boundary", chance.choice(offsets), chance.random() < 0.2) for seq in range(1, 10_101)]
    save_edits(database, me, added.essay_id, "tab", edits[:10_000])
    seconds = []
    for edit in edits[10_000:]:
        start = time.perf_counter()
        save_edits(database, me, added.essay_id, "tab", [edit])
        seconds.append(time.perf_counter() - start)
    print(f"Storing one edit, at 5,000 sentences and after 10,000 edits: {spread(seconds)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--annotators", type=int, default=20)
    parser.add_argument("--essays", type=int, default=500)
    parser.add_argument("--rate", type=float, default=3, help="edits a second by each annotator")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        url, corpus = f"sqlite:///{folder}/load.db", Path(folder, "essays.jsonl")
        database = Database.open(url)
        project, annotators = set_up(database, arguments.annotators)
        lines = map(record_line, made_up_essays(arguments.essays, SENTENCES))
        corpus.write_text("\n".join(lines), encoding="utf-8")
        done = threading.Event()
        with Server(Path(folder, "home"), "--no-worker", DATABASE_URL=url) as server:
            with ThreadPoolExecutor(len(annotators)) as pool:
                editing = [pool.submit(each.edit_until, done, server.port, arguments.rate) for each in annotators]
                start = time.perf_counter()
                try:
                    server.run("import", corpus, "--project", "Load")
                finally:
                    done.set()
            duration = time.perf_counter() - start
        for each in editing:
            each.result()
        stored = [open_essay(database, each.person, each.essay_id) for each in annotators]
        seconds = [value for each in annotators for value in each.seconds]
        wrong = sum(work.marks["boundary"] != each.meant for work, each in zip(stored, annotators, strict=True))
        imported = list_essays(database, local_person(database), project, limit=0).total - len(annotators)
        print(f"{imported} essays imported in {duration:.1f} s, during {len(seconds)} saves: {spread(seconds)}")
        print(f"Edits lost: {len(seconds) - sum(work.revision for work in stored)}; annotations not as meant: {wrong}")
        print(f"Failed saves: {[failure for each in annotators for failure in each.failures] or 'none'}")
        time_long_annotation(database)


if __name__ == "__main__":
    main()
