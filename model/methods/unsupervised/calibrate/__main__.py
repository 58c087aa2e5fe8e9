"""The command that writes calibration.json."""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from segformer.corpus.errors import UserError
from segformer.corpus.measures.truth import true_boundaries
from segformer.corpus.reading import read_path
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.methods.unsupervised.calibrate.search import MOST_PASSAGES, Scored, calibrate
from segformer.model.methods.unsupervised.calibration import FILE, FORMAT, calibrations
from segformer.model.training.examples import Example

ENGLISH = {"essays-en": 43, "blogs-en": 150, "textbook-en": 50, "wiki-en": 150}
OTHER_LANGUAGES = {"essays-en": 43, "blogs-en": 100, "wiki-de": 40, "wiki-zh": 100}
"""How many validation essays are taken from each corpus. Prose must be among them: two essays are more alike than two
encyclopedia articles, so a threshold chosen on articles finds no boundary between essays. All our prose for validation
is English."""


def main(
    corpora: Annotated[Path, typer.Argument(help="The folder of corpora that docs/benchmarks.md describes.")],
    only: Annotated[str | None, typer.Option(metavar="MODEL", help="Keep the other model's settings.")] = None,
    first: Annotated[
        int | None, typer.Option(min=MOST_PASSAGES, metavar="N", help="Use only the first N essays of a corpus.")
    ] = None,
    output: Annotated[Path, typer.Option(metavar="FILE", help="By default, the shipped calibration.json.")] = FILE,
) -> None:
    """Choose the windows and thresholds of the unsupervised methods, and what the method auto runs.

    Only validation essays are used. Each granularity gets the setting with the lowest Pk: fine on 3 to 6 sections that
    are cut to 2 to 5 sentences, medium on whole essays and joined passages, and coarse on top-level sections. For each
    kind of text, auto gets the method with the lowest Pk on it.
    """
    chosen = dict(calibrations())
    if only and only not in chosen:
        raise UserError(f"--only must be {' or '.join(chosen)}, but is {only!r}.")
    for model in [only] if only else list(chosen):
        is_english = Checkpoint.open(model).config.languages_trained == ("en",)
        sizes = ENGLISH if is_english else OTHER_LANGUAGES
        essays = [_validation_essays(corpora, name, min(size, first or size)) for name, size in sizes.items()]
        chosen[model], best = calibrate(model, "en" if is_english else "de", essays)
        for method, found in best.items():
            for purpose, scored in found.items():
                print(f"{model}, {method}, {purpose}: {_described(scored)}")
    output.write_bytes(FORMAT.dump_json(chosen, indent=1) + b"\n")


def _validation_essays(corpora: Path, name: str, count: int) -> list[Example]:
    file = corpora / f"{name}.validation.jsonl.xz"
    pairs = true_boundaries(islice(read_path(file), count), str(file), print)
    return [Example.of(*pair).without_paragraphs() for pair in pairs]


def _described(scored: Scored) -> str:
    pk, choice = scored
    if choice.setting:
        return f"Pk {100 * pk:.1f} with window {choice.setting.window} and threshold {choice.setting.threshold}"
    return f"Pk {100 * pk:.1f} with " + (f"threshold {choice.threshold}" if choice.threshold else "its defaults")


if __name__ == "__main__":
    try:
        typer.run(main)
    except UserError as error:
        sys.exit(f"Error: {error}")
