"""The report of a fine-tuning, laid out for a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from segformer.cli.console import warn
from segformer.cli.segment_view import print_label_scores
from segformer.corpus.measures.bootstrap import Estimate
from segformer.corpus.measures.glossary import Measure
from segformer.model.training.finetuning.comparison import COMPARED, VERDICTS
from segformer.model.training.finetuning.report import Report


def print_report(report: Report) -> None:
    comparison = report.comparison
    out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    out.print(
        f"Fine-tuned {report.base} on {report.essays:,} essays in {report.seconds:.0f} s. "
        f"Threshold: {report.threshold}. Labels learned: {len(report.labels)}.\n"
    )
    if report.teaching:
        out.print(f"{report.teaching.note}\n")
    if comparison.essays:
        table = Table("", "Before", "After", "Change", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for measure, *figures in comparison.rows:
            table.add_row(measure.title, *_cells(measure, figures))
        for level, own in enumerate(report.by_level, 1):
            table.add_row(
                f"Pk, level {level}", *_cells(COMPARED["pk"], [own.before["pk"], own.after["pk"], own.change["pk"]])
            )
        out.print(table, soft_wrap=False)
        out.print(
            f"\nEssays held out: {comparison.essays:,}. Before is {report.compared_with}. Ranges are 95% intervals."
        )
        out.print("For edits and Pk, lower is better.")
    if comparison.labels:
        print_label_scores(comparison.labels.after)
    gain = f": it {comparison.gain}" if comparison.labels and comparison.is_offered else ""
    out.print(f"{VERDICTS[comparison.verdict]}{gain}.", style="bold")
    if comparison.warning:
        warn(comparison.warning)
    if report.left_out:
        warn(f"Essays left out for not being in English: {report.left_out:,}. --model multilingual takes them all.")


def _cells(measure: Measure, figures: list[Estimate]) -> list[str]:
    texts = (each.text(1, 100) if measure.percent else each.text(2, 1) for each in figures)
    return [text.replace(" (", "\n(") for text in texts]
