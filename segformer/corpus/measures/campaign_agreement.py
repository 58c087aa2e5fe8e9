"""The full report on annotators' agreement: on boundaries, for each level, and on labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from segformer.corpus.measures.agreement import Agreement, Opinions, agreement, agreement_by_level
from segformer.corpus.measures.label_agreement import LabelAgreement, label_agreement
from segformer.corpus.values.segmentation import LEVELS


@dataclass(frozen=True)
class CampaignAgreement:
    overall: Agreement
    by_level: Mapping[int, Agreement]
    labels: Mapping[int, LabelAgreement]

    def title_of_labels(self, level: int) -> str:
        return f"Labels of level {level}" if self.by_level or max(self.labels) > 1 else "Labels"


def campaign_agreement(essays: Sequence[Opinions], levels: int = LEVELS[-1]) -> CampaignAgreement | None:
    """Returns None if there is nothing to compare. With `levels=1`, all boundaries are treated as one level."""
    if (overall := agreement(essays)) is None:
        return None
    if levels == 1:
        return CampaignAgreement(overall, {}, label_agreement(each.at(LEVELS[-1]) for each in essays))
    return CampaignAgreement(overall, agreement_by_level(essays), label_agreement(essays))
