"""`segformer agreement`."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from segformer.corpus.errors import UserError

if TYPE_CHECKING:
    from segformer.corpus.measures.agreement import Agreement, Opinions
    from segformer.corpus.measures.campaign_agreement import CampaignAgreement

commands = typer.Typer()

_ROWS_SHOWN = 10


@commands.command()
def agreement(
    file: Annotated[
        Path | None, typer.Argument(help="A file with several people's annotations, or segeval's JSON.")
    ] = None,
    project: Annotated[str | None, typer.Option(help="A project, in place of a file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object, with fractions.")] = False,
) -> None:
    """Measure how far annotators agree."""
    from segformer.corpus.measures.campaign_agreement import campaign_agreement
    from segformer.corpus.reading.opinion_files import read_opinions

    if file is not None and project is None:
        found = campaign_agreement(read_opinions(file))
    elif project is not None and file is None:
        found = campaign_agreement(*_opinions_in(project))
    else:
        raise UserError("Give either a FILE or --project NAME.")
    if found is None:
        raise UserError(f"{file or project}: No essay of two sentences or more has been finished by two annotators.")
    if as_json:
        print(json.dumps(_as_json(found), ensure_ascii=False))
    else:
        _print_tables(found)


def _opinions_in(project: str) -> "tuple[list[Opinions], int]":
    """Returns the project's annotations and its number of levels."""
    from segformer.annotations.campaign.overview import overview, project_opinions
    from segformer.annotations.identity.people import local_person
    from segformer.annotations.library.projects import find_project
    from segformer.annotations.storage.database import Database

    database = Database.open(create=False)
    actor = local_person(database)
    found = find_project(database, actor, project)
    where = database, actor, found.id
    opinions, names = project_opinions(*where), overview(*where).names
    return [replace(each, essay=names.get(int(each.essay), each.essay)) for each in opinions], found.levels


def _as_json(found: "CampaignAgreement") -> dict[str, Any]:
    from segformer.corpus.measures.glossary import LABEL_MEASURES

    by_level = [{"level": level, **_boundaries_json(each)} for level, each in found.by_level.items()]
    labels = [
        {
            "level": level,
            **_figures_json(each, LABEL_MEASURES),
            "essays": each.essays,
            "sentences": each.sentences,
            "confusions": [confusion._asdict() for confusion in each.confusions],
        }
        for level, each in found.labels.items()
    ]
    optional = {"by_level": by_level, "labels": labels}
    return _boundaries_json(found.overall) | {name: parts for name, parts in optional.items() if parts}


def _boundaries_json(found: "Agreement") -> dict[str, Any]:
    from segformer.corpus.measures.glossary import AGREEMENT_MEASURES

    return {
        **_figures_json(found, AGREEMENT_MEASURES),
        "k": found.k,
        "essays": len(found.essays),
        "annotators": found.annotators,
        "pairs": [asdict(pair) for pair in found.pairs],
        "by_essay": [asdict(essay) for essay in found.essays],
    }


def _figures_json(found: object, measures: Iterable[str]) -> dict[str, Any]:
    estimates = {name: getattr(found, name) for name in measures}
    return {
        **{name: each.value for name, each in estimates.items()},
        "intervals": {name: None if each.low is None else [each.low, each.high] for name, each in estimates.items()},
    }


def _print_tables(whole: "CampaignAgreement") -> None:
    from segformer.corpus.measures.glossary import AGREEMENT_MEASURES, ALL_LEVELS, LABEL_MEASURES, down_to

    found = whole.overall
    tables = [_figures(down_to(level), each, AGREEMENT_MEASURES) for level, each in whole.by_level.items()]
    tables.append(_figures(ALL_LEVELS if whole.by_level else "Agreement", found, AGREEMENT_MEASURES))
    pairs = _table("Pair", "Essays", "Similarity", "Pk", "WindowDiff")
    for pair in found.pairs:
        shares = (f"{share:.1%}" for share in (pair.boundary_similarity, pair.pk, pair.window_diff))
        pairs.add_row(" and ".join(pair.annotators), f"{pair.essays:,}", *shares)
    essays = _table("Most disagreement", "Annotators", "Similarity", "Disputed gaps")
    for essay in found.essays[:_ROWS_SHOWN]:
        essays.add_row(essay.essay, str(essay.annotators), f"{essay.boundary_similarity:.1%}", str(essay.disputed))
    tables += [pairs, essays]
    for level, labels in whole.labels.items():
        tables.append(_figures(whole.title_of_labels(level), labels, LABEL_MEASURES))
        if labels.confusions:
            tables.append(confused := _table("Most confused", "Sentences"))
            for names, sentences in labels.confusions[:_ROWS_SHOWN]:
                confused.add_row(" and ".join(map(repr, names)), f"{sentences:,}")
    summary = f"Essays compared: {len(found.essays):,}. Annotators: {len(found.annotators):,}."
    Console(markup=False, highlight=False, emoji=False).print(summary, *tables)


def _figures(heading: str, found: Any, measures: Iterable[str]) -> Table:
    from segformer.corpus.measures.glossary import MEASURES

    table = _table(heading, "Value", "95% interval")
    for name in measures:
        measure, estimate = MEASURES[name], getattr(found, name)
        title = f"{measure.title} (k = {found.k:.1f}; lower is better)" if measure.lower_is_better else measure.title
        table.add_row(title, measure.number(estimate.value), measure.interval(estimate))
    return table


def _table(first: str, *numbers: str) -> Table:
    return Table(Column(first, overflow="fold"), *(Column(each, justify="right") for each in numbers), box=box.SIMPLE)
