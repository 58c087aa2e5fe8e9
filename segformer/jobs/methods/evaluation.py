"""Scores segmenters against a project's gold, beside its annotators and the baselines."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from segformer.annotations.campaign.overview import essays_seen_segmented
from segformer.annotations.identity.people import Person
from segformer.annotations.library.projects import get_project
from segformer.annotations.library.streaming import stream_records_with_ids
from segformer.annotations.model_versions import count_outdated_gold, finished_essays
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.measures.agreement import Opinions, mutual_scores
from segformer.corpus.measures.baselines import NO_BOUNDARY, baselines
from segformer.corpus.measures.glossary import ALL_LEVELS, down_to
from segformer.corpus.measures.label_scores import LabelScores
from segformer.corpus.measures.metrics import estimate, paired_difference, score
from segformer.corpus.measures.scored import all_as_scored, has_text
from segformer.corpus.measures.truth import outdated_gold_note
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.jobs.methods.contenders import Contender, Entry, answered_by_all, learned_by
from segformer.jobs.methods.report import Outcome, Report, Row, Table, finding
from segformer.model.methods.evaluation import label_scores
from segformer.model.segmenting.progress import Progress

GOLD_MEASURES = (
    *("pk", "window_diff", "boundary_similarity"),
    *("precision", "recall", "f1"),
    *("tolerant_precision", "tolerant_recall", "tolerant_f1"),
)
_BLIND = "Blind essays", "Nobody saw a proposal before working on these, so they favour no segmenter."
_ASSISTED = (
    "Assisted essays",
    "Someone who worked on these saw a proposal, in the editor, in judging or in Compare. People keep much of what is "
    "proposed, so these figures flatter the segmenter that proposed it, and the annotators’ agreement too.",
)


@dataclass(frozen=True)
class Case:
    """An essay and its reference segmentation."""

    record: Record
    reference: Segmentation
    seen_segmented: bool = False
    """Somebody who worked on it had seen a method's boundaries outside the editor, as in judging."""
    essay_id: int = 0

    @property
    def blind(self) -> bool:
        work = (each for each in self.record.annotations if each.finished)
        return not self.seen_segmented and all(each.proposal is None and not each.suggestions for each in work)


def cases_of(records: Iterable[Record], *, unvalidated: bool = False) -> list[Case]:
    """The essays with gold. With `unvalidated`, an essay's latest finished annotation stands in for missing gold."""
    cases = []
    for record in records:
        if has_text(record.essay) and (record.gold or (unvalidated and record.opinions)):
            reference = record.with_best_as_main().segmentation
            assert reference is not None
            cases.append(Case(record, reference))
    return cases


def essays_to_score(database: Database, actor: Person, project_id: int, *, unvalidated: bool = False) -> list[int]:
    """The ids of the essays with gold. With `unvalidated`, of all that somebody has finished."""
    return [
        essay_id for essay_id, _, has_gold in finished_essays(database, actor, project_id) if has_gold or unvalidated
    ]


def evaluate_project(
    database: Database,
    actor: Person,
    project_id: int,
    contenders: Sequence[Contender],
    progress: Progress | None = None,
    *,
    unvalidated: bool = False,
) -> Report:
    own = database, actor, project_id
    wanted = essays_to_score(*own, unvalidated=unvalidated)
    seen = essays_seen_segmented(*own)
    cases = [
        replace(case, seen_segmented=essay_id in seen, essay_id=essay_id)
        for essay_id, record in stream_records_with_ids(*own, wanted)
        for case in cases_of([record], unvalidated=unvalidated)
    ]
    return evaluate(get_project(*own).name, cases, contenders, progress, outdated=count_outdated_gold(*own))


