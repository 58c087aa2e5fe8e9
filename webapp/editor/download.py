"""The record that the editor's download button gives."""

from dataclasses import replace

from segformer.annotations.editor.editing import Workspace
from segformer.annotations.editor.marks import undecided_of
from segformer.corpus.values.record import Maker, Record
from segformer.corpus.writing.disclosure import Pseudonyms, without_notes


def as_shown(record: Record, workspace: Workspace, person: str, pseudonyms: Pseudonyms) -> Record:
    """With what this person's editor shows as the main segmentation, finished or not."""
    lent = workspace.situation.lent
    if lent and lent.role == "validator":
        # A validator's record lacks the gold if it is somebody else's.
        author = person if lent.author == person else pseudonyms[lent.author]
        bare = replace(record, segmentation=without_notes(workspace.segmentation), maker=Maker("gold", author))
        return record.with_annotation_as_main(record.gold) if record.gold else bare
    whose = (pseudonyms[lent.author], lent.role) if lent else (person, workspace.role)
    for own in record.annotations:
        if (own.annotator, own.role) == whose:
            shown = replace(own, undecided=undecided_of(workspace.essay.offsets, workspace.marks, own.segmentation))
            annotations = tuple(shown if each is own else each for each in record.annotations)
            return replace(record, annotations=annotations).with_annotation_as_main(shown)
    if workspace.proposal:
        return record.with_proposal_as_main(workspace.proposal)
    return (
        replace(record, segmentation=None, maker=None) if workspace.role == "validator" or workspace.blind else record
    )
