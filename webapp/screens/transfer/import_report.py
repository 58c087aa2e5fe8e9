"""The list of an import's files: a preview before the import, and a report after it."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from segformer.corpus.counting import counted
from segformer.corpus.values.language import language_name
from segformer.corpus.values.record import Record
from segformer.jobs.importing import FileReport

Row = tuple[FileReport, Record | None]
"""A file's report, and its first essay if that is to be shown."""

MOST_FILES = 100
_MOST_MESSAGES = 5
_MOST_SENTENCES = 8


def show_files(rows: Sequence[Row]) -> None:
    """Lists the files, those with errors first. The full report can be downloaded when the page shows only a part."""
    ordered = sorted(rows, key=lambda row: (not row[0].errors, not row[0].warnings))
    st.html(f'<div class="sf-files">{"".join(_file(*row) for row in ordered[:MOST_FILES])}</div>')
    if len(rows) > MOST_FILES:
        st.caption(f"And {counted(len(rows) - MOST_FILES, 'more file')}.")
    if len(rows) > MOST_FILES or any(report.errors or report.warnings for report, _ in rows):
        text = "".join(f"{report.name}: {line}\n" for report, _ in ordered for line in _lines(report))
        st.download_button(
            "Save the whole report",
            text,
            "import-report.txt",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )


def _lines(report: FileReport) -> list[str]:
    return [*filter(None, [report.summary()]), *report.errors, *report.all_warnings()]


def _file(report: FileReport, first: Record | None) -> str:
    state, icon = (
        ("bad", "error") if report.errors else ("warn", "warning") if report.warnings else ("good", "check_circle")
    )
    messages = [*(("bad", each) for each in report.errors), *(("warn", each) for each in report.all_warnings())]
    if len(messages) > _MOST_MESSAGES:
        messages[_MOST_MESSAGES:] = [("", f"And {len(messages) - _MOST_MESSAGES:,} more, in the whole report.")]
    return (
        f'<div class="sf-file"><span class="sf-icon {state}" aria-hidden="true">{icon}</span><div>'
        f'<b>{escape(report.name)}</b> <span class="facts">{escape(report.summary() or "not read")}</span>'
        + "".join(f'<p class="{kind}">{escape(message)}</p>' for kind, message in messages)
        + (_opening(first) if first else "")
        + "</div></div>"
    )


def _opening(record: Record) -> str:
    """A preview of the essay's first sentences, with headings and boundaries."""
    essay = record.essay
    boundaries = record.segmentation.boundaries if record.segmentation else ()
    sentences = "".join(
        f'<li class="{"heading" * (number in essay.headings)} {"boundary" * (number in boundaries)}" dir="auto">'
        f"{escape(sentence[:400])}</li>"
        for number, sentence in enumerate(essay.sentences[:_MOST_SENTENCES])
    )
    kept = f"<p>Kept as metadata: {escape(', '.join(essay.metadata)[:400])}</p>" if essay.metadata else ""
    start = f"{essay.name[:80]} ({language_name(essay.language)}): {essay.text[:200]}"
    return f"<details><summary>{escape(start)}</summary><ol>{sentences}</ol>{kept}</details>"
