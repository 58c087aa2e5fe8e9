"""The first screen: paste an essay, upload one, or try a sample."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice

import streamlit as st

from segformer.annotations.library.essays import get_essay
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import Project
from segformer.corpus.errors import InputError, UserError
from segformer.corpus.source import ReadOptions
from segformer.corpus.splitting import Warn
from segformer.corpus.values.language import LANGUAGE_NAMES, language_name
from segformer.corpus.values.record import Record
from segformer.jobs.proposals import remote_method_of
from segformer.webapp.editor.link import linked_essay
from segformer.webapp.editor.pasted import named, pasted_essay, sample_essay
from segformer.webapp.editor.warm_up import LONGEST_PASTED, warm_up
from segformer.webapp.parts.component import ASSETS, mount
from segformer.webapp.parts.remote_methods import tell_where_text_goes
from segformer.webapp.parts.widgets import plain, project_header
from segformer.webapp.samples import LANGUAGES, Sample, samples
from segformer.webapp.screen import go_to
from segformer.webapp.screens.essay import WARNINGS
from segformer.webapp.serving.lazy import import_lock
from segformer.webapp.serving.uploads import reason_to_refuse_uploads, take_content
from segformer.webapp.visitor import Visitor, current_visitor

UPLOAD_LABEL = "**Or upload a file** :gray[(text, Markdown, Word, PDF, a web page…)]"
SPLITTING = "Finding the sentences…"
LINK = "link"
FAULT = "start-fault"


def show(visitor: Visitor) -> None:
    st.html(ASSETS / "start.css")
    project = project_header(
        visitor,
        "Where does the topic change?",
        "SegFormer finds the boundaries in an essay and shows how it found them. You correct them.",
    )
    warm_up.start()
    messages = st.container()
    # Handle a click before drawing the page, since a successful one leaves for the editor.
    with messages:
        _open_own(visitor, project)
    own, offered = st.columns([5, 3], gap="large")
    with own:
        st.text_area(
            "Essay",
            height=340,
            placeholder="Paste an essay here…",
            label_visibility="collapsed",
            key="pasted-text",
            on_change="ignore",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Find the topics", type="primary", icon=":material/auto_awesome:", key="find-topics")
            _language_menu()
            mount("warm_up.js", key="warm-up", project=project.id, longest=LONGEST_PASTED, first=asdict(warm_up.state))
        tell_where_text_goes(filter(None, [remote_method_of(project)]))
    with offered:
        st.markdown("**Try a sample** :gray[(model-written)]")
        with st.container(key="samples", gap="xsmall"):
            for sample in samples():
                label = f"{sample.title} :gray[{LANGUAGES[sample.language]}]"
                st.button(label, width="stretch", on_click=_open_sample, args=(project, sample))
        refusal = reason_to_refuse_uploads()
        st.file_uploader(UPLOAD_LABEL, key=_upload_key(), disabled=refusal is not None)
        if refusal:
            st.caption(refusal)
    st.html(ASSETS / "start.html")
    if (link := mount("link.js", key="link-reader")) is not None:
        st.session_state[LINK] = link
    with messages:
        if LINK in st.session_state:
            with _deferring_error():
                _follow_link(visitor, project)
        if fault := st.session_state.pop(FAULT, None):
            st.error(plain(fault), icon=":material/error:")


def _open_own(visitor: Visitor, project: Project) -> None:
    state = st.session_state
    language = state.get("pasted-language") or None
    if state.get("find-topics"):
        with _deferring_error(), st.spinner(SPLITTING):
            _open(visitor, project, lambda warn: Record(essay=pasted_essay(state["pasted-text"], warn, language)))
    elif upload := state.get(_upload_key()):
        # A new key empties the box, so that the file is not read again with every later click.
        state["uploads"] = state.get("uploads", 0) + 1
        content = take_content(upload)
        with _deferring_error(), st.spinner(SPLITTING):
            _open(visitor, project, lambda warn: _from_file(upload.name, content, language, warn, visitor))


def _open_sample(project: Project, sample: Sample) -> None:
    """Opens a sample. It runs as a callback, so that this page is not redrawn before the browser leaves it."""
    with _deferring_error():
        _open(current_visitor(), project, lambda _: Record(essay=sample_essay(sample)))


@contextmanager
def _deferring_error() -> Iterator[None]:
    """Catches a `UserError` and keeps its message, which is shown at the end of the page's run."""
    try:
        yield
    except UserError as error:
        st.session_state[FAULT] = str(error)


def _upload_key() -> str:
    return f"upload-{st.session_state.get('uploads', 0)}"


def _follow_link(visitor: Visitor, project: Project) -> None:
    """Opens the essay in a shared link. Anybody can send one, so outside the demo this asks before storing it."""
    try:
        essay = linked_essay(st.session_state[LINK])
    except UserError:
        del st.session_state[LINK]
        raise
    if not visitor.is_demo:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"This link carries the essay “{plain(essay.name)}”.", width="stretch")
            if not st.button(f"Add it to {plain(project.name)} and open it", type="primary"):
                return
    del st.session_state[LINK]
    # In the demo, always add it: another link may have had the same text with other paragraphs or settings.
    _open(visitor, project, lambda _: Record(essay=named(essay)), as_new=visitor.is_demo)


def _language_menu() -> None:
    names = {"": "Detect the language", **dict(sorted(LANGUAGE_NAMES.items(), key=lambda pair: pair[1]))}
    st.selectbox(
        "Language", names, format_func=names.__getitem__, label_visibility="collapsed", width=200, key="pasted-language"
    )


def _from_file(name: str, content: bytes, language: str | None, warn: Warn, visitor: Visitor) -> Record:
    with import_lock:
        from segformer.corpus.reading import read_bytes

    options = ReadOptions(language=language, demo=visitor.is_demo)
    records = list(islice(read_bytes(name, content, options, warn=warn), 2))
    if len(records) != 1:
        advice = "the demo takes one at a time" if visitor.is_demo else "the Import page reads collections"
        raise InputError(f"{name} does not hold exactly one essay: {advice}.")
    return records[0]


def _open(visitor: Visitor, project: Project, read: Callable[[Warn], Record], *, as_new: bool = False) -> None:
    """Stores the essay and goes to the editor, which asks for the model's proposal."""
    warnings: list[str] = []
    record = read(warnings.append)
    (added,) = add_records(visitor.database, visitor.person, project.id, [record], as_new=as_new)
    if added.is_new:
        warm_up.propose_ahead(visitor, added.essay_id, record)
    else:
        warnings.append("This text was already in the library, and opens as it was left.")
        stored = get_essay(visitor.database, visitor.person, added.essay_id).language
        if stored != record.essay.language:
            warnings.append(f"It is stored as {language_name(stored)}. To change that, delete it in the library first.")
    st.session_state[WARNINGS] = warnings
    go_to("essay", id=added.essay_id)
