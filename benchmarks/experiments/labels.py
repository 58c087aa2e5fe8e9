"""How often proposed labels are right, and how many keys they save."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated

import typer

from benchmarks.harness.commands import FAST_MODEL, Corpora, First, Model, Split
from benchmarks.harness.corpora import essays_and_truth
from benchmarks.harness.tables import Row, plus_minus, print_table
from segformer.corpus.measures.label_scores import LabelScores
from segformer.corpus.values.segmentation import Guesses, Segmentation
from segformer.model.labelling.descriptions import DescribedLabels
from segformer.model.labelling.features import Outline
from segformer.model.labelling.labeller import Labeller
from segformer.model.methods.registry import segformer_for

ROLES = {
    "background": "What is already known, and why the problem matters",
    "objective": "What this paper sets out to do",
    "method": "How the work was done",
    "result": "What the experiments found",
    "other": "Anything else, such as a link to the code",
}
QUESTIONS = {
    "information": "What the disease is",
    "treatment": "How it is treated",
    "exams and tests": "How it is diagnosed",
    "symptoms": "Its signs and symptoms",
    "susceptibility": "Who is at risk",
    "causes": "What causes it",
    "prevention": "How to prevent it",
    "considerations": "What to do and remember",
    "research": "Clinical trials and studies",
    "outlook": "The chance of recovery",
    "stages": "How far it has spread",
    "complications": "Other problems that it leads to",
    "frequency": "How many people have it",
    "inheritance": "How it runs in families",
    "genetic changes": "Which genes are involved",
}
"""The labels of abstracts-en and of medquad, with model-written descriptions."""


def labels(corpora: Corpora, model: Model = FAST_MODEL, split: Split = "test", first: First = None) -> None:
    """The share of right labels on the true segments of abstracts-en, after the first 3 to 150 training essays.

    This is the editor's classifier, which learns from every finished essay. `segformer finetune` trains the same one,
    but holds out a fifth of the essays. "Place alone" is that classifier without the sentence vectors.
    """
    _, learning = _read(corpora, "abstracts-en.train", model, 150)
    truths, testing = _read(corpora, f"abstracts-en.{split}", model, first)

    def scored(guesses: Sequence[Guesses]) -> LabelScores:
        scores = LabelScores.of(truths, [truth.with_guesses(own) for truth, own in zip(truths, guesses, strict=True)])
        assert scores is not None
        return scores

    def accuracy(learned: Sequence[Outline], tested: Sequence[Outline]) -> str:
        labeller = Labeller.fit(learned, ROLES)
        return plus_minus(scored([labeller.guesses([each]) for each in tested]).accuracy)

    def rows() -> Iterator[Row]:
        for size in (3, 10, 30, 150):
            sides = learning[:size], testing
            yield [str(size), accuracy(*sides), accuracy(*([_place_alone(each) for each in side] for side in sides))]

    print_table(["finished essays", "labels right", "place alone"], rows())
    for corpus, scheme in (("abstracts-en", ROLES), ("medquad", QUESTIONS)):
        truths, testing = _read(corpora, f"{corpus}.{split}", FAST_MODEL, first)
        described = _described(scheme)
        scores = scored([described.guesses([each]) for each in testing])
        guessed = sum(each.segments for each in scores.confusions if each.proposed) / scores.segments
        print(
            f"On {corpus}, the descriptions give {guessed:.0%} of the segments a first guess, and "
            f"{(scores.accuracy.value or 0) / guessed:.0%} of those are right. "
            f"The most common label has {scores.most_common:.0%}."
        )


def label_keys(
    corpora: Corpora, essays: Annotated[int, typer.Option(min=1, help="How many essays are labelled.")] = 120
) -> None:
    """The keys that a simulated annotator presses to label the true segments of medquad.train, in the file's order.

    From nothing, each segment takes one key. With proposals, only a wrong or missing label does, because Done accepts
    the others. The classifier learns again after each essay. Moving the cursor is not counted.
    """
    _, outlines = _read(corpora, "medquad.train", FAST_MODEL, essays)
    described, keys = _described(QUESTIONS), []
    for done, outline in enumerate(outlines):
        labeller = Labeller.fit(outlines[:done], QUESTIONS, may_abstain=True)
        proposer = labeller if labeller.labels or described.fail_on(outlines[:done]) else described
        proposed = {start: guess.label for (start, _), guess in proposer.guesses([outline]).items()}
        keys.append(
            (len(outline.units), sum(proposed.get(unit.sentences.start) != unit.label for unit in outline.units))
        )

    def row(first: int, end: int) -> Row:
        plain, assisted = map(sum, zip(*keys[first:end], strict=True))
        return [f"{first + 1} to {min(end, len(keys))}", f"{plain:,}", f"{assisted:,}", f"{1 - assisted / plain:.0%}"]

    stretches = ((0, 3), (3, 30), (30, essays), (0, essays))
    print_table(
        ["essays", "keys from nothing", "with proposals", "saved"],
        (row(*each) for each in stretches if keys[slice(*each)]),
    )


def _read(corpora: Corpora, name: str, model: str, first: int | None) -> tuple[list[Segmentation], list[Outline]]:
    essays, truths = essays_and_truth(corpora, name, first)
    segmenter = segformer_for("en", model, disk_cache=True)
    return truths, [segmenter.outlines(essay, truth)[0] for essay, truth in zip(essays, truths, strict=True)]


def _described(scheme: Mapping[str, str]) -> DescribedLabels:
    return DescribedLabels(scheme, segformer_for("en", FAST_MODEL, disk_cache=True).vectors.meanings)


def _place_alone(outline: Outline) -> Outline:
    nothing = outline.meaning[:, :0]
    return replace(outline, meaning=nothing, contrast=nothing, wording=nothing)
