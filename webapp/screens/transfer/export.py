"""Export: choose a format, whose segmentation and which essays, see a summary, and download it."""

from html import escape
from typing import Any

import streamlit as st

from segformer.annotations.campaign.overview import overview
from segformer.annotations.library.essays import list_essays
from segformer.annotations.library.projects import Project
from segformer.annotations.library.streaming import project_snapshot
from segformer.corpus.counting import counted
from segformer.corpus.values.language import LANGUAGE_NAMES, language_name
from segformer.corpus.values.partition import SUBSETS
from segformer.corpus.values.segmentation import LEVELS
from segformer.corpus.writing.contents import Contents
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import FORMATS, Format
from segformer.corpus.writing.options import MEANINGS, MIN_DURATION, ExportOptions
from segformer.jobs.exporting import survey_project
from segformer.webapp.parts.component import ASSETS
from segformer.webapp.parts.widgets import empty_state, how_to_add_essays, project_header
from segformer.webapp.routes.downloads import export_address, selected
from segformer.webapp.screens.transfer.publication import publication_form
from segformer.webapp.visitor import Visitor

_WHOSE = {
    "best": ("The best there is", "The gold, else finished work, else imported boundaries, else the model's."),
    "gold": ("Gold", "Only essays that a validator has settled."),
    "everybody": ("Everybody's", "Every finished annotation and the gold, each marked with who made it."),
    "annotator": ("One annotator's", "Only the essays that this person has finished."),
    "model": ("The model's", "Its latest proposal, without anybody's corrections."),
}
_LEVEL = "export-level"
_SHARES = ("80/10/10", "70/15/15", "90/5/5", "60/20/20")
_UNITS = {"code-points": "Code points (Python)", "utf-16": "UTF-16 units (JavaScript, Java)"}


def show(visitor: Visitor) -> None:
    st.html(ASSETS / "transfer.css")
    project = project_header(visitor, "Export", "Take the corpus to the tool that needs it next.")
    total = list_essays(visitor.database, visitor.person, project.id, limit=0).total
    if not total:
        empty_state("Nothing to export yet", how_to_add_essays(visitor))
        return
    selection = st.query_params.get("selection", "")
    essay_ids = selected(visitor, project.id, selection)
    with st.container(horizontal=True, vertical_alignment="center"):
        if essay_ids is not None:
            st.markdown(f"Only the **{counted(len(essay_ids), 'essay')}** selected in the library.", width="content")
            st.button("Export all essays", type="tertiary", icon=":material/close:", on_click=_forget_selection)
    choices, result = st.columns([5, 3], gap="large")
    with choices, st.container(key="export-choices"):
        with st.container():
            chosen = _format()
            # The level menu is filled last, since only the summary shows whether imported work has more levels than the
            # project.
            levels, level = st.container(), st.session_state.get(_LEVEL) or None
            chosen |= _whose(visitor, project) | _essays() | _private(visitor, project) | _package()
        publication_form(visitor, project)
    options = ExportOptions(**chosen, level=level)
    with result, st.container(key="export-result"):
        contents = _result(visitor, project, options, total, selection, essay_ids)
    with levels:
        is_nested = level or contents.flattened or contents.segments_by_level
        _level_menu(FORMATS[options.format], LEVELS if is_nested else LEVELS[: project.levels])


def _forget_selection() -> None:
    st.query_params.pop("selection", None)


def _format() -> dict[str, Any]:
    name = st.pills(
        "Format", FORMATS, default="jsonl", required=True, format_func=lambda n: FORMATS[n].title, wrap=True
    )
    st.caption(FORMATS[name].purpose)
    if FORMATS[name].needs_times:
        about = "A shorter chapter joins its neighbour. YouTube needs 10 seconds, and three chapters."
        seconds = st.number_input("Shortest chapter, in seconds", 0, value=MIN_DURATION, step=10, help=about, width=320)
        return {"format": name, "min_duration": seconds}
    if not FORMATS[name].counts_characters:
        return {"format": name}
    unit = st.radio(
        "Offsets count",
        _UNITS,
        index=int(name == "doccano"),
        format_func=_UNITS.__getitem__,
        horizontal=True,
        help="The two differ only after an emoji or a rare character. The tool's own unit is preselected.",
    )
    return {"format": name, "offsets": unit}


def _level_menu(format: Format, levels: tuple[int, ...]) -> None:
    if len(levels) > 1:
        names = {0: "All"} | {level: f"Level {level}" for level in levels}
        level = st.pills("Levels", names, default=0, required=True, format_func=names.__getitem__, key=_LEVEL)
        whole = "Sub-topics lie within their topics." if format.nests else "This format shows every boundary alike."
        st.caption("One flat run of segments, cut at this level and the coarser ones." if level else whole)


