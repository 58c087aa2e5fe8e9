"""The scores in the model cards."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Annotated, cast, get_args

import typer

from benchmarks.harness.commands import Corpora, CorpusNames, First, Model, Split
from benchmarks.harness.corpora import corpus_file, essays_and_truth, examples, proposals, segmentations
from benchmarks.harness.tables import Row, print_table
from segformer.corpus.errors import UserError
from segformer.corpus.measures.baselines import every_paragraph, no_boundary
from segformer.corpus.measures.metrics import edits_between, estimate, score
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.segmenting.options import Granularity, Options
from segformer.model.training import shapes

ENGLISH = ("essays-en", "blogs-en", "speeches-en", "papers-en", "textbook-en", "wiki-en")
ENGLISH_CARD = (*ENGLISH, "wiki50:coarse", "clinical:coarse")
MULTILINGUAL_CARD = ("prose-de", "prose-fr", "wiki-zh")


def scores(
    corpora: Corpora,
    model: Model = "english",
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--corpus",
            metavar="NAME[:GRANULARITY]",
            help="Score this corpus, such as essays-en or wiki50:coarse. May be repeated.",
        ),
    ] = None,
    short_essays: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Score short essays and single paragraphs from this corpus. May be repeated."
        ),
    ] = None,
    first: First = None,
    split: Split = "test",
    without_paragraphs: Annotated[
        bool, typer.Option("--without-paragraphs", help="Add a column: Pk when the paragraph breaks are hidden.")
    ] = False,
) -> None:
    """A model's Pk and edits on whole essays, short essays and single paragraphs.

    Without --corpus or --short-essays, it uses the corpora in the model's card.

    Edits are the boundaries to add or remove, for each true one. "Left whole" is the share of essays that get no
    boundary. "Right" is the share of the tentative boundaries that are true, and that of the others. In a short essay
    each paragraph is a segment. A single paragraph has 6 to 12 sentences, and should be left whole.
    """
    if not names and not short_essays:
        names = list(MULTILINGUAL_CARD if model == "multilingual" else ENGLISH_CARD)
        short_essays = names[:1]
    whole = [_corpus_and_granularity(name) for name in names or ()]
    for name in (*(name for name, _ in whole), *(short_essays or ())):
        corpus_file(corpora, f"{name}.{split}")  # A mistyped name fails now, not after an hour.

    def row(name: str, granularity: Granularity) -> Row:
        tests = examples(corpora, f"{name}.{split}", first, paragraphs=True)
        essays, truth = [each.as_essay() for each in tests], [each.segmentation for each in tests]
        proposed = proposals(essays, Options(granularity=granularity), model)
        found = [each.segmentation for each in proposed]
        cells = [f"`{name}`", f"`{granularity}`", str(len(essays)), *_pk_and_edits(truth, found)]
        if without_paragraphs:
            cells.append(_pk(truth, segmentations(essays, Options(granularity=granularity, paragraphs=False), model)))
        cells += [_pk(truth, list(map(baseline, essays))) for baseline in (no_boundary, every_paragraph)]
        return [*cells, _left_whole(found), _share_right(truth, proposed)]

    if whole:
        header = ["corpus", "granularity", "essays", "Pk", "edits", *["Pk without paragraphs"] * without_paragraphs]
        header += ['"no boundary"', '"every paragraph"', "left whole", "right: tentative / others"]
        print_table(header, (row(*each) for each in whole))
    if short_essays:
        rows = (row for name in short_essays for row in _short_rows(corpora, f"{name}.{split}", first, model))
        print_table(["essays", "Pk", "edits", "left whole"], rows)


def _corpus_and_granularity(argument: str) -> tuple[str, Granularity]:
    name, _, granularity = argument.partition(":")
    if granularity not in ("", *get_args(Granularity)):
        raise UserError(f"{granularity!r} is not a granularity: choose one of {', '.join(get_args(Granularity))}.")
    return name, cast(Granularity, granularity or "auto")


def _short_rows(corpora: Path, name: str, first: int | None, model: str) -> Iterator[Row]:
    whole, random = examples(corpora, name, first, paragraphs=True), Random(0)
    short = [each for example in whole for each in shapes.short_essays(example, random)]
    if not short:
        raise UserError(f"No short essay can be cut from {name}: that takes three paragraphs of 3 to 12 sentences.")
    for title, paragraphs in ((f"{len(short)} short essays of `{name}`", True), ("the same without paragraphs", False)):
        found = segmentations((each.as_essay() for each in short), Options(paragraphs=paragraphs), model)
        yield [title, *_pk_and_edits([each.segmentation for each in short], found), _left_whole(found)]
    singles = [each.as_essay() for example in whole for each in shapes.single_paragraphs(example, range(6, 13))]
    yield [f"{len(singles)} single paragraphs", "", "", _left_whole(segmentations(singles, model=model))]


def outlines(
    corpora: Corpora, model: Model = "english", names: CorpusNames = None, first: First = None, split: Split = "test"
) -> None:
    """The Pk of `--levels 2` beside that of the granularities coarse and medium.

    Only essays whose headings have two levels or more are used, by default those of wiki-en.
    """

    def row(name: str) -> Row:
        essays, flat = essays_and_truth(corpora, f"{name}.{split}", first)
        pairs = zip(essays, (each.with_levels_from_paths() for each in flat), strict=True)
        nested = [(essay, outline) for essay, outline in pairs if outline.depth > 1]
        if not nested:
            raise UserError(f"No essay of {name}.{split} has headings on two levels.")
        essays, truth = [essay for essay, _ in nested], [outline for _, outline in nested]
        both, coarse, medium = (
            segmentations(essays, options, model)
            for options in (Options(levels=2), Options(granularity="coarse"), Options(granularity="medium"))
        )
        top = [each.at(1) for each in truth]
        on_top = _pk(top, [each.at(1) for each in both]), _pk(top, coarse)
        return [f"{len(essays)} of `{name}.{split}`", *on_top, _pk(truth, both), _pk(truth, medium)]

    print_table(["essays", "top level", "`coarse`", "all boundaries", "`medium`"], map(row, names or ["wiki-en"]))


def _pk(truth: Sequence[Segmentation], found: Sequence[Segmentation]) -> str:
    return f"{100 * score(truth, found).pk:.1f}"


def _pk_and_edits(truth: Sequence[Segmentation], found: Sequence[Segmentation]) -> Row:
    edits = sum(map(edits_between, truth, found)) / sum(len(each.boundaries) for each in truth)
    return [estimate(truth, found)["pk"].text(1, 100), f"{edits:.2f}"]


def _left_whole(found: Sequence[Segmentation]) -> str:
    return f"{fmean(not each.boundaries for each in found):.0%}" if found else ""


def _share_right(truth: Sequence[Segmentation], proposed: Sequence[Proposal]) -> str:
    tentative: list[bool] = []
    others: list[bool] = []
    for true, proposal in zip(truth, proposed, strict=True):
        for boundary in proposal.segmentation.boundaries:
            (tentative if boundary in proposal.tentative else others).append(boundary in true.boundaries)
    return " / ".join(f"{fmean(hits):.0%}" if hits else "none" for hits in (tentative, others))
