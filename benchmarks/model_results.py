"""A checkpoint on the test corpora with default settings, then on short essays and at the named scales.

python -m benchmarks.model_results CORPORA english|multilingual [--model DIR] [--split validation]
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean

import typer

from benchmarks.markdown import print_table
from segformer.cli.true_boundaries import segmented_essays
from segformer.corpus.measures.baselines import every_paragraph, no_boundary
from segformer.corpus.measures.metrics import edits_between, estimate, score
from segformer.corpus.values.proposal import Proposal
from segformer.model.methods.registry import propose_for_all
from segformer.model.segmenting.options import Options
from segformer.model.training import shapes
from segformer.model.training.examples import Example

CORPORA = {
    "english": ("essays-en", "blogs-en", "speeches-en", "papers-en", "textbook-en", "wiki-en"),
    "multilingual": ("prose-de", "prose-fr", "wiki-zh"),
}
COARSE = {"english": ("wiki50", "clinical"), "multilingual": ()}
HIDDEN = Options(paragraphs=False)


def proposed(examples: Sequence[Example], options: Options, model: str) -> list[Proposal]:
    return list(propose_for_all([each.as_essay() for each in examples], options, model=model, disk_cache=True))


def cells(examples: Sequence[Example], proposals: Sequence[Proposal]) -> list[str]:
    """Pk with its interval, and edits for each true boundary."""
    truth, found = [each.segmentation for each in examples], [each.segmentation for each in proposals]
    edits = sum(map(edits_between, truth, found)) / sum(len(each.boundaries) for each in truth)
    return [estimate(truth, found)["pk"].text(1, 100), f"{edits:.2f}"]


def baselines(examples: Sequence[Example]) -> list[str]:
    truth, essays = [each.segmentation for each in examples], [each.as_essay() for each in examples]
    return [f"{100 * score(truth, map(baseline, essays)).pk:.1f}" for baseline in (no_boundary, every_paragraph)]


def whole(proposals: Sequence[Proposal]) -> str:
    return f"{fmean(not each.segmentation.boundaries for each in proposals):.0%}"


def right(examples: Sequence[Example], proposals: Sequence[Proposal]) -> str:
    """The share of the tentative boundaries that are true, and of the others."""
    found = [
        (boundary in proposal.tentative, boundary in example.starts)
        for example, proposal in zip(examples, proposals, strict=True)
        for boundary in proposal.segmentation.boundaries
    ]
    hits = ([hit for tentative, hit in found if tentative == kind] for kind in (True, False))
    return " / ".join(f"{fmean(some):.0%}" if some else "none" for some in hits)


def main(corpora: Path, shipped: str, model: str | None = None, split: str = "test") -> None:
    model = model or shipped

    def read(names: Sequence[str]) -> dict[str, list[Example]]:
        files = {name: corpora / f"{name}.{split}.jsonl.xz" for name in names}
        return {name: [Example.of(*pair) for pair in segmented_essays(at)] for name, at in files.items() if at.exists()}

    tests = read(CORPORA[shipped])

    def by_default() -> Iterator[list[str]]:
        for name, examples in tests.items():
            shown, hidden = proposed(examples, Options(), model), proposed(examples, HIDDEN, model)
            scores = [*cells(examples, shown), cells(examples, hidden)[0], *baselines(examples)]
            yield [f"`{name}`", *scores, right(examples, shown)]

    columns = ["Pk", "edits", "Pk without paragraphs", "no boundary", "every paragraph", "right: tentative / others"]
    print_table(["corpus", *columns], by_default())

    def others() -> Iterator[list[str]]:
        name, examples = next(iter(tests.items()))
        random = Random(0)
        short = [each for example in examples for each in shapes.short_essays(example, random)]
        singles = [each for example in examples for each in shapes.single_paragraphs(example, range(6, 13))]
        for title, options in (("", Options()), (", without paragraphs", HIDDEN)):
            found = proposed(short, options, model)
            yield [f"{len(short)} short essays of `{name}`{title}", "`auto`", *cells(short, found), whole(found)]
        yield [f"{len(singles)} single paragraphs", "`auto`", "", "", whole(proposed(singles, Options(), model))]
        for name, examples in read(COARSE[shipped]).items():
            found = proposed(examples, Options(granularity="coarse"), model)
            yield [f"`{name}`", "`coarse`", *cells(examples, found), whole(found)]

    print_table(["essays", "granularity", "Pk", "edits", "left whole"], others())


if __name__ == "__main__":
    typer.run(main)
