"""The dashboard: how far a campaign has come, how far its annotators agree, and how far proposals sway them."""

from collections import Counter

import streamlit as st

from segformer.annotations.campaign.overview import Overview, overview, project_opinions, project_responses
from segformer.annotations.editor.lifecycle import Stage
from segformer.corpus.counting import counted
from segformer.corpus.measures.agreement import Agreement
from segformer.corpus.measures.bootstrap import FEWEST_ESSAYS
from segformer.corpus.measures.campaign_agreement import CampaignAgreement, campaign_agreement
from segformer.corpus.measures.glossary import (
    AGREEMENT_MEASURES,
    ALL_LEVELS,
    INTERVALS,
    LABEL_MEASURES,
    MEASURES,
    caution,
    down_to,
)
from segformer.corpus.measures.label_agreement import LabelAgreement
from segformer.corpus.measures.sway import Sway, sway
from segformer.webapp.parts import figures, panels
from segformer.webapp.parts.templates import render
from segformer.webapp.parts.widgets import empty_state, project_header
from segformer.webapp.screen import link_to
from segformer.webapp.screens.campaign import dashboard_charts as charts
from segformer.webapp.visitor import Visitor

_STAGES: dict[Stage, tuple[str, str, str]] = {
    "gold": ("Gold", "A validator has settled the boundaries.", figures.GOOD),
    "outdated": ("Gold, outdated", "An annotator has changed their work since.", figures.BAD),
    "to_validate": ("Ready to validate", "Every annotator has finished.", figures.ACCENT),
    "annotated": ("Short of opinions", "Nobody is left on it: assign again.", figures.NEUTRAL),
    "annotating": ("Being annotated", "Begun, but someone has yet to finish.", figures.WARN),
    "not_started": ("Not started", "Nobody has begun.", figures.FAINT),
}
_RARE_STAGES = ("outdated", "annotated")
_DISPUTES_A_PAGE = 8
_CONFUSIONS_SHOWN = 5
_ALL_BOUNDARIES = "Every boundary counts, whatever its level."
_COARSER_BOUNDARIES = "Finer boundaries are left out, so one that is finer for one annotator is disputed here."


def show(visitor: Visitor) -> None:
    panels.load_styles()
    project = project_header(visitor, "Dashboard", "How far the work has come, and how far people agree.")
    where = visitor.database, visitor.person, project.id
    campaign = overview(*where)
    if not campaign.names:
        empty_state("No essays yet", "Import essays into this project, and its progress will show here.")
        return
    _stages(campaign)
    if campaign.efforts:
        _people(campaign)
    _agreement(campaign, campaign_agreement(project_opinions(*where), project.levels))
    if campaign.corrections:
        _proposals(campaign, sway(project_responses(*where)))


def _stages(campaign: Overview) -> None:
    counts, total = Counter(campaign.stages.values()), len(campaign.stages)
    panels.cards(
        panels.Card(title, f"{counts[stage]:,}", f"of {counted(total, 'essay')}", meaning, colour)
        for stage, (title, meaning, colour) in _STAGES.items()
        if counts[stage] or stage not in _RARE_STAGES
    )
    panels.shares_bar((counts[stage], colour) for stage, (*_, colour) in _STAGES.items())


def _people(campaign: Overview) -> None:
    panels.section("People")
    left, right = st.columns(2, gap="large")
    with left:
        panels.caption("Progress", "Essays finished, of those assigned or begun.")
        charts.progress_chart(campaign.efforts)
    with right:
        if any(effort.seconds for effort in campaign.efforts):
            panels.caption("Time", "The time that a typical finished essay took, without long pauses.")
            charts.time_chart(campaign.efforts)
        else:
            empty_state("No times yet", "Time is counted in the editor. Imported work has none.")


def _agreement(campaign: Overview, whole: CampaignAgreement | None) -> None:
    if whole is None:
        panels.section("Agreement", "It can be measured once two annotators have finished the same essay.")
        return
    found = whole.overall
    panels.section(
        "Agreement",
        f"Measured on the {counted(len(found.essays), 'essay')} that two or more annotators have finished. {INTERVALS} "
        "Topics are a matter of opinion: even choosing among paragraphs, the readers in Hearst’s classic study reach "
        "a π of only 0.46. "
        f"{caution(len(found.essays))}",
    )
    if whole.by_level:
        scopes = {ALL_LEVELS: found} | {down_to(level): each for level, each in whole.by_level.items()}
        for tab, (scope, each) in zip(st.tabs(list(scopes)), scopes.items(), strict=True):
            with tab:
                st.caption(_ALL_BOUNDARIES if each is found else _COARSER_BOUNDARIES)
                _boundaries(campaign, each, "" if each is found else f"-{scope[-1]}")
    else:
        _boundaries(campaign, found, "")
    for level, labels in whole.labels.items():
        _labels(whole.title_of_labels(level), labels)


