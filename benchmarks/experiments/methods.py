"""Compares the methods with each other."""

from collections.abc import Iterator, Sequence

from benchmarks.harness.commands import Corpora, CorpusNames, First
from benchmarks.harness.corpora import essays_and_truth, examples, proposals, segmentations
from benchmarks.harness.tables import Row, plus_minus, print_table
from segformer.corpus.measures.baselines import EVERY_PARAGRAPH, NO_BOUNDARY, baselines, no_boundary
from segformer.corpus.measures.metrics import estimate, paired_difference, score
from segformer.model.methods.registry import BUILT_IN
from segformer.model.methods.unsupervised.calibrate.joined_texts import passages, whole_texts
from segformer.model.methods.unsupervised.calibration import Kind
from segformer.model.segmenting.options import Options
from segformer.model.training.examples import Example

CORPORA = ("wiki-en", "textbook-en", "medquad", "wiki50", "clinical", "choi", "wiki-de", "wiki-zh", "vikidia-fr")
IN_THE_PAPER = {"wiki50": "25.3", "clinical": "28.6"}
"""SegFormer's Pk in Table 4 of Bai et al."""
TITLES = {name: method.title for name, method in BUILT_IN.items()}
COMPARED_WITH_AUTO = ("segformer", "transeg", "c99", "c99-lsa", "texttiling")
MEASURES = {"pk": "Pk", "tolerant_precision": "precision", "tolerant_recall": "recall", "tolerant_f1": "F"}


def methods(corpora: Corpora, names: CorpusNames = None, first: First = None) -> None:
    """Pk and F1 of every method on the test corpora, beside two baselines.

    Each method has its default settings. A corpus that has paragraphs gets a second row, marked ¶, that uses them.
    """
    columns = [*TITLES.values(), NO_BOUNDARY, EVERY_PARAGRAPH]
    f1_rows: list[Row] = []

    def pk_rows(name: str) -> Iterator[Row]:
        essays, truth = essays_and_truth(corpora, f"{name}.test", first)
        found = dict(baselines(essays))
        for paragraphs in (False, True) if EVERY_PARAGRAPH in found else (False,):
            for method, title in TITLES.items():
                found[title] = segmentations(essays, Options(paragraphs=paragraphs), method=method)
            scores = [estimate(truth, found[column]) if column in found else None for column in columns]
            pk, f1 = ([plus_minus(each[measure]) if each else "" for each in scores] for measure in ("pk", "f1"))
            corpus = f"`{name}`{' ¶' * paragraphs}"
            f1_rows.append([corpus, *f1])
            yield [corpus, *pk, IN_THE_PAPER.get(name, "")]

    print_table(["Pk", *columns, "the paper"], (row for name in names or CORPORA for row in pk_rows(name)))
    print_table(["F1", *columns], f1_rows)


def texts_and_topics(corpora: Corpora, first: First = None) -> None:
    """Boundaries between joined texts, and topic boundaries inside texts.

    This is the experiment of Labadié and Prince. A second table shows how often the method auto recognises the kind of
    text, and how its Pk compares with that of the best other method.
    """
    english, french = examples(corpora, "wiki-en.test"), examples(corpora, "vikidia-fr.test")
    tasks: list[tuple[str, Kind, list[Example]]] = [
        ("English, `choi`", "joined passages", examples(corpora, "choi.test")),
        ("English, whole articles", "joined texts", whole_texts(english)),
        ("English, inside articles", "single text", english),
        ("French, passages", "joined passages", passages(french, 100)),
        ("French, whole articles", "joined texts", whole_texts(french)),
        ("French, inside articles", "single text", french),
    ]
    auto_rows: list[Row] = []

    def rows(name: str, kind: Kind, tests: Sequence[Example]) -> Iterator[Row]:
        essays, truth = [each.as_essay() for each in tests], [each.segmentation for each in tests]
        by_auto = proposals(essays, method="auto")
        auto = [each.segmentation for each in by_auto]
        others = {TITLES[method]: segmentations(essays, method=method) for method in COMPARED_WITH_AUTO}
        others[NO_BOUNDARY] = list(map(no_boundary, essays))
        for title, found in (others | {TITLES["auto"]: auto}).items():
            scores = estimate(truth, found, count_first=True)
            yield [name, title, *(plus_minus(scores[measure]) for measure in MEASURES)]
        best = min(others, key=lambda title: score(truth, others[title]).pk)
        recognised = sum(each.settings["kind"] == kind for each in by_auto)
        difference = paired_difference(truth, auto, others[best])["pk"]
        auto_rows.append([name, str(len(essays)), str(recognised), best, difference.text(1, 100)])

    all_rows = (row for name, kind, tests in tasks for row in rows(name, kind, tests[:first]))
    print_table(["boundaries", "method", *MEASURES.values()], all_rows)
    print_table(["boundaries", "essays", "kind recognised", "best other method", "Auto's Pk minus its Pk"], auto_rows)
