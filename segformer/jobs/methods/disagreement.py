"""Proposals by a second method, so that essays can be ordered by how much two methods disagree."""

from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice

from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.people import Person
from segformer.annotations.jobs import Job
from segformer.annotations.library.other_methods import add_other_proposal, essays_without, prediction_names
from segformer.annotations.library.projects import Project, Seen, get_project, update_project
from segformer.annotations.library.streaming import stream_records_with_ids
from segformer.annotations.storage.database import Database
from segformer.jobs.guidance import with_project_guidance
from segformer.jobs.models import project_model, project_options
from segformer.jobs.proposals import PROPOSING
from segformer.jobs.queue import submit
from segformer.model.methods.protocol import MethodError
from segformer.model.methods.registry import method_named, try_for_all
from segformer.model.segmenting.progress import Progress

ESSAYS_AT_ONCE = 24


def set_method_to_compare(
    database: Database, actor: Person, project_id: int, *, versus: str, seen: Seen | None = None
) -> Project:
    """Chooses the method, or the predictions, that the queue compares each essay's proposal with."""
    if versus not in prediction_names(database, actor, project_id):
        method_named(versus)
    defaults = replace(get_project(database, actor, project_id).proposal_defaults, versus=versus)
    return update_project(database, actor, project_id, seen=seen, proposal_defaults=defaults)


def request_other_proposals(database: Database, actor: Person, project_id: int, method: str) -> Job:
    """Has a worker call `propose_with_other`."""
    return submit(database, actor, project_id, "propose", {"method": method_named(method).name})


def propose_with_other(database: Database, actor: Person, project_id: int, progress: Progress, *, method: str) -> None:
    """Stores this method's proposal for each essay that has none by it. What people start from stays as it is."""
    own = database, actor, project_id
    chosen = with_project_guidance(*own, method_named(method))
    wanted = [essay_id for essay_id, _ in essays_without(*own, method)]
    options = project_options(get_project(*own))
    waiting = ((essay_id, record.essay) for essay_id, record in stream_records_with_ids(*own, wanted))
    done, failures = 0, []
    progress(PROPOSING, done, len(wanted))
    for language, some in groupby(waiting, lambda pair: pair[1].language):
        model = project_model(*own, language) if chosen.uses_model else None
        while batch := dict(islice(some, ESSAYS_AT_ONCE)):
            answers = try_for_all(list(batch.values()), options, chosen, model, disk_cache=True)
            for (essay_id, essay), answer in zip(batch.items(), answers, strict=True):
                if isinstance(answer, MethodError):
                    failures.append(answer)
                else:
                    with suppress(NotFoundError):  # It was deleted meanwhile.
                        add_other_proposal(database, actor, essay_id, answer, essay)
                done += 1
                progress(PROPOSING, done, len(wanted))
    if failures:
        raise MethodError.summary(failures, len(wanted))
