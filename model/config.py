"""What a checkpoint's `config.json` holds. The defaults are those of the shipped checkpoints."""

from dataclasses import dataclass, field
from typing import Literal

from corpus.errors import UserError

ContextEncoder = Literal["one-way", "lstm", "transformer"]
GRANULARITY_THRESHOLDS = ("fine", "coarse", "opening", "short", "long")
REMEDY = "copy the model again, or choose another"


class CheckpointError(UserError):
    """A model that cannot be found, read or built."""


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    """All that is needed to rebuild a network. Where the paper differs from a default, the comment says how."""

    encoder: str
    """The base encoder: a name on the Hugging Face Hub, or a folder."""
    languages_trained: tuple[str, ...] = ()
    max_tokens: int = 64
    encoder_width: int = 384
    pooling: Literal["mean", "cls"] = "mean"
    """The paper takes [CLS]."""

    width: int = 288
    feed_forward_width: int = 576
    heads: int = 12
    dropout: float = 0.1
    input_features: bool = True
    """Whether paragraphs and cohesion join the sentence vectors. The paper feeds the vectors alone."""
    cohesion_windows: tuple[int, ...] = (1, 2, 4, 8)
    attention_range: int | None = 64
    """The paper has no limit."""
    distance_bias: bool = True
    """Whether attention falls off with distance. In the paper it does not."""

    context_encoder: ContextEncoder = "one-way"
    """The other two are the rivals in the paper's Table 5."""
    context_layers: int = 2
    """0 is the ablation "without SCE"."""
    aggregator: bool = True
    """False is the ablation "without CA"."""
    iterative: bool = True
    """False takes every gap above the threshold in one pass: the inference of the ablation "without T&I"."""
    boundary_classifier: Literal["product", "linear"] = "product"
    """The paper's is linear."""
    topics: tuple[str, ...] = ()
    task: Literal["topics", "classes"] = "topics"
    """With "classes", as in the paper's advertisement task, a boundary stands only where the label changes."""

    thresholds: dict[str, float] = field(default_factory=lambda: {"peak": 0.25, "paper": 0.4}, hash=False)
    """For each way of decoding, the threshold at medium granularity."""
    granularity_thresholds: dict[str, float] = field(default_factory=dict, hash=False)
    """Those of a second head that learned the other granularities: fine and coarse; opening, short and long."""
    fixed_scale: bool = False
    """Whether the thresholds were chosen for the user's own essays, so that auto must keep to them."""
    topic_threshold: float = 0.85
    """How sure the topic classifier must be of a segment for its topic to be shown."""

    def __post_init__(self) -> None:
        if self.heads < 1 or self.width % self.heads or self.width % 2:
            raise CheckpointError(f"The width must be even and a multiple of {self.heads} heads, but is {self.width}.")
        if not self.input_features and self.width != self.encoder_width:
            raise CheckpointError(
                f"Without input features the width must be the encoder's, {self.encoder_width}, but is {self.width}."
            )
        if not {"peak", "paper"} <= self.thresholds.keys():
            raise CheckpointError("The thresholds must name both peak and paper.")
        if self.granularity_thresholds and set(self.granularity_thresholds) != set(GRANULARITY_THRESHOLDS):
            raise CheckpointError(f"The granularity thresholds must name {', '.join(GRANULARITY_THRESHOLDS)}.")
