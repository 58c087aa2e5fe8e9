"""What the editor in the browser sends, and the JSON that it is sent."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from segformer.annotations.editor.editing import Workspace
from segformer.annotations.editor.marks import WRITTEN_KINDS, texts_of
from segformer.annotations.editor.saving import Saved
from segformer.annotations.identity.people import Person
from segformer.corpus.values.annotation import Annotation, Role
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import EXTERNAL, IMPORTED, PARAGRAPHS, Proposal
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.corpus.values.times import clock
from segformer.model.describing.phrases.signposts import signposts
from segformer.model.methods.registry import everyday_methods, methods
from segformer.model.segmenting.best_gaps import best_gaps
from segformer.webapp.editor.situation import situation_json

_LIST_ITEM = re.compile(r"([-*+•–◦▪]|\w{1,3}[.)])\s")


class Target(BaseModel):
    """The annotation that a request is about: the visitor's own, of this essay and in this role."""

    essay: int
    role: Role = "annotator"


def workspace_json(workspace: Workspace, person: Person) -> dict[str, Any]:
    essay, project = workspace.essay, workspace.project
    return {
        "id": workspace.essay_id,
        "role": workspace.role,
        "blind": workspace.blind,
        "awaits_proposal": workspace.awaits_proposal,
        "name": essay.name,
        "language": essay.language,
        "sentences": essay.sentences,
        "offsets": essay.offsets,
        "paragraph_starts": essay.paragraph_starts or (),
        "line_starts": _list_items(essay),
        "headings": essay.headings,
        "heading_levels": list(essay.level_of_heading.values()),
        "excluded": essay.excluded,
        "signposts": signposts(essay),
        "times": {number: clock(start) for number, (start, _) in enumerate(essay.times)},
        "project": project.name,
        "project_id": project.id,
        "guidelines": project.guidelines,
        "labels": project.labels,
        "label_descriptions": project.label_descriptions,
        "closed_labels": project.closed_labels,
        "proposes_labels": project.proposes_labels,
        "levels": project.levels,
        "granularity": project.granularity,
        **_methods_json(project.method or "segformer"),
        "proposal": workspace.proposal and proposal_json(workspace.proposal_id, workspace.proposal, essay),
        "opinions": [_opinion_json(opinion) for opinion in workspace.opinions],
        "situation": situation_json(workspace.situation, person, workspace.role),
        **state_json(workspace),
    }


def state_json(state: Workspace | Saved) -> dict[str, Any]:
    return {
        "revision": state.revision,
        "split_revision": state.split_revision,
        "proposal_id": state.proposal_id,
        "marks": [(kind, offset, value) for kind, values in state.marks.items() for offset, value in values.items()],
    }


def proposal_json(proposal_id: int | None, proposal: Proposal, essay: Essay) -> dict[str, Any]:
    # Imported labels and notes are somebody's work. A method's labels come with the other proposed labels.
    written = proposal.segmentation.segments if proposal.method == IMPORTED else ()
    return {
        "id": proposal_id,
        "method": proposal.method,
        "without_attention": _without_attention(proposal),
        **boundaries_json(proposal.segmentation),
        **_texts_json(written),
        "titles": {each.start: each.heading for each in proposal.segmentation.segments if each.heading},
        "tentative": proposal.tentative,
        "probabilities": proposal.probabilities,
        "best_gaps": best_gaps(essay, proposal),
        "threshold": proposal.threshold,
        "settings": dict(proposal.settings),
    }


def _methods_json(own: str) -> dict[str, Any]:
    """The methods that the editor offers, and the one that it uses unless the proposal is another's."""
    offered = everyday_methods(own)
    listed = [
        {"name": name, "title": each.title, "remote": each.remote, "options": sorted(each.options)}
        for name, each in offered.items()
    ]
    return {"methods": listed, "method": own if own in offered else "segformer"}


def _without_attention(proposal: Proposal) -> str | None:
    """The title of the method that made the proposal, if that has no steps or attention to show."""
    name = str(proposal.settings.get("chosen", proposal.method))  # The method auto names the one that it ran.
    method = methods().get(name)
    if name in (IMPORTED, EXTERNAL, PARAGRAPHS) or (method and method.explains):
        return None
    return method.title if method else name


def _opinion_json(opinion: Annotation) -> dict[str, Any]:
    segmentation = opinion.segmentation
    return {"name": opinion.annotator, **boundaries_json(segmentation), **_texts_json(segmentation.segments)}


def boundaries_json(segmentation: Segmentation) -> dict[str, Any]:
    finer = {start: level for start, level in segmentation.levels.items() if level > 1}
    return {"boundaries": segmentation.boundaries, "levels": finer}


def _texts_json(segments: Sequence[Segment]) -> dict[str, dict[int, str]]:
    texts = {segment.start: texts_of(segment) for segment in segments}
    return {
        name: {start: written[kind] for start, written in texts.items() if kind in written}
        for kind, name in zip(WRITTEN_KINDS, ("labels", "labels_2", "labels_3", "notes", "titles"), strict=True)
    }


def _list_items(essay: Essay) -> list[int]:
    """The sentences that open an item of a list, and so keep a line of their own."""
    return [
        number
        for number in range(1, len(essay))
        if "\n" in essay.text[essay.spans[number - 1][1] : essay.offsets[number]]
        and _LIST_ITEM.match(essay.sentences[number])
    ]
