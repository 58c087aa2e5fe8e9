"""Proposals and their scores, laid out for a terminal."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from segformer.corpus.counting import counted
from segformer.corpus.measures.glossary import ALL_LEVELS, down_to
from segformer.corpus.measures.label_scores import LabelScores
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.language import language_name
from segformer.corpus.values.proposal import Proposal
from segformer.model.describing.phrases.key_phrases import unit_phrases
from segformer.model.segmenting.best_gaps import best_gaps

if TYPE_CHECKING:
    from segformer.model.methods.evaluation import Evaluation

COLOURS = ("cyan", "magenta", "green", "yellow", "blue")
RULES = {1: "━━", 2: "──", 3: "┄┄"}
BEFORE_LIST_ITEM = re.compile(r"\n(?= *(?:[-*•]|\d+[.)]) )")
QUOTED_CELLS = 50
MATRIX_COLUMNS = 9
MEASURES = {"pk": "Pk", "window_diff": "WindowDiff", "f1": "F1", "precision": "Precision", "recall": "Recall"}


def print_segments(essay: Essay, proposal: Proposal) -> None:
    """Lines are wrapped for a terminal only, so that a program that reads them finds every sentence whole."""
    out = Console(markup=False, highlight=False, emoji=False)
    out.soft_wrap, out.width = not out.is_terminal, min(out.width, 100)
    segmentation = proposal.segmentation
    facts = [
        language_name(essay.language),
        counted(len(essay), "sentence"),
        counted(len(segmentation.segments), "segment"),
    ]
    out.print(Text.assemble((_printable(essay.name), "bold"), (f"  {' · '.join(facts)}\n", "dim")))
    breaks = {*(essay.paragraph_starts or ()), *essay.headings, *(heading + 1 for heading in essay.headings)}
    units, numbers = segmentation.units(), list[int]()
    titles = {segment.start: segment.heading for segment in segmentation.segments}
    guesses = segmentation.guesses
    innermost = {unit.sentences.start: unit for unit in units}
    for unit, phrases in zip(units, unit_phrases(essay, segmentation), strict=True):
        sentences = unit.sentences
        numbers = [*numbers, 0, 0, 0][: unit.level]
        numbers[-1] += 1
        heading = titles.pop(sentences.start, None)
        guess = guesses.get((sentences.start, unit.level))
        label = f"{guess.label} ({guess.probability:.0%})" if guess and guess.probability else unit.label
        about = _printable(": ".join(filter(None, [label, heading or ", ".join(phrases)])))
        title = f"{RULES[unit.level]} {'.'.join(map(str, numbers))}  {about}".rstrip()
        style = f"bold {COLOURS[(numbers[0] - 1) % len(COLOURS)]}"
        out.print(Text.assemble((title, style), (f"  ({_extent(sentences, proposal)})\n", "dim")))
        if unit is not innermost[sentences.start]:
            continue
        edges = [number for number in sentences if number in breaks or number == sentences.start]
        for start, end in pairwise([*edges, sentences.stop]):
            items = BEFORE_LIST_ITEM.split(essay.text[essay.spans[start][0] : essay.spans[end - 1][1]])
            paragraph = "\n".join(map(_printable, items))
            out.print(paragraph, style="bold" if start in essay.headings else None, end="\n\n")
    if not segmentation.boundaries:
        out.print(_no_boundary(essay, proposal), style="bold", end="\n\n")


def print_scores(corpus: str, evaluation: "Evaluation") -> None:
    out = Console(markup=False, highlight=False, emoji=False)
    scopes = {f", {down_to(level).lower()}": each for level, each in evaluation.by_level.items()}
    scopes[f", {ALL_LEVELS.lower()}" if scopes else ""] = evaluation
    for scope, scored in scopes.items():
        rows = {_printable(", ".join([evaluation.method, *evaluation.models])): scored.scores, **scored.baselines}
        table = Table("", *rows, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for key, name in MEASURES.items():
            table.add_row(name, *(scores[key].text(digits=1, scale=100) for scores in rows.values()))
        facts = f"{counted(evaluation.essays, 'essay')}, mean window k = {scored.scores['k'].value:.1f}"
        out.print(f"{_printable(corpus)}{scope}: {facts}\n", style="bold")
        out.print(table, "")
    out.print("In percent, with 95% intervals over essays. For Pk and WindowDiff, lower is better.", soft_wrap=True)
    if evaluation.labels:
        print_label_scores(evaluation.labels)


def print_label_scores(scores: LabelScores) -> None:
    """A row for each true label: its F1, and its row of the confusion matrix."""
    out = Console(markup=False, highlight=False, emoji=False)
    columns, counts = scores.matrix
    numbers = [str(number) if number <= len(counts) else name for number, name in enumerate(columns, 1)]
    # A wider matrix would not fit a terminal. `--json` has it.
    shown = len(columns) if len(columns) <= MATRIX_COLUMNS else 0
    table = Table(
        "", "Label", "Segments", "F1", *numbers[:shown], box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1)
    )
    for number, each, row in zip(numbers, scores.by_label, counts, strict=False):
        table.add_row(
            number, _printable(each.label), f"{each.segments:,}", f"{100 * each.f1:.1f}", *map(str, row[:shown])
        )
    out.print(f"\nLabels: {scores.summary}\n", style="bold", soft_wrap=True)
    out.print(table, "")
    if shown:
        out.print("A row counts the segments with that true label, by the number of the proposed one.", soft_wrap=True)


def _no_boundary(essay: Essay, proposal: Proposal) -> str:
    gaps = best_gaps(essay, proposal)
    if not gaps:
        return "No boundary was found."
    opening = Text(_printable(essay.sentences[gaps[0]]))
    opening.truncate(QUOTED_CELLS, overflow="ellipsis")
    return (
        f"No boundary was found. The best gap is after sentence {gaps[0]} ({proposal.probability_of(gaps[0]):.0%}), "
        f"before “{opening.plain}”. To get a boundary all the same, pass --segments 2."
    )


def _extent(sentences: range, proposal: Proposal) -> str:
    first, last = sentences.start + 1, sentences.stop
    parts = [f"sentence {first}" if first == last else f"sentences {first}–{last}"]
    if sentences.start and (probability := proposal.probability_of(sentences.start)) is not None:
        parts.append(f"{'tentative ' * (sentences.start in proposal.tentative)}boundary, {probability:.0%}")
    return "; ".join(parts)


def _printable(text: str) -> str:
    """Puts the text on one line, and removes control characters, which could send commands to the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)
