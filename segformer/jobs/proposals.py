"""Makes proposals for a project's essays, with its default settings and its active model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice

from segformer.annotations.editor.proposals import add_proposal, essays_lacking_proposal, withdraw_proposal
from segformer.annotations.errors import NotFoundError
from segformer.annotations.identity.people import Person
from segformer.annotations.library.projects import Project, Seen, get_project, update_project
from segformer.annotations.library.selection import open_to_proposals
from segformer.annotations.library.streaming import stream_records_with_ids
from segformer.annotations.model_versions import UnstartedEssay, unstarted_essays
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import PARAGRAPHS, Proposal
from segformer.jobs.guidance import cost_of, with_project_guidance
from segformer.jobs.models import project_model, project_options
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.cost import Cost
from segformer.model.methods.paragraphs import paragraph_proposal
from segformer.model.methods.protocol import Method, MethodError, Segmenter
from segformer.model.methods.registry import default_model, method_named, methods, segmenter_for, try_for_all
from segformer.model.segmenting.options import Options
from segformer.model.segmenting.progress import Progress

PROPOSING = "Proposing boundaries"
REMOTE_BATCH = 24
"""A method that sends text elsewhere gets so many essays at once, so that its requests can overlap."""


def set_proposal_defaults(
    database: Database, actor: Person, project_id: int, *, seen: Seen | None = None, **changes: str | bool
) -> Project:
    """`changes` are fields of `ProposalDefaults`. Existing proposals are kept."""
    project = get_project(database, actor, project_id)
    defaults = replace(project.proposal_defaults, **changes)  # type: ignore[arg-type]
    method_named(defaults.method)
    project_options(replace(project, proposal_defaults=defaults))
    return update_project(database, actor, project_id, seen=seen, proposal_defaults=defaults)


def proposal_for(
    database: Database,
    actor: Person,
    project_id: int,
    essay: Essay,
    progress: Progress | None = None,
    *,
    disk_cache: bool = False,
    segformer: Callable[[Options], Proposal] | None = None,
) -> Proposal | None:
    """The starting proposal for an essay of this project, or None. `segformer` overrides how SegFormer is run."""
    project = get_project(database, actor, project_id)
    defaults, options = project.proposal_defaults, project_options(project)
    if defaults.start == "empty":
        return None
    if defaults.start == "paragraphs":
        return paragraph_proposal(essay, project.levels)
    if segformer and defaults.method == "segformer":
        return segformer(options)
    method = method_named(defaults.method)
    segmenter = segmenter_in(database, actor, project_id, method, essay.language, progress, disk_cache=disk_cache)
    return next(segmenter.propose([essay], options, progress))


def segmenter_in(
    database: Database,
    actor: Person,
    project_id: int,
    method: Method,
    language: str,
    progress: Progress | None = None,
    *,
    disk_cache: bool = False,
) -> Segmenter:
    """The method as this project runs it: with the project's own version of the model, or with its guidelines."""
    model = project_model(database, actor, project_id, language) if method.uses_model else None
    return segmenter_for(
        with_project_guidance(database, actor, project_id, method), language, model, progress, disk_cache=disk_cache
    )


def propose_for_project(
    database: Database,
    actor: Person,
    project_id: int,
    progress: Progress | None = None,
    *,
    renew: bool = False,
    essay_ids: Iterable[int] | None = None,
) -> int:
    """Gives a proposal to each essay that lacks one, or else to the `essay_ids` that are open to one. Says how many.

    With `renew`, essays that nobody has begun also get one when theirs is another model's. No annotation changes.
    Each is stored as it is made. A model that cannot be loaded is reported at the end, so that it does not hold up
    the essays of another. So are the essays that the method failed on.
    """
    own = database, actor, project_id
    wanted = set(essays_lacking_proposal(*own) if essay_ids is None else open_to_proposals(*own, essay_ids).essay_ids)
    if renew:
        wanted |= outdated_essays(database, actor, project_id)
    report = progress or (lambda *_: None)
    report(PROPOSING, 0, len(wanted))
    faults: dict[str, UserError] = {}
    failures: list[MethodError] = []
    waiting = (
        (id, each.essay) for id, each in stream_records_with_ids(*own, wanted) if each.essay.language not in faults
    )
    done = 0
    # The defaults are read again and again, because another model or method may be chosen while this runs.
    while batch := dict(islice(waiting, REMOTE_BATCH if remote_method_of(get_project(*own)) else 1)):
        answers = _answers_for(*own, list(batch.values()), _counting_essays(report, done, len(wanted)))
        for (essay_id, essay), answer in zip(batch.items(), answers, strict=False):
            if isinstance(answer, MethodError):
                failures.append(answer)
            elif isinstance(answer, UserError):
                faults[essay.language] = answer
                break
            elif answer:
                with suppress(NotFoundError):  # It was deleted meanwhile.
                    add_proposal(database, actor, essay_id, answer, essay=essay)
            done += 1
            report(PROPOSING, done, len(wanted))
    if faults:
        raise next(iter(faults.values()))
    if failures:
        raise MethodError.summary(failures, len(wanted))
    return len(wanted)