def _whose(visitor: Visitor, project: Project) -> dict[str, Any]:
    if not visitor.may("leader", project.id):
        st.caption("You get your own essays and your own work. The project's leader can export everybody's.")
        return {}
    whose = st.pills(
        "Whose segmentation", _WHOSE, default="best", required=True, format_func=lambda w: _WHOSE[w][0], wrap=True
    )
    st.caption(_WHOSE[whose][1])
    if whose != "annotator":
        return {"whose": whose}
    efforts = overview(visitor.database, visitor.person, project.id).efforts
    names = sorted(each.name for each in efforts if each.role == "annotator" and each.finished)
    return {"annotator": st.selectbox("Annotator", names or [visitor.person.name], width=320)}


def _essays() -> dict[str, Any]:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        languages = st.multiselect(
            "Which essays", LANGUAGE_NAMES, format_func=language_name, placeholder="Any language", width=320
        )
        finished = st.toggle("Only those that a person finished")
    return {"language": tuple(languages), "finished": finished}


def _package() -> dict[str, Any]:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        split = st.selectbox(
            "Train, validation and test",
            _SHARES,
            index=None,
            placeholder="No split",
            accept_new_options=True,
            width=320,
            help="Percentages. An essay's subset follows from its text, so it stays the same as the project grows.",
        )
        card = st.toggle("ZIP with a data card", help=MEANINGS["data_card"])
    return {"split": split, "data_card": card}


def _private(visitor: Visitor, project: Project) -> dict[str, Any]:
    with project_snapshot(visitor.database, visitor.person, project.id) as snapshot:
        columns = snapshot.columns()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        picker = st.empty() if columns else None
        names = st.empty()
        complete = st.toggle("Complete, for moving the project")
    file_names = names.toggle("Keep file names", disabled=complete, help=MEANINGS["file_names"])
    hidden = "People" if file_names else "People and file names"
    st.caption(
        "It holds real names, excluded lines, notes, unfinished work and every imported column. Do not publish it."
        if complete
        else f"{hidden} go under pseudonyms, and excluded lines are masked. Notes and unfinished work stay here."
    )
    picked = picker and picker.multiselect(
        "Imported columns", columns, placeholder="All" if complete else "None", disabled=complete, width=320
    )
    return {"metadata": tuple(picked or ()), "file_names": file_names, "complete": complete}


def _result(
    visitor: Visitor, project: Project, options: ExportOptions, total: int, selection: str, essay_ids: list[int] | None
) -> Contents:
    """Shows the download link and a summary. The link is drawn first, so it works while a large project is counted."""
    export = Export.of(project.name, options)
    summary, link = st.empty(), st.empty()
    kind = export.format.title + ("" if export.is_one_file else " (ZIP)")
    link.html(
        f'<a class="sf-download" href="{escape(export_address(project.id, options, selection))}" download>'
        f'<span class="sf-icon" aria-hidden="true">download</span>Download {kind}</a>'
    )

    def progress(_: str, done: int, of: int) -> None:
        if done % 100 == 0:
            summary.progress(done / of, "Counting what it holds…")

    contents = survey_project(visitor.database, visitor.person, project.id, export, progress, essay_ids)
    if contents.essays:
        summary.html(_summary(contents, total))
    else:
        summary.html(
            f"<h2>No essays</h2><p>There is nothing to export: {escape(contents.why_empty(export.choice))}</p>"
        )
        link.empty()
    return contents


def _summary(contents: Contents, total: int) -> str:
    kinds = {"gold": "Gold", "annotator": "By annotators", "model": "By the model", "imported": "Imported, unnamed"}
    by_level = {f"Segments at level {level}": count for level, count in contents.segments_by_level.items()}
    facts = {
        "Sentences": contents.sentences,
        **(by_level or {"Segments": contents.segments}),
        **{
            title: sum(n for maker, n in contents.makers.items() if maker.kind == kind) for kind, title in kinds.items()
        },
        "Without boundaries": contents.bare,
    }
    rows = {title: f"{number:,}" for title, number in facts.items() if number}
    rows["Languages"] = ", ".join(language_name(code) for code, _ in contents.languages.most_common())
    if contents.subsets:
        rows["Train / validation / test"] = " / ".join(f"{contents.subsets[subset]:,}" for subset in SUBSETS)
    of_all = f" <small>of {total:,}</small>" if contents.essays < total else ""
    return (
        f"<h2>{counted(contents.essays, 'essay')}{of_all}</h2><dl>"
        + "".join(f"<div><dt>{title}</dt><dd>{escape(value)}</dd></div>" for title, value in rows.items())
        + "</dl>"
        + "".join(f"<p>{escape(remark)}</p>" for remark in (*contents.cautions(), *contents.withheld()))
    )
