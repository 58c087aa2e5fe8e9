"""The record that the editor's download button gives."""

from dataclasses import replace

from segformer.annotations.editor.editing import Workspace
from segformer.annotations.editor.marks import undecided_of
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record, gold_among
from segformer.corpus.values.segmentation import Segmentation
from segformer.corpus.writing.disclosure import Pseudonyms, without_notes


def as_shown(record: Record, workspace: Workspace, person: str, pseudonyms: Pseudonyms) -> Record:
    """The record with what this person's editor shows as its main segmentation, finished or not."""
    lent = workspace.situation.lent
    if lent and lent.role == "validator":
        if gold := gold_among(record.annotations):
            return record.with_annotation_as_main(gold)
        # A validator's record lacks the gold if it is somebody else's.
        author = person if lent.author == person else pseudonyms[lent.author]
        gold = Annotation(
            annotator=author, role="validator", segmentation=without_notes(_in_sentences_of(record.essay, workspace))
        )
        if workspace.situation.gold and workspace.situation.gold.is_outdated:  # Only an annotation can carry this flag.
            record = replace(record, annotations=(*record.annotations, replace(gold, gold_state="outdated")))
        return record.with_annotation_as_main(gold)
    whose = (pseudonyms[lent.author], lent.role) if lent else (person, workspace.role)
    for own in record.annotations:
        if (own.annotator, own.role) == whose:
            shown = replace(own, undecided=undecided_of(record.essay.offsets, workspace.marks, own.segmentation))
            annotations = tuple(shown if each is own else each for each in record.annotations)
            return replace(record, annotations=annotations).with_annotation_as_main(shown)
    if workspace.proposal:
        return record.with_proposal_as_main(workspace.proposal)
    return (
        replace(record, segmentation=None, maker=None) if workspace.role == "validator" or workspace.blind else record
    )


def _in_sentences_of(essay: Essay, workspace: Workspace) -> Segmentation:
    """The workspace's segmentation in `essay`'s sentence numbers, which differ where this work has joined sentences."""
    numbers = {offset: number for number, offset in enumerate(essay.offsets)}
    starts = workspace.essay.offsets
    segments = (replace(each, start=numbers[starts[each.start]]) for each in workspace.segmentation.segments)
    return Segmentation(len(essay), tuple(segments))