def _answers_for(
    database: Database, actor: Person, project_id: int, essays: Sequence[Essay], progress: Progress
) -> Iterator[Proposal | UserError | None]:
    """For each essay, what `proposal_for` gives or raises. It ends at an error that is not a `MethodError`."""
    own, disk_cache = (database, actor, project_id), not database.is_in_memory
    try:
        project = get_project(*own)
        if method := remote_method_of(project):
            options = project_options(project)
            yield from try_for_all(
                essays, options, with_project_guidance(*own, method), progress=progress, disk_cache=disk_cache
            )
            return
        for essay in essays:
            try:
                yield proposal_for(*own, essay, progress, disk_cache=disk_cache)
            except MethodError as error:
                yield error
    except UserError as error:
        yield error


def remote_method_of(project: Project) -> Method | None:
    """The method that its defaults name, if that sends text elsewhere."""
    method = methods().get(method_of(project) or "")
    return method if method and method.remote else None


def cost_of_proposals(database: Database, actor: Person, project_id: int, essay_ids: Sequence[int]) -> Cost | None:
    """What proposals for these essays would cost. None if the project's method is free."""
    own = database, actor, project_id
    project = get_project(*own)
    method = remote_method_of(project)
    return cost_of(*own, with_project_guidance(*own, method), essay_ids, project_options(project)) if method else None


def outdated_essays(database: Database, actor: Person, project_id: int) -> set[int]:
    """The essays that nobody has begun, and whose proposal is by the project's method but not its active model."""
    method = method_of(get_project(database, actor, project_id))

    @cache
    def hash_for(language: str) -> str:
        return Checkpoint.open(project_model(database, actor, project_id, language) or default_model(language)).hash

    own = (each for each in unstarted_essays(database, actor, project_id) if each.method == method)
    by_model = (each for each in own if method == "segformer" or each.model_hash)
    return {each.id for each in by_model if each.model_hash != hash_for(each.language)}


def essays_off_defaults(database: Database, actor: Person, project_id: int) -> list[int]:
    """The essays that nobody has begun, and whose proposal does not match the project's defaults."""
    project = get_project(database, actor, project_id)
    return [each.id for each in unstarted_essays(database, actor, project_id) if not _follows(each, project)]


def start_empty(database: Database, actor: Person, project_id: int) -> None:
    """Withdraws the proposals of the essays that nobody has begun."""
    for essay in unstarted_essays(database, actor, project_id):
        if essay.method:
            with suppress(NotFoundError):
                withdraw_proposal(database, actor, essay.id)


def method_of(project: Project) -> str | None:
    """The `method` of the proposals that the project's defaults give."""
    defaults = project.proposal_defaults
    return {"method": defaults.method, "paragraphs": PARAGRAPHS, "empty": None}[defaults.start]


def _follows(essay: UnstartedEssay, project: Project) -> bool:
    if essay.method != method_of(project):
        return False
    if essay.settings is None:
        return True
    settings, defaults = essay.settings, project.proposal_defaults
    # The method auto records the granularity and threshold that it chose, not those that were asked for.
    is_left = essay.method == "auto" and settings.get("threshold") is not None
    granularity = "auto" if is_left else settings.get("granularity", "auto")
    return settings.get("levels", 1) == project.levels and (
        defaults.start == "paragraphs" or granularity == defaults.granularity
    )


def _counting_essays(report: Progress, essays_done: int, essays: int) -> Progress:
    """Wraps the callback so that progress on one essay's sentences shows as a single bar over all essays."""

    def relay(activity: str, done: int, total: int) -> None:
        if activity == "Reading sentences":
            report(PROPOSING, essays_done, essays)
        else:
            report(activity, done, total)

    return relay
