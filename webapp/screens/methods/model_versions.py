"""The versions of a project's model on a page: the result of each, and what can be done with it."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from segformer.annotations.library.projects import Project
from segformer.annotations.model_versions import Version, delete_version
from segformer.corpus.counting import counted
from segformer.corpus.errors import UserError
from segformer.corpus.measures.glossary import INTERVALS
from segformer.jobs.models import upload_version
from segformer.jobs.queue import use_version
from segformer.model.training.finetuning.comparison import VERDICTS
from segformer.model.training.finetuning.report import Report
from segformer.webapp.parts import panels
from segformer.webapp.parts.widgets import plain
from segformer.webapp.screens.methods.finetuning_view import TONES, show_comparisons, show_curves, show_verdict
from segformer.webapp.screens.methods.report_view import show_label_scores
from segformer.webapp.visitor import Visitor

_PROMISE = "With another version, essays that nobody has begun get new proposals. Nobody’s annotations change."


def show_result(visitor: Visitor, project: Project, versions: Sequence[Version], activated: Sequence[Version]) -> None:
    """Shows the test result of the newest or the chosen version, and offers to use it if the result supports that."""
    if not versions:
        return
    asked_for = st.session_state.get(_choice_key(project, versions))
    version = next((each for each in versions if each.number == asked_for), versions[0])
    if not version.report:
        return
    report = Report.from_json(version.report)
    panels.section(f"Version {version.number}: before and after")
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        show_verdict(report)
        is_offered = report.comparison.is_offered and version not in activated[:1]
        if is_offered and st.button(f"Use version {version.number}", type="primary", help=_PROMISE):
            use_version(visitor.database, visitor.person, project.id, version.number)
            st.rerun()
    _details(report)


def show_versions(
    visitor: Visitor, project: Project, versions: Sequence[Version], activated: Sequence[Version]
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        panels.section("Versions", _PROMISE if versions else "None yet.")
        with st.popover("Upload a model", icon=":material/upload:", key=f"upload-{project.id}-{len(versions)}"):
            _upload(visitor, project, f"model-file-{project.id}-{len(versions)}")
    with st.container(key="versions"):
        for version in versions:
            with st.container(horizontal=True, vertical_alignment="center", key=f"version-{version.number}"):
                _version_row(
                    visitor, project, version, _choice_key(project, versions), is_in_use=version in activated[:1]
                )


def _details(report: Report) -> None:
    if report.teaching:
        st.caption(plain(report.teaching.note))
    if report.comparison.warning:
        st.warning(report.comparison.warning, icon=":material/warning:")
    if report.comparison.essays:
        show_comparisons(report)
        st.caption(f"{INTERVALS} A change is coloured when luck would not explain it.")
    if report.comparison.labels:
        show_label_scores("The new model", report.comparison.labels.after)
    with st.expander("How it learned"):
        labels = f" It learned these labels: {', '.join(report.labels)}." if report.labels else ""
        others = f" It left out {counted(report.left_out, 'essay')} not in English." if report.left_out else ""
        st.caption(
            plain(
                f"It started from “{report.base}”, learned from {counted(report.essays, 'essay')} in "
                f"{report.seconds:,.0f} seconds, and proposes a boundary where the probability is above "
                f"{report.threshold:.0%}.{labels}{others}"
            )
        )
        show_curves(report.curve, "result")


def _version_row(visitor: Visitor, project: Project, version: Version, choice_key: str, *, is_in_use: bool) -> None:
    own, number = (visitor.database, visitor.person, project.id), version.number
    report = Report.from_json(version.report) if version.report else None
    tone, badge, origin = "plain", "Uploaded", "not tested here"
    if report:
        tone, badge = TONES[report.comparison.verdict], VERDICTS[report.comparison.verdict]
        origin = f"learned from {counted(report.essays, 'essay')}"
        origin += f" and {report.teaching.essays:,} model-labelled" if report.teaching else ""
    if is_in_use:
        tone, badge = "in-use", "In use"
    about = escape(f"{version.created_at:%d %b %Y, %H:%M} UTC · {origin} · {version.hash[:8]}")
    st.html(
        f'<div class="sf-version"><b>Version {number}</b><em class="sf-{tone}">{badge}</em><span>{about}</span></div>'
    )
    label = "Use anyway" if report and not report.comparison.is_offered else "Use"
    if not is_in_use and st.button(label, key=f"use-{number}", type="tertiary", icon=":material/check:"):
        use_version(*own, number)
        st.rerun()
    if report and st.button("Result", key=f"result-{number}", type="tertiary", icon=":material/table_chart:"):
        st.session_state[choice_key] = number
        st.rerun()
    # A link, because a download button loses its file when the page reruns, as it does whenever a job ends.
    st.html(
        f'<a class="sf-version-file" href="ui/model?project={project.id}&amp;version={number}" download>'
        '<span class="sf-icon" aria-hidden="true">download</span>Download</a>',
        width="content",
    )
    with st.popover("Delete", type="tertiary", icon=":material/delete:", disabled=is_in_use, key=f"delete-{number}"):
        st.write("This cannot be undone. The proposals that it made stay.")
        if st.button(f"Delete version {number}", type="primary"):
            delete_version(*own, number)
            st.rerun()


def _choice_key(project: Project, versions: Sequence[Version]) -> str:
    return f"result-of-{project.id}-until-{versions[0].number}"


def _upload(visitor: Visitor, project: Project, key: str) -> None:
    file = st.file_uploader("A ZIP file downloaded from this page, or a model’s folder zipped", type="zip", key=key)
    if file and st.button("Add it as a version", type="primary"):
        try:
            with st.spinner("Trying the model out"):
                upload_version(visitor.database, visitor.person, project.id, file.name, file.getvalue())
        except UserError as error:
            st.error(plain(str(error)), icon=":material/error:")
        else:
            st.rerun()
