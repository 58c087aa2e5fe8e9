"""How a model is trained. Imports nothing heavy."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, get_args

from segformer.corpus.errors import UserError
from segformer.model.network.config import ModelConfig
from segformer.model.segmenting.options import Decoding, Granularity

Preset = Literal["default", "reader", "paper", "granularity"]
EncoderTraining = Literal["frozen", "adapter", "full"]

MANY_PARAGRAPHS = 9
"""An essay with this many paragraphs is a long one: its topics are sections, and not single paragraphs."""
THRESHOLDS = (0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The defaults train an English model from scratch."""

    seed: int = 0
    epochs: float = 3.3
    steps: int | None = None
    """Overrides `epochs`."""
    batch_size: int = 16
    """Essays per step, over all processes."""
    samples_per_essay: int = 1
    """How many samples a step makes of each essay.

    With a sentence encoder they share one encoding, which is nearly the whole cost of training the encoder.
    """
    variants: int | None = None
    """If set, each essay gets this many fixed augmentations for the whole run, instead of a new one at each step.

    A reader must encode each variant, so this lets a head train for many epochs on vectors that were computed once.
    """
    sentences_at_once: int = 8192
    """A larger batch is split for gradient accumulation, which gives the same gradient in less memory."""
    precision: Literal["auto", "bf16", "fp16", "no"] = "auto"
    """Mixed precision. auto is bfloat16 on a GPU that has it."""

    encoder_training: EncoderTraining = "adapter"
    adapter_rank: int = 32
    adapter_layers: int | None = None
    """How many of the encoder's top layers the adapter trains, or None for all. No gradient is computed below them."""
    encoder_dropout: bool = False
    head_rate: float = 5e-4
    encoder_rate: float = 6e-4
    granularity_rate: float = 1e-2
    """Of the scale embedding and the cues. They start at zero, and at the head's rate would stay too small."""
    tagger_rate: float | None = None
    """Of a reader's tagger. None means the head's rate."""
    blend_rate: float = 1e-2
    """Of the few weights that blend a tagger's outputs."""
    weight_decay: float = 0.05
    clip: float | None = 1.0
    warm_up: float = 0.05
    """As a share of the steps."""
    decay: bool = True
    """Whether the learning rates decay linearly to 0 after the warm-up."""

    topic_weight: float = 0.05
    """The paper's alpha. 0 is the ablation "without L_topic"."""
    teacher_weight: float = 0.5
    """With a teacher, a gap's target is this share of the teacher's probability plus the rest of the true label."""
    teacher_scales: tuple[Granularity, ...] = get_args(Granularity)
    """The teacher counts only for samples at these granularities."""
    loss_by_essay: bool = False
    """Whether each essay has equal weight, as in Equations 2 and 4. Otherwise each gap and sentence has."""
    curriculum: tuple[float, ...] = (0.05, 0.10, 0.15)
    """The shares of the steps until which 25%, 50% and 75% of the boundaries must be predicted. The rest are barriers.

    Empty means no barriers at all, as in the training of the ablation "without T&I".
    """
    mixed_ending: bool = True
    """Whether, after the curriculum, half of the essays use one of its ratios.

    Otherwise all boundaries are predicted.
    """
    reweighs_boundaries: bool = True
    """Whether the boundaries to predict are weighted up to make up for those that are barriers.

    Otherwise the network learns that any barrier makes all other gaps less likely, which is wrong in inference.
    """

    paragraphs: float = 0.35
    """The probability that an essay shows its paragraphs. The next three are the probabilities of augmentations."""
    shuffled: float = 0.15
    joined: float = 0.05
    cut: float = 0.25
    longest: int | None = 200
    """In sentences. A longer essay is cropped to consecutive whole sections."""
    unpunctuated: float = 0.0
    """The share of the essays that are also added without their punctuation."""
    short_essays: float = 0.3
    """Only when scales are learned: the probability that an essay is made into a short one, to train auto.

    The next four are the probabilities of a single paragraph and of each named scale. Other essays train auto as they
    are.
    """
    single_sections: float = 0.035
    fine: float = 0.06
    medium: float = 0.1
    coarse: float = 0.21

    validations: int = 10
    """How many times the model is validated. The best is kept."""
    keep_start: bool = False
    """Whether the starting model is validated too, and kept if it is the best."""
    decoding: Decoding = "peak"
    thresholds: tuple[float, ...] = THRESHOLDS
    """The candidates that validation chooses from."""
    edit_weight: float = 0.1
    """Validation minimises Pk plus this weight times the edits per true boundary, which measure the work to correct."""

    def __post_init__(self) -> None:
        sizes = ("epochs", "steps", "batch_size", "samples_per_essay", "sentences_at_once", "longest", "validations")
        rates = ("head_rate", "encoder_rate", "granularity_rate", "tagger_rate", "blend_rate", "clip")
        for name in (*sizes, "variants", "adapter_rank", "adapter_layers", *rates):
            if (value := getattr(self, name)) is not None and not 0 < value < float("inf"):
                raise UserError(f"The {name.replace('_', ' ')} must be above 0, but is {value}.")
        if not 0 <= self.teacher_weight <= 1:
            raise UserError(f"The teacher weight must be from 0 to 1, but is {self.teacher_weight}.")
        if len(self.curriculum) not in (0, 3):
            raise UserError(f"The curriculum needs three shares or none, but has {len(self.curriculum)}.")
        if not self.thresholds or not all(0 <= threshold <= 1 for threshold in self.thresholds):
            raise UserError("Validation needs thresholds between 0 and 1 to choose from.")


