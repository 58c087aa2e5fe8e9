"""Keeps a project's label classifier up to date, in a thread of the web server.

Nothing is stored in the database: the classifier is a function of the finished work, and takes a fraction of a second
to fit once the essays' vectors are known.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.labelled_work import Work, read_work
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.jobs.logs import log_fault
from segformer.model.labelling.features import Outline
from segformer.model.labelling.labeller import Labeller, common_labels
from segformer.model.methods import registry

if TYPE_CHECKING:
    from segformer.model.methods.segformer.segmenter import SegFormerSegmenter

MOST_ESSAYS = 400
"""It learns from so many of the latest essays. Accuracy has long stopped rising by then."""
BATCH = 30
"""Essays are read so many at a time. After a restart, the first of them give a classifier to go on with."""
PATIENCE_SECONDS = 0.5
"""How long a request waits for the newest classifier, before it takes an earlier one."""
PROJECTS_KEPT = 8
CLASSIFIERS_KEPT = 32


@dataclass(frozen=True, kw_only=True)
class Task:
    """All that decides a classifier."""

    work: tuple[Work, ...]
    scheme: tuple[str, ...]
    """The project's list of labels. If it is empty, the labels that people commonly use are learned."""
    levels: int
    model: str
    """The model that gives the sentence vectors."""


@dataclass(frozen=True)
class TrainedClassifier:
    labeller: Labeller
    outlines: Sequence[Outline] = ()
    """What it had to learn from, if that was too little."""


def encoder_for(database: Database, model: str) -> "SegFormerSegmenter":
    return registry.segformer_for("", model, disk_cache=not database.is_in_memory)


def classifier_for(database: Database, project_id: int, task: Task) -> tuple[TrainedClassifier | None, bool]:
    """The task's classifier, and whether it is still being trained.

    Until it is ready, one that was trained on a part of the same annotations stands in, if there is any.
    """
    with _lock:
        learners = _learners.setdefault(database, LRUCache(PROJECTS_KEPT))
        learner = learners.setdefault(project_id, _Learner(project_id))
    return learner.classifier_for(database, task)


class _Learner:
    def __init__(self, project_id: int) -> None:
        self._project_id = project_id
        self._learned: LRUCache[Task, TrainedClassifier] = LRUCache(CLASSIFIERS_KEPT)
        self._running: dict[Task, threading.Thread] = {}
        self._outlines: LRUCache[tuple[Work, str, int], list[Outline]] = LRUCache(2 * MOST_ESSAYS)
        self._working = threading.Lock()

    def classifier_for(self, database: Database, task: Task) -> tuple[TrainedClassifier | None, bool]:
        allowed, task = set(task.work), replace(task, work=task.work[:MOST_ESSAYS])
        with _lock:
            if known := self._learned.get(task):
                return known, False
            if task not in self._running:
                thread = threading.Thread(target=self._learn, args=(database, task), name="labels", daemon=True)
                self._running[task] = thread
                thread.start()
            thread = self._running[task]
        thread.join(PATIENCE_SECONDS)
        with _lock:
            alike = [each for each in self._learned if replace(each, work=task.work) == task]
            usable = [each for each in alike if allowed.issuperset(each.work)]
            best = max(usable, key=lambda each: (each == task, len(each.work)), default=None)
            return self._learned[best] if best else None, best != task

    def _learn(self, database: Database, task: Task) -> None:
        try:
            with self._working:
                if len(self._unread(task)) > BATCH:
                    self._fit(database, replace(task, work=task.work[:BATCH]))
                self._fit(database, task)
        except UserError as error:  # The next request tries again.
            log_fault(error)
        finally:
            with _lock:
                del self._running[task]

    def _unread(self, task: Task) -> list[Work]:
        return [work for work in task.work if self._outlines.get((work, task.model, task.levels)) is None]

    def _fit(self, database: Database, task: Task) -> None:
        unread, encoder = self._unread(task), encoder_for(database, task.model)
        encoder.warm_up()  # This also imports what the optimizer needs, which two threads must not do at once.
        for first in range(0, len(unread), BATCH):
            # The server reads this work as itself. `work_to_learn` has decided what the person may learn from.
            some = read_work(database, local_person(database), self._project_id, unread[first : first + BATCH])
            for work, (essay, segmentation) in some.items():
                self._outlines[work, task.model, task.levels] = encoder.outlines(
                    essay, segmentation.within(task.levels)
                )
        outlines = [each for work in task.work for each in self._outlines.get((work, task.model, task.levels), ())]
        scheme = task.scheme or common_labels(label for each in outlines for label in each.labels)
        labeller = Labeller.fit(outlines, scheme, may_abstain=True)
        with _lock:
            self._learned[task] = TrainedClassifier(labeller, () if labeller.labels else outlines)


_learners: WeakKeyDictionary[Database, LRUCache[int, _Learner]] = WeakKeyDictionary()
_lock = threading.Lock()
