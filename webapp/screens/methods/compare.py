"""Methods side by side on one essay: a sample, a stored one, or pasted text. No proposal is stored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import streamlit as st

from segformer.annotations.library.essays import has_blind_work, list_essays
from segformer.annotations.library.projects import Project
from segformer.corpus.counting import counted
from segformer.corpus.errors import InputError, UserError
from segformer.corpus.splitting import split_essay
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import LEVELS
from segformer.jobs.methods.comparison import Reference, stored_essay, stored_predictions
from segformer.jobs.models import project_model
from segformer.jobs.proposals import segmenter_in
from segformer.model.methods.protocol import Method, MethodError
from segformer.model.methods.registry import everyday_methods
from segformer.model.segmenting.options import Options
from segformer.webapp.demo import ESSAY_CHARACTERS
from segformer.webapp.parts.remote_methods import tell_where_text_goes
from segformer.webapp.parts.widgets import empty_state, plain, project_header
from segformer.webapp.samples import LANGUAGES, samples
from segformer.webapp.screens.methods.comparison_view import show_comparison
from segformer.webapp.screens.methods.contender_menu import choose_granularity
from segformer.webapp.visitor import Visitor, site

ESSAYS_LISTED = 200


@dataclass(frozen=True)
class ChosenEssay:
    essay: Essay
    reference: Reference | None = None
    predictions: Mapping[str, Proposal] = field(default_factory=dict)


def show(visitor: Visitor) -> None:
    project = project_header(visitor, "Compare methods", "Where each method cuts one essay, and why there.")
    chosen = _choose_essay(visitor, project)
    offered = everyday_methods(project.proposal_defaults.method, *st.query_params.get_all("method"))
    predictions = chosen.predictions if chosen else {}
    titles = {name: each.title for name, each in offered.items()} | {name: name for name in predictions}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        wanted = st.pills(
            "Methods",
            titles,
            selection_mode="multi",
            default=[name for name in titles if name in predictions or not offered[name].remote],
            format_func=lambda name: plain(titles[name]),
            width="stretch",
        )
        granularity, levels = choose_granularity(st.container(width=130), project), 1
        if project.levels > 1:
            levels = st.selectbox("Levels", LEVELS, LEVELS.index(project.levels), width=80)
        options = Options(granularity=granularity, levels=levels, paragraphs=st.checkbox("Use paragraphs", value=True))
    methods = [each for name, each in offered.items() if name in wanted and name not in predictions]
    tell_where_text_goes(methods)
    if chosen and not wanted:
        empty_state("No method is chosen", "Choose two or more above to compare them.")
    elif chosen:
        proposals = _proposals(visitor, project, chosen.essay, methods, options)
        if proposals := [*proposals, *(each for name, each in predictions.items() if name in wanted)]:
            show_comparison(chosen.essay, proposals, chosen.reference, levels)


def _choose_essay(visitor: Visitor, project: Project) -> ChosenEssay | None:
    sources = {"Sample": _sample, "Library": _stored, "Paste": _pasted}
    left, right = st.columns([1, 3.6])
    first = "Library" if "essay" in st.query_params else "Sample"
    source = left.segmented_control("Essay", sources, default=first, required=True, width="stretch")
    with right:
        return sources[source or first](visitor, project)


def _sample(visitor: Visitor, project: Project) -> ChosenEssay:
    sample = st.selectbox(
        "Model-written sample", samples(), format_func=lambda each: f"{each.title} ({LANGUAGES[each.language]})"
    )
    return ChosenEssay(split_essay(sample.text, id="sample", language=sample.language))


def _stored(visitor: Visitor, project: Project) -> ChosenEssay | None:
    """The menu of stored essays. `?essay=ID` in the URL puts that essay first."""
    database, person = visitor.database, visitor.person
    menu, box = st.columns([3, 1])
    search = box.text_input("Search", placeholder="Words in the essay")
    page = list_essays(database, person, project.id, search=search, limit=ESSAYS_LISTED, order="newest")
    names = {each.id: each.name for each in page.essays if not each.is_blind}
    blind = len(page.essays) - len(names)
    if not search and (linked := st.query_params.get("essay", "")).isdecimal():
        del st.query_params["essay"]  # If the next line raises, the bad link is not tried again.
        names = {int(linked): stored_essay(database, person, project.id, int(linked))[0].name, **names}
        st.query_params["essay"] = linked
    essay_id = menu.selectbox(
        f"Stored essay (the newest {ESSAYS_LISTED})" if page.total > ESSAYS_LISTED else "Stored essay",
        names,
        format_func=_told_apart(names).__getitem__,
        placeholder="No essay matches" if search else "There is none yet",
    )
    if blind:
        st.caption(f"Not listed until they have gold: {counted(blind, 'blind essay')}.")
    if essay_id is None:
        return None
    own = database, person, project.id, essay_id
    return ChosenEssay(*stored_essay(*own), stored_predictions(*own))


def _told_apart(names: Mapping[int, str]) -> dict[int, str]:
    """Adds the id to duplicate titles, since Streamlit identifies an option by its text."""
    counts = Counter(names.values())
    return {number: name if counts[name] == 1 else f"{name} (no. {number})" for number, name in names.items()}


def _pasted(visitor: Visitor, project: Project) -> ChosenEssay | None:
    if has_blind_work(visitor.database, visitor.person):
        st.info("Pasting is unavailable until your blind essays have gold.", icon=":material/lock:")
        return None
    with st.form("paste", border=False):
        text = st.text_area("Your text", height=150, placeholder="Paste an essay here…")
        sent = st.form_submit_button("Compare", type="primary")
    if not sent and not text.strip():
        return None
    if visitor.is_demo and len(text) > ESSAY_CHARACTERS:
        raise InputError(f"The demo takes essays of up to {ESSAY_CHARACTERS:,} characters, and this has {len(text):,}.")
    return ChosenEssay(split_essay(text, id="pasted", warn=_warn))


def _warn(warning: str) -> None:
    st.warning(plain(warning))


def _proposals(
    visitor: Visitor, project: Project, essay: Essay, methods: Sequence[Method], options: Options
) -> list[Proposal]:
    """Each method's proposal, cached in the session for the latest essay.

    A method that fails is reported and skipped.
    """
    model = project_model(visitor.database, visitor.person, project.id, essay.language)
    about, known = st.session_state.get("compared", (None, {}))
    if about != (essay, model):
        _spend("essays")
        known = {}
        st.session_state["compared"] = (essay, model), known
    slot = st.empty()

    def progress(activity: str, done: int, total: int) -> None:
        slot.progress(min(1.0, done / max(total, 1)), activity)

    for number, method in enumerate(methods):
        if (method.name, options) not in known:
            _spend("proposals")
            progress(plain(f"Segmenting with {method.title}"), number, len(methods))
            try:
                segmenter = segmenter_in(visitor.database, visitor.person, project.id, method, essay.language, progress)
                (known[method.name, options],) = segmenter.propose([essay], options, progress)
            except UserError as error:
                st.error(plain(str(error) if isinstance(error, MethodError) else f"{method.title}: {error}"))
    slot.empty()
    return [known[method.name, options] for method in methods if (method.name, options) in known]


def _spend(allowance: str) -> None:
    if site.demo is not None:
        site.demo.spend(allowance, st.context.ip_address or "127.0.0.1")
