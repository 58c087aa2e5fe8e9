"""Import: upload files, see what was understood, and add their essays to a project."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from segformer.annotations.errors import ForbiddenError
from segformer.annotations.jobs import Job, current_job
from segformer.annotations.library.projects import Project
from segformer.corpus.counting import counted
from segformer.corpus.reading.doccano_users import options_for_files
from segformer.corpus.reading.readers import FORMATS
from segformer.corpus.source import ReadOptions
from segformer.corpus.values.language import LANGUAGE_NAMES, language_name
from segformer.jobs.importing import checked_makers, outcome, preview, revisions_left, with_duplicates
from segformer.jobs.uploads import Upload, reports_of, request_import
from segformer.model.segmenting.progress import Progress
from segformer.webapp.parts.component import ASSETS
from segformer.webapp.parts.job_status import REFRESH_SECONDS, followed_job, job_bar, show_proposal_progress
from segformer.webapp.parts.widgets import plain, project_header
from segformer.webapp.screen import link_to
from segformer.webapp.screens.transfer.import_report import MOST_FILES, Row, show_files
from segformer.webapp.visitor import Visitor

Dropped = tuple[UploadedFile, Upload]
Previewer = Callable[[UploadedFile, Upload], list[Row]]

_ENCODINGS = ("utf-8", "utf-16", "windows-1252", "windows-1250", "windows-1251", "mac-roman", "gb18030", "big5")
_MENUS_IN_VIEW = 6
_REPORT_SHOWN = timedelta(days=1)
_KINDS = {
    "Documents": "Text, Markdown, Word, OpenDocument, RTF, PDF, HTML, and SRT or VTT transcripts.",
    "Tables": "An essay a row, in CSV, TSV, Excel, Parquet, JSON or JSONL. Other columns are kept.",
    "Annotated corpora": "Our JSONL, INCEpTION, UIMA, Label Studio, doccano, WikiSection, REF, Wiki-727K, spaCy, TEI.",
}


class Makers(NamedTuple):
    """Whose boundaries the files hold. At most one is given."""

    annotator: str | None
    as_method: str | None


def show(visitor: Visitor) -> None:
    st.html(ASSETS / "transfer.css")
    project = project_header(visitor, "Import", "Nothing is stored until you have seen what was understood.")
    if visitor.is_demo or not visitor.may("leader", project.id):
        raise ForbiddenError("Only a project's leader can import into it, and the demo takes one essay at a time.")
    # A new key empties the box after an import, so that no rerun can repeat it.
    box = f"import-files-{st.session_state.get('imports', 0)}"
    files = st.file_uploader("Drop files here, or a ZIP of a folder", accept_multiple_files=True, key=box)
    job = current_job(visitor.database, visitor.person, project.id, "import")
    if job and job.is_open:
        _follow(visitor, project)
    if files:
        _offer(visitor, project, files)
        return
    st.session_state.pop("import-previews", None)
    st.session_state.pop("import-duplicates", None)
    rows = _outcome(job) if job and not job.is_open and datetime.now(UTC) - job.seen_at < _REPORT_SHOWN else []
    show_proposal_progress(visitor, project)
    if rows:
        show_files(rows)
    else:
        kinds = "".join(f"<div><h3>{title}</h3><p>{kinds}</p></div>" for title, kinds in _KINDS.items())
        st.html(f'<div class="sf-kinds">{kinds}</div>')


def _offer(visitor: Visitor, project: Project, files: Sequence[UploadedFile]) -> None:
    options, makers = _settings()
    menus, question, action = st.container(), st.container(), st.empty()
    previewer = partial(_preview, visitor, project, makers, _progress_in(action))
    own_options = options_for_files(((file.name, partial(BytesIO, file.getvalue())) for file in files), options)
    guessed = [(file, Upload(file.name, own)) for file, own in zip(files, own_options, strict=True)]
    with menus:
        chosen = _with_text_columns(guessed, previewer)
    rows = _with_duplicates(visitor, project, makers, chosen, previewer)
    with question:
        take_revisions = _ask_about_revisions(revisions_left([report for report, _ in rows]))
    essays, known = sum(report.essays for report, _ in rows), sum(report.known for report, _ in rows)
    failed = sum(bool(report.errors) for report, _ in rows)
    with action.container(horizontal=True, vertical_alignment="center"):
        asked = st.button(
            f"Import {counted(essays, 'essay')}", type="primary", icon=":material/upload:", disabled=not essays
        )
        gain = "new and revised" if take_revisions else "new"
        twice = f" {essays - known:,} new. {known:,} already there will only gain {gain} work." if known else ""
        faults = f" What could not be read in {counted(failed, 'file')} is left out." if failed else ""
        st.caption(f"Into “{plain(project.name)}”.{twice}{faults}")
    if asked:
        uploads = [(upload, file.getvalue()) for file, upload in chosen]
        request_import(
            visitor.database,
            visitor.person,
            project.id,
            uploads,
            **makers._asdict(),
            take_revisions=take_revisions,
            essays=essays,
        )
        st.session_state["imports"] = st.session_state.get("imports", 0) + 1
        st.rerun()
    show_files(rows)


def _ask_about_revisions(count: int) -> bool:
    """Asks whether revised annotations should replace the stored ones, if the files have any."""
    if not count:
        return False
    return st.radio(
        f"The files have a revised version of {counted(count, 'stored annotation')}.",
        (False, True),
        format_func=lambda take: "Take the revised version" if take else "Keep what is stored",
        horizontal=True,
        key=f"take-revisions-{st.session_state.get('imports', 0)}",
    )


def _with_text_columns(guessed: Sequence[Dropped], previewer: Previewer) -> list[Dropped]:
    """Shows a menu of text columns for each table, also inside a ZIP, and returns the uploads with the choices."""
    tables = [
        (file, report) for file, upload in guessed for report, _ in previewer(file, upload) if len(report.columns) > 1
    ]
    chosen: dict[str, dict[str, str]] = {file.file_id: {} for file, _ in guessed}
    place = st.expander("Text columns") if len(tables) > _MENUS_IN_VIEW else st.container()
    with place, st.container(horizontal=True):
        for number, (file, report) in enumerate(tables[:MOST_FILES]):
            column = st.selectbox(
                f"Text column of {plain(report.name)}",
                report.columns,
                report.columns.index(report.text_column) if report.text_column in report.columns else None,
                key=f"column-{file.file_id}-{number}",
                width=300,
            )
            if column and column != report.text_column:
                chosen[file.file_id][report.name] = column
    return [(file, replace(upload, text_columns=chosen[file.file_id])) for file, upload in guessed]


def _settings() -> tuple[ReadOptions, Makers]:
    with st.expander("Language, format, and whose boundaries these are"):
        found: dict[str, Any] = {"index": None, "placeholder": "Detect"}
        language, format, encoding, offsets = st.columns(4)
        options = ReadOptions(
            language=language.selectbox("Language", LANGUAGE_NAMES, format_func=language_name, **found),
            format=format.selectbox("Format", FORMATS, **found),
            encoding=encoding.selectbox("Encoding", _ENCODINGS, accept_new_options=True, **found),
            offsets=offsets.selectbox("Unit of offsets", ("code-points", "utf-16"), **found),
        )
        person, method = st.columns(2)
        annotator = person.text_input(
            "Store the files' boundaries as the finished work of",
            placeholder="Nobody: boundaries without a name are proposals to check",
        )
        as_method = method.text_input(
            "Or as the predictions of the method",
            placeholder="A name, such as my-model",
            help="Compare, Evaluation and Judging then offer that name. Predictions never count as true boundaries.",
        )
    return options, Makers(*checked_makers(annotator.strip() or None, as_method.strip() or None))


def _preview(
    visitor: Visitor, project: Project, makers: Makers, progress: Progress, file: UploadedFile, upload: Upload
) -> list[Row]:
    """An upload's preview. It is cached, so the file is read once for each choice of options, not at every rerun."""
    previews: dict[object, list[Row]] = st.session_state.setdefault("import-previews", {})
    key = (project.id, makers, file.file_id, repr(upload))
    if key not in previews:
        where, sources = (visitor.database, visitor.person, project.id), upload.sources(file.getvalue())
        found = enumerate(preview(*where, sources, **makers._asdict(), progress=progress))
        previews[key] = [(report, first if number < MOST_FILES else None) for number, (report, first) in found]
    return previews[key]


