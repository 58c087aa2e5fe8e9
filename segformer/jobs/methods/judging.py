"""Starts a round of judging, and reports what its judges found."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from segformer.annotations.campaign.judgements import Results, Round, create_round, judgeable_essays
from segformer.annotations.identity.people import Person
from segformer.annotations.library.streaming import stream_records_with_ids
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.measures.judging import judges_agreement, validated_difference, validated_scores
from segformer.corpus.measures.scored import as_scored, without_excluded
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.jobs.methods.contenders import Contender, answered_by_all, learned_by
from segformer.jobs.methods.report import Report, Row, Table, finding
from segformer.model.segmenting.progress import Progress


def start_round(
    database: Database,
    actor: Person,
    project_id: int,
    name: str,
    contenders: Sequence[Contender],
    essay_count: int,
    progress: Progress | None = None,
) -> Round:
    """Segments a random sample of the project's essays with every contender, for its members to judge.

    Excluded sentences are taken out first, so that neither the contenders nor the judges see them.
    """
    eligible, _ = judgeable_essays(database, actor, project_id)
    learned = learned_by(contenders)
    waiting = iter(random.sample(eligible, len(eligible)))
    from_file = {each.name for each in contenders if each.from_file}
    records: dict[int, Record] = {}
    while drawn := list(islice(waiting, essay_count - len(records))):
        for essay_id, record in stream_records_with_ids(database, actor, project_id, drawn):
            is_new = len(record.essay) - len(record.essay.excluded) > 1 and not record.essay.is_among(learned)
            if is_new and from_file <= record.predictions.keys():
                records[essay_id] = _as_judged(record)
    if not records:
        predicted = " They also need a prediction from each chosen file." if from_file else ""
        raise UserError(
            "A round needs essays of two sentences or more that are not blind and that no chosen model was "
            f"fine-tuned on.{predicted}"
        )
    ids = random.sample(list(records), len(records))
    entries = [contender.run([records[each] for each in ids], progress) for contender in contenders]
    proposed = {
        ids[number]: (records[ids[number]].essay, [entry.segmentations[number] for entry in entries])
        for number in answered_by_all(entries, len(ids))[0]
    }
    details = {entry.name: f"{entry.detail}. {entry.missing}" if entry.missing else entry.detail for entry in entries}
    return create_round(database, actor, project_id, name, details, proposed)


def _as_judged(record: Record) -> Record:
    """The essay and its predictions, without the excluded sentences."""
    predictions = (
        Proposal(segmentation=as_scored(each.segmentation, record.essay.excluded), method=name, settings=each.settings)
        for name, each in record.predictions.items()
    )
    return Record(essay=without_excluded(record.essay), proposals=tuple(predictions))


def essays_by_judge(results: Results) -> Counter[str]:
    return Counter(judge for essay in results.judged for judge in essay.by_judge)


def judging_report(project: str, name: str, results: Results) -> Report | None:
    """None until a judge has finished an essay."""
    if not results.judged:
        return None
    rows = [
        Row(method, validated_scores(results.judged, method), detail=detail)
        for method, detail in results.methods.items()
    ]
    best, second, *_ = sorted(rows, key=lambda row: -(row.figures["validated_f1"].value or 0))
    lead = validated_difference(results.judged, best.name, second.name)["validated_f1"]
    tables = [
        Table(
            title="What the judges found",
            note="They rated every boundary without knowing whose it was, and marked those that no segmenter found.",
            essays=len(results.judged),
            measures=tuple(best.figures),
            rows=tuple(rows),
            findings=(finding(best.name, second.name, "validated_f1", lead),),
        )
    ]
    if agreement := judges_agreement(results.judged):
        judges = ", ".join(sorted(essays_by_judge(results)))
        tables.append(
            Table(
                title="How far the judges agree",
                note="The less they agree, the more the figures above depend on who judged.",
                essays=sum(len(essay.by_judge) > 1 for essay in results.judged),
                measures=tuple(agreement),
                rows=(Row("Judges", agreement, "people", judges),),
            )
        )
    return Report(title=f"Evaluation by judgement: {name}", project=project, tables=tuple(tables))