def _boundaries(campaign: Overview, found: Agreement, suffix: str) -> None:
    """Shows the agreement on boundaries. `suffix` keeps the widgets' keys unique across levels."""
    panels.cards(_agreement_card(found, name) for name in AGREEMENT_MEASURES)
    left, right = st.columns(2, gap="large")
    with left:
        panels.caption(
            "Pairs", "Boundary similarity. One person low with everybody may read the guidelines differently."
        )
        charts.pairs_chart(found, f"pairs{suffix}")
    with right:
        _disputes(campaign, found, f"disputes{suffix}")


def _labels(title: str, found: LabelAgreement) -> None:
    compared = f"Compared sentence by sentence where two annotators both gave one, in {counted(found.essays, 'essay')}."
    panels.section(title, compared)
    left, right = st.columns(2, gap="large")
    with left:
        panels.cards(_agreement_card(found, name) for name in LABEL_MEASURES)
    with right:
        if found.confusions:
            panels.caption("Most confused", "Describe such labels better, or merge them, in the project’s set-up.")
            st.html(render("label-confusions.html", confusions=found.confusions[:_CONFUSIONS_SHOWN], counted=counted))


def _agreement_card(found: Agreement | LabelAgreement, name: str) -> panels.Card:
    measure, estimate = MEASURES[name], getattr(found, name)
    window = ""
    if measure.lower_is_better and isinstance(found, Agreement):
        window = f" Lower is better. Here k averages {found.k:.1f}."
    return panels.Card(
        measure.title, measure.number(estimate.value), measure.interval(estimate), measure.meaning + window
    )


@st.fragment
def _disputes(campaign: Overview, found: Agreement, key: str) -> None:
    panels.caption("Most disagreement", "Click an essay to see its annotators side by side and validate it.")
    disputed = [essay for essay in found.essays if essay.disputed and int(essay.essay) in campaign.names]
    unsettled = [essay for essay in disputed if campaign.stages[int(essay.essay)] != "gold"]
    listing = st.container(key=key)
    if 0 < len(unsettled) < len(disputed) and not st.toggle("Include essays that have their gold", key=f"all-{key}"):
        disputed = unsettled
    if not disputed:
        listing.caption("The annotators agree on every boundary.")
    pages = -(-len(disputed) // _DISPUTES_A_PAGE)
    page = st.pagination(pages, key=f"page-{key}-{pages}") if pages > 1 else 1
    for essay in disputed[(page - 1) * _DISPUTES_A_PAGE : page * _DISPUTES_A_PAGE]:
        essay_id = int(essay.essay)
        name, figure = listing.columns(2, vertical_alignment="center")
        with name:
            icon = "verified" if campaign.stages[essay_id] == "gold" else "rule"
            link_to("essay", campaign.names[essay_id], icon=icon, id=essay_id, role="validator")
        gaps = counted(essay.disputed, "disputed gap")
        figure.html(f'<div class="sf-dispute"><span>{gaps}</span><b>{essay.boundary_similarity:.0%} similar</b></div>')


def _proposals(campaign: Overview, found: Sway | None) -> None:
    panels.section("Proposals")
    left, right = st.columns(2, gap="large")
    with left:
        total = campaign.corrections.total()
        mean = sum(campaign.corrections.elements()) / total
        panels.caption(
            "Corrections per essay",
            f"Annotators added, moved or removed {mean:.1f} boundaries per essay on average, "
            f"and accepted {campaign.corrections[0] / total:.0%} of the proposals unchanged.",
        )
        charts.corrections_chart(campaign.corrections)
    with right:
        panels.caption("How far proposals sway people", _sway_in_words(found))
        if found:
            charts.sway_chart(found)


def _sway_in_words(found: Sway | None) -> str:
    if found is None:
        return (
            "This needs finished blind work to compare with, on essays whose proposal was kept from the annotator. "
            "Give a share of the assignments blind in the project’s set-up."
        )
    shares = (
        f"People who saw a proposal kept {found.assisted.value:.0%} of its boundaries. "
        f"Working blind, people chose {found.blind.value:.0%} of them by themselves."
    )
    if not found.has_enough_essays:
        return (
            f"{shares} With {counted(found.blind_essays, 'blind essay')} and {found.assisted_essays:,} assisted, it is "
            f"too early to tell whether proposals sway people. That takes {FEWEST_ESSAYS} of each."
        )
    if not found.difference.excludes_zero:
        return f"{shares} So far the difference could be chance."
    return f"{shares} So proposals sway people by {found.difference.text(0, 100)} percentage points."