def _with_duplicates(
    visitor: Visitor, project: Project, makers: Makers, chosen: Sequence[Dropped], previewer: Previewer
) -> list[Row]:
    key = (project.id, makers, [(file.file_id, upload) for file, upload in chosen])
    if st.session_state.get("import-duplicates", [None])[0] != key:
        rows = [row for file, upload in chosen for row in previewer(file, upload)]
        reports = with_duplicates(visitor.database, visitor.person, project.id, [report for report, _ in rows])
        st.session_state["import-duplicates"] = key, [(each, row[1]) for each, row in zip(reports, rows, strict=True)]
    return list(st.session_state["import-duplicates"][1])


def _progress_in(place: Any) -> Progress:
    def show_progress(activity: str, done: int, total: int) -> None:
        if done % 20 == 1:
            place.progress(0.0, f"{activity}: {done:,}")

    return show_progress


@st.fragment(run_every=REFRESH_SECONDS)
def _follow(visitor: Visitor, project: Project) -> None:
    job = followed_job(visitor, project, "import")
    job_bar(visitor, job, f"Importing: {job.progress.done:,} of {counted(job.settings['essays'], 'essay')}")
    st.caption("You can leave this page: the import goes on.")


def _outcome(job: Job) -> list[Row]:
    """Shows how an import ended, and returns the reports on its files."""
    reports = reports_of(job)
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state == "done":
            st.success(outcome(reports), icon=":material/check:")
        else:
            ending = f"The import failed. {job.error}" if job.error else "The import was cancelled."
            st.warning(plain(f"{ending} The essays stored until then stay. Import the files again to add the rest."))
        link_to("library", "Open the library", icon="arrow_forward")
    return [(report, None) for report in reports]
