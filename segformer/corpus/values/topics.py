"""The kinds of encyclopedia section that the shipped models know. They are given only to those who ask for them."""

from collections.abc import Collection
from dataclasses import replace

from segformer.corpus.values.proposal import Proposal

ENCYCLOPEDIA_TOPICS = frozenset(
    {
        *("career", "causes", "characteristics", "classification", "climate", "culture", "death and legacy"),
        *("definition", "diagnosis", "early life", "ecology", "economy", "education", "etymology", "geography"),
        *("history", "introduction", "mechanism", "military", "personal life", "plot", "politics and law"),
        *("population", "production", "reception", "religion", "sport", "symptoms", "transport", "treatment", "uses"),
    }
)


def asks_for_topics(labels: Collection[str]) -> bool:
    """Whether most of a project's labels are such topics. One "introduction" among other labels is a coincidence."""
    return 2 * len(ENCYCLOPEDIA_TOPICS.intersection(labels)) > len(labels)


def without_topics(proposal: Proposal) -> Proposal:
    """Before 0.3.0, SegFormer put these topics into every proposal. Its labels now come with a probability."""
    segments = proposal.segmentation.segments
    labels = {label for each in segments for label in (each.label, *each.sublabels) if label}
    is_old = proposal.is_segformers and not any(each.label_probabilities for each in segments)
    if is_old and labels and labels <= ENCYCLOPEDIA_TOPICS:
        return replace(proposal, segmentation=proposal.segmentation.with_guesses({}))
    return proposal
