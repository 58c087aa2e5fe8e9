"""The card for a downloaded model: its base model, its fine-tuning data, its scores and the credits."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from segformer.annotations.identity.people import Person
from segformer.annotations.library.projects import Project, get_project
from segformer.annotations.model_versions import Version, list_versions, version_archive
from segformer.annotations.storage.database import Database
from segformer.corpus.counting import counted
from segformer.corpus.formats.marked_up.markup import as_markdown, markdown_table, quoted
from segformer.corpus.measures.glossary import ALL_LEVELS, down_to
from segformer.corpus.values.language import language_name
from segformer.corpus.writing.data_card import credits_of
from segformer.model.checkpoints.archive import CARD, files_in, zip_files
from segformer.model.checkpoints.checkpoint import CONFIG, SHIPPED_NAMES, Checkpoint
from segformer.model.training.finetuning.comparison import VERDICTS, Comparison
from segformer.model.training.finetuning.report import Report


@dataclass(frozen=True)
class _Base:
    name: str
    card: str | None


def archive_with_card(database: Database, actor: Person, project_id: int, version: Version) -> bytes:
    """A model that was uploaded keeps the card that it came with."""
    files = files_in(version_archive(database, actor, project_id, version.number))
    if version.report:
        report = Report.from_json(version.report)
        base = _base_of(database, actor, project_id, version, report, files)
        sections = [*_finetuning(get_project(database, actor, project_id), version, report, base), *_credits(base)]
    elif CARD in files:
        return zip_files(files)
    else:
        sections = [
            "It was uploaded without a card. Whoever made it can say what it learned from, and under what terms."
        ]
    languages = ", ".join(map(language_name, version.languages))
    opening = [
        f"# Model card: `{version.name}`",
        f"A SegFormer model that finds topic boundaries in {as_markdown(languages)}. Its hash is `{version.hash}`.",
        "Unzip it and run `segformer segment --model FOLDER`, or upload it on the Models page of SegFormer Studio.",
    ]
    return zip_files(files | {CARD: "\n\n".join([*opening, *sections]).encode() + b"\n"})


def _base_of(
    database: Database, actor: Person, project_id: int, version: Version, report: Report, own_files: Mapping[str, bytes]
) -> _Base:
    if version.base_number is None and report.base in SHIPPED_NAMES:
        # Match by encoder, not by name: up to release 0.2, `english` was the name of today's `english-fast`.
        encoder = json.loads(own_files[CONFIG])["encoder"]
        alike = (each for each in map(Checkpoint.open, SHIPPED_NAMES) if each.config.encoder == encoder)
        shipped = next(alike, Checkpoint.open(report.base))
        edition = "" if shipped.hash == report.base_hash else "another release of "
        return _Base(f"{edition}the shipped model `{shipped.name}`", (shipped.folder / CARD).read_text("utf-8"))
    kept = any(each.number == version.base_number for each in list_versions(database, actor, project_id))
    files = files_in(version_archive(database, actor, project_id, version.base_number or 0)) if kept else {}
    return _Base(as_markdown(report.base), files[CARD].decode(errors="replace") if CARD in files else None)


def _finetuning(project: Project, version: Version, report: Report, base: _Base) -> Iterator[str]:
    parts = "Its head and its encoder's adapter were" if report.adapter else "Its head was"
    work = "gold" if (version.report or {}).get("source") == "gold" else "finished annotations"
    yield "## Fine-tuning"
    yield (
        f"{parts} fine-tuned on {version.created_at:%Y-%m-%d} from {base.name} (hash `{report.base_hash}`), with seed "
        f"{report.seed}. It learned from the {work} of {counted(report.essays, 'essay')} in the corpus "
        f"“{as_markdown(project.publication.title or project.name)}”."
    )
    if report.teaching:
        yield as_markdown(report.teaching.note)
    yield from credits_of(project.publication)
    if report.labels:
        yield f"Its labels: {as_markdown(', '.join(report.labels))}."
    yield "## Scores"
    comparison = report.comparison
    if comparison.essays:
        yield (
            f"On {counted(comparison.essays, 'essay')} of that corpus that it did not learn from, with 95% intervals. "
            f"Against {as_markdown(report.compared_with)}: {VERDICTS[comparison.verdict].lower()}."
        )
        for scope, each in (*((down_to(n), c) for n, c in enumerate(report.by_level, 1)), (ALL_LEVELS, comparison)):
            yield markdown_table((scope if report.by_level else "measure", "before", "this model"), _scores(each))
    if comparison.warning:
        yield comparison.warning


def _scores(comparison: Comparison) -> Iterator[tuple[str, ...]]:
    for measure, *figures, _ in comparison.rows:
        yield measure.title, *(each.text(1, 100) if measure.percent else each.text() for each in figures)


def _credits(base: _Base) -> Iterator[str]:
    yield "## The base model"
    if base.card:
        yield "Its credits, terms and limits hold for this model too. This is its card:"
        yield quoted(base.card)
    else:
        yield "Its card is not at hand. Its credits and terms hold for this model too."
