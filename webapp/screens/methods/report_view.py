"""A report on a page, with its downloads."""

import streamlit as st

from segformer.corpus.measures.glossary import INTERVALS, MEASURES, caution
from segformer.corpus.measures.label_scores import LabelScores
from segformer.jobs.methods.report import Report, Table, as_csv
from segformer.webapp.parts import figures, panels
from segformer.webapp.parts.component import ASSETS
from segformer.webapp.parts.templates import macros, render

_GLOSSARY = {"MEASURES": MEASURES, "INTERVALS": INTERVALS, "caution": caution}
_COLOURS = {"method": figures.ACCENT, "people": figures.GOOD, "baseline": figures.NEUTRAL}


def show_report(report: Report, file_name: str, charted: tuple[str, ...]) -> None:
    """Shows the report's tables and downloads. The `charted` measures get a chart in every table that has them."""
    st.html(ASSETS / "report.css")
    parts = macros("report-parts.html", **_GLOSSARY)
    for table in report.tables:
        panels.section(table.title, table.note)
        show_findings(table)
        if set(charted) <= set(table.measures):
            for column, measure in zip(st.columns(len(charted), gap="large"), charted, strict=True):
                with column:
                    _chart(table, measure)
        show_figures(table)
        for name, scores in table.labels.items():
            show_label_scores(name, scores)
    with st.expander("What the figures mean"):
        st.html(str(parts.glossary(report.measures)))
    with st.container(horizontal=True):
        for kind, content, mime in (("CSV", as_csv(report), "text/csv"), ("HTML", as_html(report), "text/html")):
            name = f"{file_name}.{kind.lower()}"
            st.download_button(f"Download {kind}", content, name, mime, icon=":material/download:", on_click="ignore")


def show_findings(table: Table) -> None:
    st.html(str(macros("report-parts.html", **_GLOSSARY).findings(table)))


def show_figures(table: Table) -> None:
    st.html(str(macros("report-parts.html", **_GLOSSARY).figures(table)))


def show_label_scores(name: str, scores: LabelScores) -> None:
    st.html(ASSETS / "report.css")
    st.html(str(macros("report-parts.html", **_GLOSSARY).labels(name, scores)))


def as_html(report: Report) -> bytes:
    """A page that needs no other file and runs no script."""
    stylesheet = (ASSETS / "report.css").read_text(encoding="utf-8")
    return render("report.html", report=report, stylesheet=stylesheet, **_GLOSSARY).encode()


def _chart(table: Table, name: str) -> None:
    measure = MEASURES[name]
    panels.caption(f"{measure.title}: {'lower' if measure.lower_is_better else 'higher'} is better", measure.meaning)
    chart = figures.interval_figure(
        [row.name for row in table.rows],
        [row.figures[name] for row in table.rows],
        [_COLOURS[row.kind] for row in table.rows],
    )
    figures.show(chart, key=f"{table.title}-{name}")
