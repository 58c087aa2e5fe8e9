"""Builds the corpora for `segformer train` from its files and options."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Annotated, Any

from pydantic import Field, PositiveInt, TypeAdapter, ValidationError

from segformer.cli.true_boundaries import segmented_essays
from segformer.corpus.errors import UserError
from segformer.model.segmenting.options import Granularity
from segformer.model.training.corpora import Corpus
from segformer.model.training.examples import Example

Percent = Annotated[float, Field(gt=0, le=100)]


@dataclass(frozen=True)
class Mix:
    """The options as they were typed: `wiki-en=25`."""

    shares: Sequence[str]
    scales: Sequence[str]
    firsts: Sequence[str]
    sample: int | None


def read_corpora(
    train: Sequence[Path], validation: Sequence[Path], mix: Mix, classes: bool
) -> tuple[list[Corpus], list[Corpus]]:
    """Returns the training corpora and the validation corpora."""
    names = set(map(_corpus_name, train))
    shares = _by_corpus("--share", mix.shares, names, Percent, "a percentage")
    firsts = _by_corpus("--first", mix.firsts, names, PositiveInt, "a number of essays")
    every_name = names | set(map(_corpus_name, validation))
    scales = _by_corpus("--scale", mix.scales, every_name, Granularity, "fine, medium, coarse or auto")

    def read(files: Sequence[Path], firsts: Mapping[str, int]) -> list[Corpus]:
        examples: dict[str, list[Example]] = {}
        for file in files:
            name = _corpus_name(file)
            pairs = segmented_essays(file, classes=classes, first=firsts.get(name))
            examples.setdefault(name, []).extend(Example.of(*pair) for pair in pairs)
        return [Corpus(some, name, scales.get(name), shares.get(name)) for name, some in examples.items()]

    training = read(train, firsts)
    return _sampled(training, mix.sample) if mix.sample else training, read(validation, {})


def _corpus_name(file: Path) -> str:
    return file.name.partition(".")[0]


def _by_corpus(option: str, values: Sequence[str], names: Collection[str], kind: Any, wanted: str) -> dict[str, Any]:
    found = {}
    for text in values:
        name, _, value = text.rpartition("=")
        if name not in names:
            raise UserError(f"{option} takes CORPUS=VALUE for one of {', '.join(sorted(names))}, but got {text!r}.")
        try:
            found[name] = TypeAdapter(kind).validate_python(value.lower().removesuffix("%"))
        except ValidationError as error:
            raise UserError(f"{option} takes {wanted}, but got {text!r}.") from error
    return found


def _sampled(corpora: Sequence[Corpus], count: int) -> list[Corpus]:
    places = [(corpus.name, example) for corpus in corpora for example in corpus.examples]
    kept = Random(0).sample(places, min(count, len(places)))
    smaller = (replace(corpus, examples=[each for name, each in kept if name == corpus.name]) for corpus in corpora)
    return [corpus for corpus in smaller if corpus.examples]
