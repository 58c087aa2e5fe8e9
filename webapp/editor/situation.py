"""What the editor is told about other people's work on an essay: the gold, the opinions, and whose work it shows."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from segformer.annotations.editor.editing import Situation
from segformer.annotations.identity.people import Person
from segformer.corpus.values.annotation import Role


def situation_json(situation: Situation, person: Person, role: Role) -> dict[str, Any]:
    """The situation as JSON.

    `stamp` is a hash of the rest, which an open editor polls to know when to reload the essay.
    """
    lent, gold, life = situation.lent, situation.gold, situation.life
    validation = life if role == "validator" else None
    is_own = gold is not None and gold.author.id == person.id
    told = {
        "alone": person.is_local,
        "leads": situation.leads,
        "bar": situation.bar,
        "uninvited": situation.is_uninvited,
        "lent": lent
        and {"id": lent.annotation_id, "revision": lent.revision, "author": lent.author, "role": lent.role},
        "gold": gold
        and {
            "annotation": gold.annotation_id,
            "author": gold.author.name,
            "own": is_own,
            "outdated": gold.is_outdated,
        },
        "history": bool(situation.leads and life and life.had_gold),
        "basis": validation and validation.basis,
        "shortage": validation and validation.shortage,
        "awaited": validation.awaited if validation else (),
        "gold_notice": _gold_notice(situation, role, is_own),
        "notices": list(_notices(situation, role)),
    }
    # Leave out the id of the person's own gold: it changes with their own edits, which need no reload.
    news = json.dumps([told, asdict(situation.project), None if is_own else gold and gold.id])
    return {**told, "gold_id": gold and gold.id, "stamp": hashlib.sha256(news.encode()).hexdigest()[:16]}


def _gold_notice(situation: Situation, role: Role, is_own: bool) -> str | None:
    gold = situation.gold
    if gold is None:
        if situation.has_gold:
            return "This essay has gold. If you change your finished work, its validator has to look again."
        return "This essay's gold was withdrawn." if situation.life and situation.life.had_gold else None
    outdated = " It is outdated: an opinion behind it has changed." if gold.is_outdated else ""
    if situation.lent:
        return f"This is the gold, by {gold.author.name}.{outdated}"
    if role == "annotator":
        return f"This is your own annotation. The gold is {gold.author.name}'s.{outdated}"
    if is_own:
        return f"This is the gold. Your changes go into it at once.{outdated}{' Done confirms it.' * gold.is_outdated}"
    return f"This is your version. {gold.author.name}'s stays the gold until you press Done.{outdated}"


def _notices(situation: Situation, role: Role) -> Iterator[str]:
    lent, life = situation.lent, situation.life
    if situation.bar:
        yield f"{situation.bar} You can look, but change nothing."
    if lent and lent.role == "annotator":
        yield f"This is {lent.author}'s finished annotation. It stays as it is, whatever you do here."
    if situation.returned_note:
        yield f"Sent back by the validator: {situation.returned_note}"
    if situation.blind and role == "annotator" and not lent:
        yield "This essay comes without a proposal, on purpose: mark the boundaries as you see them."
    if life and life.awaited and (role == "validator" or situation.is_uninvited):
        yield f"Not finished yet by {', '.join(life.awaited)}."
    elif life and role == "validator" and life.shortage:
        yield f"{life.shortage} A leader can assign it to somebody else."
    elif life and role == "validator" and not life.opinions and not life.gold:
        yield "No annotator has finished this essay yet."
