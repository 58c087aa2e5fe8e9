"""What a project tells the language model: its guidelines, its labels and a few of its gold essays."""

from collections.abc import Sequence

from segformer.annotations.identity.people import Person, local_person
from segformer.annotations.library.projects import get_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.model_versions import finished_essays
from segformer.annotations.storage.database import Database
from segformer.corpus.measures.scored import has_text
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.partition import subset_of_hash
from segformer.corpus.values.segmentation import Segmentation
from segformer.model.methods.cost import Cost
from segformer.model.methods.llm.endpoint import EXAMPLES, LLM
from segformer.model.methods.llm.method import llm_method
from segformer.model.methods.llm.prompt import Guidance
from segformer.model.methods.protocol import Method
from segformer.model.segmenting.options import Options

SAMPLE = 50
"""The cost of more essays than this is estimated from a sample, so that a page need not read them all."""


def with_project_guidance(
    database: Database, actor: Person, project_id: int, method: Method, *, examples: bool = True
) -> Method:
    """The language model with the project's guidelines, labels and examples. Other methods are returned unchanged.

    Pass `examples=False` when scoring against gold, because the examples are gold essays.
    """
    if method.name != LLM:
        return method
    project = get_project(database, actor, project_id)
    labels = {label: project.label_descriptions.get(label, "") for label in project.labels}
    shown = _examples(database, project_id) if examples else ()
    return llm_method(Guidance(guidelines=project.guidelines, labels=labels, examples=shown))


def cost_of(
    database: Database, actor: Person, project_id: int, method: Method, essay_ids: Sequence[int], options: Options
) -> Cost | None:
    """The cost of running the method on these essays, or None if it is free. Pass it with the project's guidance."""
    if method.cost is None or not essay_ids:
        return None
    sample = essay_ids[:: -(-len(essay_ids) // SAMPLE)]
    essays = (record.essay for record in stream_records(database, actor, project_id, sample))
    return method.cost(essays, options, disk_cache=True).times(len(essay_ids) / len(sample))


def _examples(database: Database, project_id: int) -> list[tuple[Essay, Segmentation]]:
    """The first essays with gold, except those that test a fine-tuned model.

    They are read with the operator's rights, so that an annotator gets the same proposal as a leader would. Only the
    model sees them.
    """
    own = database, local_person(database), project_id
    gold = [id for id, hash, has_gold in finished_essays(*own) if has_gold and subset_of_hash(hash) == "train"]
    records = stream_records(*own, gold[:EXAMPLES])
    return [(each.essay, each.gold.segmentation) for each in records if each.gold and has_text(each.essay)]
