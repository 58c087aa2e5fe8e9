"""Editing a project's list of labels as lines of text.

Annotations are not touched: `labels.py` renames labels there.
"""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher, get_close_matches

from segformer.annotations.identity.access import needs
from segformer.annotations.identity.people import Person
from segformer.annotations.library.projects import load_project, lock_project, store_project, tidy_labels
from segformer.annotations.storage.database import Database


@needs("leader")
def edit_label_list(
    database: Database, actor: Person, project_id: int, seen: Sequence[str] = (), typed: Sequence[str] = ()
) -> dict[str, str]:
    """Applies the difference between `seen` and `typed` to the current list, so that others' changes are kept.

    A label whose line was edited keeps its description. Returns those labels, from old name to new.
    """
    seen, typed = tidy_labels(seen), tidy_labels(typed)
    with database.writing() as connection:
        lock_project(connection, project_id)
        project = load_project(connection, project_id)
        today = {label: project.renamed_labels.get(label, label) for label in seen}
        edited = {today[old]: new for old, new in _edited_lines(seen, typed).items()}
        wanted = [today.get(label, label) for label in typed]
        edited = {old: new for old, new in edited.items() if old not in wanted}
        kept = [label for label in project.labels if label in (*wanted, *edited) or label not in today.values()]
        labels = [edited.get(label, label) for label in kept] + [label for label in typed if label not in seen]
        is_reordered = [label for label in seen if label in typed] != [label for label in typed if label in seen]
        if is_reordered or seen == project.labels:
            labels.sort(key=lambda label: wanted.index(label) if label in wanted else len(wanted))
        described = project.label_descriptions
        inherited = {new: described[old] for old, new in edited.items() if old in described}
        store_project(connection, replace(project, labels=tuple(labels), label_descriptions={**inherited, **described}))
    return edited


def _edited_lines(seen: Sequence[str], typed: Sequence[str]) -> dict[str, str]:
    """Pairs each line that is gone with the new line in its place, or else with a new one of similar spelling."""
    gone, new = [line for line in seen if line not in typed], [line for line in typed if line not in seen]
    pairs: dict[str, str] = {}
    for _, start, end, typed_start, typed_end in SequenceMatcher(None, seen, typed, autojunk=False).get_opcodes():
        before = [line for line in seen[start:end] if line in gone]
        after = [line for line in typed[typed_start:typed_end] if line in new]
        if len(before) == len(after):
            pairs.update(zip(before, after, strict=True))
    for line in gone:
        unpaired = [each for each in new if each not in pairs.values()]
        if line not in pairs and (alike := get_close_matches(line, unpaired, n=1, cutoff=0.5)):
            pairs[line] = alike[0]
    return pairs
