"""A record with everything in it: a proposal, two annotators, unfinished work and a gold."""

from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation

SENTENCES = (
    "🐝 Bees swarm in spring.",
    "Keepers catch them.",
    "=SUM(A1:A9) adds a column.",
    "The tag <b>bold</b> & *stars* stay.",
    "这条河长3.5公里。",
    "Honey follows.",
)
ESSAY = Essay.from_sentences(
    SENTENCES, id="bees/1", language="en", paragraph_starts=(0, 3), title="Bees & co", metadata={"grade": "A"}
)
PROPOSAL = Proposal(
    segmentation=Segmentation.of(6, [1, 3, 5]),
    method="segformer",
    model="english",
    model_hash="abc123",
    settings={"granularity": "auto"},
    threshold=0.25,
    probabilities=(0.6, 0.1, 0.9, 0.2, 0.3),
    steps=((3,), (1, 5)),
    tentative=(5,),
)
CORRECTED = Annotation(
    annotator="annotator-1",
    segmentation=Segmentation(
        6, (Segment(0, label="bees"), Segment(2, "Sums", "=sums", "Unsure."), Segment(3), Segment(4, label="河"))
    ),
    finished_at="2026-01-02T10:00:00+00:00",
    proposal=0,
    moves=((1, 2),),
)
BLIND = Annotation(
    annotator="annotator-2", segmentation=Segmentation.of(6, [3]), finished_at="2026-01-01T10:00:00+00:00"
)
UNFINISHED = Annotation(annotator="annotator-3", segmentation=Segmentation.of(6, [1]), finished=False, proposal=0)
GOLD = Annotation(
    annotator="leader",
    role="validator",
    segmentation=Segmentation.of(6, [2, 3]),
    finished_at="2026-01-03T10:00:00+00:00",
)


def record(*annotations):
    return Record(essay=ESSAY, proposals=(PROPOSAL,), annotations=annotations).with_best_as_main()


EVERYTHING = record(CORRECTED, BLIND, UNFINISHED, GOLD)

OUTLINED_ESSAY = Essay.from_sentences(
    (
        *("Student 17, class 9b", "Bees", "Bees swarm in spring.", "Keepers catch them."),
        *("Honey", "Honey follows in June.", "It is spun from the comb.", "Jars are filled."),
        *("Wasps build with paper.", "Their nests last a year.", "Hornets are larger.", "Sources: a leaflet."),
    ),
    id="insects",
    language="en",
    paragraph_starts=(0, 1, 2, 4, 5, 8, 11),
    headings=(1, 4),
    heading_levels=(1, 2),
    excluded=(0, 11),
    title="Insects",
    metadata={"grade": "A", "first language": "Tamil & <French>", "year": 2024},
)
OUTLINE = Segmentation(
    12,
    (
        Segment(0, label="bees", sublabels=("swarms",)),
        Segment(4, label="honey", level=2, sublabels=("harvest",)),
        Segment(7, level=3),
        Segment(8, label="wasps", sublabels=(None, "nests")),
        Segment(10, label="hornets", level=3),
    ),
)
OUTLINED = Record(
    essay=OUTLINED_ESSAY, annotations=(Annotation(annotator="annotator-1", segmentation=OUTLINE),)
).with_best_as_main()