PAPER = Recipe(
    epochs=20,
    batch_size=32,
    sentences_at_once=256,
    encoder_training="full",
    encoder_dropout=True,
    head_rate=1e-4,
    encoder_rate=1e-5,
    weight_decay=0,
    clip=None,
    warm_up=0,
    decay=False,
    topic_weight=1,
    loss_by_essay=True,
    curriculum=(2 / 20, 6 / 20, 10 / 20),
    mixed_ending=False,
    reweighs_boundaries=False,
    paragraphs=0,
    shuffled=0,
    joined=0,
    cut=0,
    longest=None,
    validations=20,
    decoding="paper",
    thresholds=(0.5,),
)
MULTILINGUAL = Recipe(epochs=3.7, batch_size=32, head_rate=6e-4, encoder_rate=8e-4)
GRANULARITY = Recipe(
    epochs=10,
    batch_size=24,
    encoder_training="frozen",
    head_rate=2e-4,
    curriculum=(0, 0, 0),
    paragraphs=0.55,
    cut=0.55,
    longest=150,
    validations=3,
    thresholds=THRESHOLDS[3:],
)
READER = Recipe(
    steps=3000,
    batch_size=3,
    sentences_at_once=48,
    adapter_layers=10,
    head_rate=3e-4,
    encoder_rate=3e-4,
    granularity_rate=2e-3,
    curriculum=(0, 0, 0),
    paragraphs=0.7,
    shuffled=0,
    short_essays=0.15,
    longest=48,
    validations=2,
    thresholds=THRESHOLDS[3:],
)
READER_HEAD = replace(
    GRANULARITY,
    epochs=8,
    variants=1,
    head_rate=7e-5,
    granularity_rate=3e-3,
    blend_rate=7e-2,
    tagger_rate=1e-6,
    paragraphs=0.6,
    shuffled=0,
    cut=0.25,
    longest=100,
    unpunctuated=0.04,
    short_essays=0.5,
    single_sections=0.1,
    fine=0.01,
    medium=0.07,
    coarse=0.17,
)
"""The preset granularity, for a model with a reader.

The tagger has learned from far more text than the head sees, and overfits if it goes on learning here.
"""


ABLATIONS: dict[str, dict[str, object]] = {
    "topic-loss": {"topic_weight": 0},
    "context": {"context_layers": 0},
    "iteration": {"curriculum": (), "iterative": False},
    "aggregator": {"aggregator": False},
}
"""The settings that take out each part in the paper's Table 3."""

FOR_CLASSES = {"topic_weight": 1, "shuffled": 0, "joined": 0, "fixed_scale": True, "learns_scales": False}
"""Reordering would put two sections of one class side by side, with a boundary between them."""


def preset(name: Preset, languages: Collection[str]) -> tuple[ModelConfig, Recipe]:
    """The network and the recipe for essays in these languages."""
    if name == "paper":
        german = set(languages) == {"de"}
        config = ModelConfig(
            encoder="google-bert/bert-base-german-cased" if german else "google-bert/bert-base-uncased",
            max_tokens=512,
            encoder_width=768,
            pooling="cls",
            width=768,
            feed_forward_width=3072,
            input_features=False,
            attention_range=None,
            distance_bias=False,
            boundary_classifier="linear",
            fixed_scale=True,
        )
        return config, PAPER
    english = set(languages) == {"en"}
    if name == "reader":
        config = ModelConfig(encoder="answerdotai/ModernBERT-base", width=192, feed_forward_width=384)
        config = replace(config, reader_layers=16, middle_tokens=16, low_precision=True)
        if english:
            return config, READER
        # XLM-R reads at most 512 tokens, context included.
        config = replace(config, encoder="FacebookAI/xlm-roberta-base", window_tokens=400, window_context=2)
        return replace(config, reader_layers=8), replace(READER, adapter_layers=5)
    encoder = "all-MiniLM-L6-v2" if english else "paraphrase-multilingual-MiniLM-L12-v2"
    recipe = GRANULARITY if name == "granularity" else Recipe() if english else MULTILINGUAL
    return ModelConfig(encoder=f"sentence-transformers/{encoder}"), recipe


def with_scales(config: ModelConfig, encoder_layers: int) -> ModelConfig:
    """The config with all the inputs that the network needs to learn the scales."""
    config = replace(config, learns_scales=True, cues=True, fixed_scale=False)
    if config.reader_layers:
        return replace(config, inner_layer=0, vector_dropout=0.7, blends_outputs=True, long_paragraphs=MANY_PARAGRAPHS)
    return replace(config, inner_layer=config.inner_layer or max(1, 2 * encoder_layers // 3), vector_dropout=0.2)
