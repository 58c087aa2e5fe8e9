"""What a checkpoint's `config.json` holds. A default never changes, since stored models leave fields out."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from segformer.corpus.errors import UserError
from segformer.model.segmenting.options import Granularity

ContextEncoder = Literal["one-way", "lstm", "transformer"]
GRANULARITY_THRESHOLDS = ("fine", "coarse", "opening", "short", "long")
REMEDY = "copy the model again, or choose another"


def threshold_name(granularity: Granularity, shows_paragraphs: bool) -> str:
    """Without paragraphs a boundary's probability is spread over several gaps, so that needs a threshold of its own."""
    return granularity if shows_paragraphs else f"{granularity} without paragraphs"


SCALE_THRESHOLDS = [threshold_name(each, shown) for each in get_args(Granularity) for shown in (True, False)]


class CheckpointError(UserError):
    """A model that cannot be found, read or built."""


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    """All that is needed to rebuild a network. Where the paper differs from a default, the comment says how."""

    encoder: str
    """The base encoder: a name on the Hugging Face Hub, or a folder."""
    encoder_revision: str | None = None
    """The encoder's commit on the Hub, pinned because `main` may move."""
    encoder_hashes: dict[str, str] = field(default_factory=dict, hash=False)
    """The SHA-256 of its files, by name. Other files are refused."""
    languages_trained: tuple[str, ...] = ()
    max_tokens: int = 64
    encoder_width: int = 384
    pooling: Literal["mean", "cls"] = "mean"
    """The paper takes [CLS]."""
    inner_layer: int = 0
    """The encoder layer that gives a sentence three more vectors: of its first tokens, of all and of its last.

    The last layer keeps a sentence's meaning, but loses the wording that signals a new topic. 0 for none.
    """
    low_precision: bool = False
    """Whether the encoder may compute in bfloat16 or int8, which is faster and changes a probability slightly."""

    reader_layers: int = 0
    """If above 0, the encoder is a reader of running text, and uses this many of its lowest layers.

    With 0 it encodes each sentence alone, as in the paper.
    """
    window_tokens: int = 1600
    """The approximate maximum length of a reader's window, not counting the context."""
    window_context: int = 4
    """How many sentences a reader also sees before and after a window."""
    middle_tokens: int = 0
    """If above 0, a reader truncates each sentence that neither starts nor ends a paragraph to this many tokens."""
    tagger_width: int = 256
    blends_outputs: bool = False
    """Whether the classifier starts from a learned blend of the tagger's outputs, and not from a single one."""

    width: int = 288
    feed_forward_width: int = 576
    heads: int = 12
    dropout: float = 0.1
    vector_dropout: float = 0.0
    input_features: bool = True
    """Whether paragraph and cohesion features are added to the sentence vectors. The paper uses the vectors alone."""
    cohesion_windows: tuple[int, ...] = (1, 2, 4, 8)
    cues: bool = False
    """Whether the features of `model/network/cues.py` are added too."""
    learns_scales: bool = False
    """Whether the granularity is an input of the network. If not, granularity only shifts the threshold."""
    long_paragraphs: int = 0
    """If above 0, an essay with this many paragraphs is long: auto is medium, and medium's cues show it as very long.

    A network that has learned to cut short essays at each paragraph would otherwise cut ten paragraphs too finely.
    """
    attention_range: int | None = 64
    """The paper has no limit."""
    distance_bias: bool = True
    """Whether attention falls off with distance. In the paper it does not."""

    context_encoder: ContextEncoder = "one-way"
    """The other two are the alternatives compared in the paper's Table 5."""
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
    """Without learned scales: for each way of decoding, the threshold at medium granularity."""
    scale_thresholds: dict[str, float] = field(default_factory=dict, hash=False)
    """With learned scales, the thresholds of peak decoding, by `threshold_name`."""
    sure: float = 0.5
    """A less probable boundary is tentative: on validation essays, it was more often wrong than right."""
    granularity_thresholds: dict[str, float] = field(default_factory=dict, hash=False)
    """The thresholds of a second head, if the checkpoint has one: see `model/methods/segformer/fixed_scale.py`."""
    fixed_scale: bool = False
    """Without learned scales: whether the thresholds were tuned on the user's essays, so auto uses them unchanged."""
    topic_threshold: float = 0.85
    """How sure the topic classifier must be of a segment for an encyclopedia's topic to be given."""

    @property
    def vector_width(self) -> int:
        """The width of a sentence's vector. Its first `encoder_width` numbers say what the sentence is about."""
        return self.encoder_width * (2 if self.reader_layers else 4 if self.inner_layer else 1)

    def is_long(self, paragraph_count: int) -> bool:
        return 0 < self.long_paragraphs <= paragraph_count

    def scale_of(self, granularity: Granularity, paragraph_count: int) -> Granularity:
        """The scale that the network is given, and whose threshold applies."""
        return "medium" if granularity == "auto" and self.is_long(paragraph_count) else granularity

    def __post_init__(self) -> None:
        if self.heads < 1 or self.width % self.heads or self.width % 2:
            raise CheckpointError(f"The width must be even and a multiple of {self.heads} heads, but is {self.width}.")
        if not self.input_features and self.width != self.encoder_width:
            raise CheckpointError(
                f"Without input features the width must be the encoder's, {self.encoder_width}, but is {self.width}."
            )
        if not self.input_features and (self.cues or self.learns_scales or self.inner_layer or self.reader_layers):
            raise CheckpointError("Cues, learned scales, an inner layer and a reader need the input features.")
        if self.reader_layers and self.inner_layer:
            raise CheckpointError("Only a sentence encoder has an inner layer, not a reader.")
        if min(self.reader_layers, self.window_context, self.middle_tokens) < 0 or self.window_tokens < 1:
            raise CheckpointError("A reader's layers, window, context and middle tokens cannot be negative.")
        if self.scale_thresholds and set(self.scale_thresholds) != set(SCALE_THRESHOLDS):
            raise CheckpointError(f"The scale thresholds must name {', '.join(SCALE_THRESHOLDS)}.")
        if not {"peak", "paper"} <= self.thresholds.keys():
            raise CheckpointError("The thresholds must name both peak and paper.")
        if self.granularity_thresholds and set(self.granularity_thresholds) != set(GRANULARITY_THRESHOLDS):
            raise CheckpointError(f"The granularity thresholds must name {', '.join(GRANULARITY_THRESHOLDS)}.")
