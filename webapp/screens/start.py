"""The first screen: paste an essay, upload one, or try a sample."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from textwrap import shorten

import streamlit as st

from annotations.essays import add_records
from annotations.projects import Project
from corpus.errors import InputError, UserError
from corpus.language import LANGUAGE_NAMES
from corpus.record import Record
from webapp.component import ASSETS
from webapp.samples import LANGUAGES, Sample, samples
from webapp.screen import Screen, go_to
from webapp.screens.essay import WARNINGS
from webapp.segmenting import warm_up
from webapp.visitor import Visitor
from webapp.widgets import plain, project_header

TITLE_LENGTH = 60
Warn = Callable[[str], None]


def show(visitor: Visitor) -> None:
    st.html(ASSETS / "start.css")
    project = project_header(
        visitor,
        "Where does the topic change?",
        "SegFormer finds the boundaries in an essay and shows how it found them. You correct them.",
    )
    messages = st.container()
    own, offered = st.columns([5, 3], gap="large")
    with own:
        text = st.text_area("Essay", height=340, placeholder="Paste an essay here…", label_visibility="collapsed")
        with st.container(horizontal=True, vertical_alignment="center"):
            pasted = st.button("Find the topics", type="primary", icon=":material/auto_awesome:")
            language = _language_menu()
            status = st.container()
    with offered:
        st.markdown("**Try a sample** :gray[(model-written)]")
        with st.container(key="samples", gap="xsmall"):
            chosen = [sample for sample in samples() if _sample_button(sample)]
        upload = st.file_uploader("**Or upload a file**", key=f"upload-{st.session_state.get('uploads', 0)}")
    with status:
        _model_status()
    st.html(ASSETS / "start.html")

    with messages:
        if pasted:
            _open(visitor, project, lambda warn: _from_text(text, language, warn))
        elif chosen:
            _open(visitor, project, lambda warn: _from_text(chosen[0].text, chosen[0].language, warn, chosen[0].title))
        elif upload is not None:
            # A new key empties the box, so that the file is not read again with every later click.
            st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
            _open(visitor, project, lambda warn: _from_file(upload.name, upload.getvalue(), language, warn))


def _language_menu() -> str | None:
    names = {"": "Detect the language", **dict(sorted(LANGUAGE_NAMES.items(), key=lambda pair: pair[1]))}
    return (
        st.selectbox("Language", names, format_func=names.__getitem__, label_visibility="collapsed", width=200) or None
    )


def _sample_button(sample: Sample) -> bool:
    return st.button(f"{sample.title} :gray[{LANGUAGES[sample.language]}]", width="stretch")


def _model_status() -> None:
    @st.fragment(run_every=None if warm_up().finished else 0.7)
    def status() -> None:
        loading = warm_up()
        activity, done, total = loading.report
        if loading.failure:
            st.caption(f":material/warning: {plain(loading.failure)}")
        elif loading.finished:
            st.caption(":material/check_circle: The model is ready", text_alignment="right")
        elif activity.startswith("Downloading") and total:
            st.progress(min(1.0, done / total), f"{activity}: {done / 1e6:.0f} of {total / 1e6:.0f} MB")
        else:
            st.caption(":material/hourglass_top: The model is loading. No need to wait.", text_alignment="right")

    status()


def _from_text(text: str, language: str | None, warn: Warn, title: str | None = None) -> Record:
    from corpus.splitting import split_essay

    if not text.strip():
        raise InputError("The box is empty: paste an essay, or try a sample.")
    essay = split_essay(text, id="pasted", language=language, title=title, warn=warn)
    opening = essay.sentences[0]
    # Text without spaces has no word at which to shorten it.
    short = shorten(opening[:500], TITLE_LENGTH, placeholder="…").lstrip("…") or f"{opening[: TITLE_LENGTH // 2]}…"
    return Record(essay=replace(essay, id=f"essay-{essay.hash[:8]}", title=essay.title or short))


def _from_file(name: str, content: bytes, language: str | None, warn: Warn) -> Record:
    from corpus.reading import ReadOptions, read_bytes

    records = list(islice(read_bytes(name, content, ReadOptions(language=language), warn=warn), 2))
    if len(records) != 1:
        raise InputError(f"{name} does not hold exactly one essay: the Import page reads collections.")
    return records[0]


def _open(visitor: Visitor, project: Project, read: Callable[[Warn], Record]) -> None:
    """Stores the essay and goes to the editor, which asks for the model's proposal."""
    warnings: list[str] = []
    try:
        with st.spinner("Finding the sentences…"):
            (added,) = add_records(visitor.database, visitor.person, project.id, [read(warnings.append)])
    except UserError as error:
        st.error(plain(str(error)), icon=":material/error:")
        return
    st.session_state[WARNINGS] = warnings
    go_to("essay", id=added.essay_id)


SCREEN = Screen(path="", title="Segment", icon="auto_awesome", order=10, right="leader", show=show)