def evaluate(
    project: str,
    cases: Sequence[Case],
    contenders: Sequence[Contender],
    progress: Progress | None = None,
    *,
    outdated: int = 0,
) -> Report:
    """One table for the blind essays and one for the assisted ones, if there are any.

    Where the segmenters propose levels, each has a table for every coarser level before it. `outdated` is the number of
    essays whose gold was left out.
    """
    on_outdated = f" {outdated_gold_note(outdated)}" if outdated else ""
    if not cases:
        raise UserError(f"There is no essay with gold to score against: validate some first.{on_outdated}")
    learned = learned_by(contenders)
    left_out = [case for case in cases if case.record.essay.is_among(learned)]
    cases = [case for case in cases if not case.record.essay.is_among(learned)]
    if not cases:
        raise UserError("A chosen model was fine-tuned on all these essays, so they cannot test it: finish others.")
    entries = [contender.run([case.record for case in cases], progress) for contender in contenders]
    answered, missing = answered_by_all(entries, len(cases))
    on_missing = f" {missing} Those are left out for every segmenter." if missing else ""
    levels = max((contender.options.levels for contender in contenders), default=1)
    tables = []
    for blind, (title, note) in ((True, _BLIND), (False, _ASSISTED)):
        if chosen := {number: cases[number] for number in answered if cases[number].blind == blind}:
            note += on_outdated + on_missing
            if known := sum(case.blind == blind for case in left_out):
                note += f" Left out for every segmenter: {known:,} that a chosen model was fine-tuned on."
            own = chosen, entries
            tables += [_table(f"{title}: {down_to(level).lower()}", note, *own, level) for level in range(1, levels)]
            table = _table(f"{title}: {ALL_LEVELS.lower()}" if levels > 1 else title, note, *own)
            tables.append(replace(table, labels=_labels(chosen, contenders, entries)))
    return Report(title="Evaluation against gold", project=project, tables=tuple(tables))


def _table(
    title: str, note: str, chosen: Mapping[int, Case], entries: Sequence[Entry], level: int | None = None
) -> Table:
    """`chosen` holds the table's cases, by their place in the entries."""
    cases = list(chosen.values())
    essays = [case.record.essay for case in cases]
    references = all_as_scored(essays, (case.reference.with_levels_from_paths() for case in cases), level)
    methods = {each.name: all_as_scored(essays, (each.segmentations[at] for at in chosen), level) for each in entries}
    trivial = baselines(essays)
    rows = [Row(each.name, estimate(references, methods[each.name]), detail=each.detail) for each in entries]
    opinions = [Opinions.of(case.record).at(level) if level else Opinions.of(case.record) for case in cases]
    if among_people := mutual_scores(opinions):
        detail = f"against each other, on {sum(each.comparable for each in opinions):,} of these essays"
        rows.append(Row("Annotators", among_people, "people", detail))
    rows += [
        Row(name.capitalize(), estimate(references, each), "baseline", "baseline") for name, each in trivial.items()
    ]
    if stand_ins := sum(case.record.gold is None for case in cases):
        note += f" In {stand_ins:,} of them, the latest finished annotation stands in for the gold."
    return Table(
        title=title,
        note=note,
        essays=len(cases),
        k=score(references, trivial[NO_BOUNDARY]).k,
        measures=GOLD_MEASURES,
        rows=tuple(rows),
        findings=_findings(references, methods, trivial),
        outcomes=tuple(
            Outcome(
                essay_id=case.essay_id,
                is_gold=case.record.gold is not None,
                sentences=references[number].sentence_count,
                reference=references[number].boundaries,
                found={name: found[number].boundaries for name, found in methods.items()},
            )
            for number, case in enumerate(cases)
        ),
    )


def _labels(
    chosen: Mapping[int, Case], contenders: Sequence[Contender], entries: Sequence[Entry]
) -> dict[str, LabelScores]:
    found = {}
    for contender, entry in zip(contenders, entries, strict=True):
        cases = [(case.record.essay, case.reference, entry.segmentations[at]) for at, case in chosen.items()]
        if scores := label_scores(cases, contender.options, contender.model, disk_cache=True):
            found[entry.name] = scores
    return found


def _findings(
    references: Sequence[Segmentation],
    methods: Mapping[str, Sequence[Segmentation]],
    trivial: Mapping[str, Sequence[Segmentation]],
) -> tuple[str, ...]:
    """Compares the best segmenter with the second best, and with the best baseline."""
    everything = {**methods, **trivial}
    ranked = sorted(everything, key=lambda name: score(references, everything[name]).pk)
    if not (leaders := [name for name in ranked if name in methods]):
        return ()
    best, rivals = leaders[0], [*leaders[1:2], next(name for name in ranked if name in trivial)]
    return tuple(
        finding(best, rival, "pk", paired_difference(references, everything[best], everything[rival])["pk"])
        for rival in rivals
    )
