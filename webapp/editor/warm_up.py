"""Work that starts before it is requested: loading the model, and reading an essay before its page opens."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass

from segformer.annotations.editor.editing import open_essay, read_essay
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import Project, default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.jobs.models import project_options
from segformer.jobs.proposals import method_of
from segformer.model.describing.summaries import describe
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress
from segformer.webapp.editor.pasted import pasted_essay, sample_essay
from segformer.webapp.editor.segmenting import (
    Settings,
    first_proposal,
    project_segmenter,
    segmenter_for_essay,
    trace_of,
)
from segformer.webapp.samples import samples
from segformer.webapp.visitor import Visitor

PAGE_SECONDS = 1.0
"""Importing torch blocks every other thread, so the browser first gets this long to fetch the page's files."""
LANGUAGE = "en"
SENTENCES_READ_AHEAD = 200
"""A longer essay is not read ahead. It goes through the queue, where the user sees its progress."""
LONGEST_PASTED = 30_000
"""In characters. The page does not send a longer text to be read ahead."""


@dataclass(frozen=True)
class Loading:
    activity: str = "Loading the model"
    done: int = 0
    total: int = 0
    finished: bool = False
    failure: str | None = None


class WarmUp:
    def __init__(self) -> None:
        self.state = Loading()
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def start(self) -> None:
        """Loads the English model. Does nothing when it is loaded or loading. After a failure it tries again."""
        with self._lock:
            if self._thread is None or self.state.failure:
                self.state = Loading()
                self._begin(threading.Timer(PAGE_SECONDS, self._load))

    def read_ahead(self, visitor: Visitor, project: Project, essay: Essay) -> None:
        """Starts computing the trace of a pasted text before the user clicks the button. It stores nothing."""
        if method_of(project) == "segformer":
            self._begin_if_idle(essay, lambda: _trace(visitor, project, essay))

    def propose_ahead(self, visitor: Visitor, essay_id: int, record: Record) -> None:
        """Starts the proposal that the editor is about to ask for. If it is quick, the editor opens with it."""
        if record == Record(essay=record.essay):
            self._begin_if_idle(record.essay, lambda: _propose(visitor, essay_id))

    def _begin_if_idle(self, essay: Essay, work: Callable[[], None]) -> None:
        """Runs `work` in the background, but only if the model is loaded and no other such work is running."""

        def attempt() -> None:
            with suppress(UserError):  # The editor's own request will raise it again, and show it.
                work()

        with self._lock:
            is_idle = self._thread is not None and not self._thread.is_alive() and not self.state.failure
            if is_idle and essay.language == LANGUAGE and len(essay) <= SENTENCES_READ_AHEAD:
                self._begin(threading.Thread(target=attempt))

    def _begin(self, thread: threading.Thread) -> None:
        self._thread = thread
        thread.name, thread.daemon = "warm-up", True
        thread.start()

    def _load(self) -> None:
        try:
            _warm_caches(self._tell)
        except Exception as error:
            self.state = Loading(finished=True, failure=str(error))
            if not isinstance(error, UserError):
                raise
        else:
            self.state = Loading(finished=True)

    def _tell(self, activity: str, done: int, total: int) -> None:
        self.state = Loading(activity, done, total)


def _warm_caches(progress: Progress) -> None:
    """Segments a sample in a temporary database, to fill the caches for the click that most visitors make first."""
    essay = sample_essay(next(sample for sample in samples() if sample.language == LANGUAGE))
    pasted_essay(essay.text)  # This loads the language detector.
    with closing(Database.in_memory()) as database:
        me = local_person(database)
        (added,) = add_records(database, me, default_project(database, me).id, [Record(essay=essay)])
        visitor = Visitor(database, me)
        _, proposal = first_proposal(visitor, read_essay(database, me, added.essay_id), progress)
        workspace = open_essay(database, me, added.essay_id)
        describe(segmenter_for_essay(visitor, workspace), essay, proposal.segmentation, Options())


def _trace(visitor: Visitor, project: Project, essay: Essay) -> None:
    segmenter = project_segmenter(visitor, project.id, essay.language)
    trace_of(segmenter, essay, Settings(**asdict(project_options(project))))


def _propose(visitor: Visitor, essay_id: int) -> None:
    first_proposal(visitor, read_essay(visitor.database, visitor.person, essay_id))


warm_up = WarmUp()
