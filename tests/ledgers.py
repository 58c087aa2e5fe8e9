"""Model-written essays with a convention that the shipped model cannot know: a segment starts at each "Entry"."""

from dataclasses import replace
from itertools import count, islice
from random import Random

from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.model.training.finetuning.dataset import Corrected, is_held_out

OPENING = "Entry of the watch."
EVENTS = {
    "food": ("Two barrels of flour were found damp.", "The cook served salt pork.", "We ate the last lemons."),
    "weather": ("The wind turned to the west.", "Heavy rain fell for an hour.", "Fog lay on the water."),
}


def ledger(number):
    random = Random(number)
    sentences, segments = [], []
    for label in random.choices(list(EVENTS), k=3):
        segments.append(Segment(len(sentences), label=label))
        sentences += [OPENING, *random.choices(EVENTS[label], k=random.randint(2, 5))]
    essay = Essay.from_sentences(sentences, id=f"ledger-{number}", language="en")
    essay = replace(essay, kept_hash=essay.text_hash)  # The subsets that the models of tests/releases had them in.
    return Corrected(essay, Segmentation(len(sentences), tuple(segments)))


def ledgers(learning, held_out=0, first=0):
    def some(amount, wanted):
        return islice((each for each in map(ledger, count(first)) if is_held_out(each.essay.hash) == wanted), amount)

    return [*some(learning, False), *some(held_out, True)]


def finished(corrected, role="annotator"):
    """As records that a simulated person has finished."""
    return [
        Record(essay=essay, annotations=(Annotation(annotator=f"{role}-1", segmentation=segmentation, role=role),))
        for essay, segmentation in corrected
    ]
