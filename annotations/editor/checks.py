"""Validating edits before they are applied. A check never writes."""

from typing import Any

import sqlalchemy as sa

from segformer.annotations.editor.draft import Draft
from segformer.annotations.editor.gold import reason_to_keep_gold
from segformer.annotations.editor.lifecycle import IS_OPINION, essay_state, involvement_of
from segformer.annotations.editor.lines import NO_HEADING
from segformer.annotations.editor.marks import BY_HAND, LABEL_KINDS, VALUE_TYPES, Edit
from segformer.annotations.editor.proposed_labels import PROPOSED_KINDS, is_well_formed
from segformer.annotations.editor.sentences import can_split
from segformer.annotations.editor.work import boundaries_in
from segformer.annotations.identity.people import Person
from segformer.annotations.storage.tables import annotations
from segformer.corpus.errors import UserError
from segformer.corpus.values.segmentation import LEVELS

MAX_TEXT_LENGTH = 10_000
_CHOICES = {"level": (None, *LEVELS), "heading_level": (None, NO_HEADING, *LEVELS)}


class RefusedError(UserError):
    """An edit is invalid, and is skipped."""


def check(draft: Draft, edit: Edit) -> None:
    _check_form(edit)
    if edit.kind == "proposal":
        _check_proposal(draft, edit.value)
    elif edit.kind == "sentence":
        _check_sentence(draft, edit.offset, draft.is_imported_start(edit.offset) if edit.value is None else edit.value)
    elif edit.kind == "finished":
        if edit.value and draft.work.role == "validator":
            _check_gold(draft)
    elif edit.value is not None:
        _check_place(draft, edit)
        if edit.kind == "taken_from" and edit.value != BY_HAND:
            _check_shown(draft, edit.value)
        elif edit.kind in LABEL_KINDS and edit.value:
            _check_label(draft, edit.value)


def _check_form(edit: Edit) -> None:
    """Checks the edit's types and ranges.

    Edits come from a browser, so no field is trusted to have its declared type.
    """
    kind, offset, value = edit.kind, edit.offset, edit.value
    if not isinstance(kind, str) or kind not in VALUE_TYPES:
        raise RefusedError(f"An edit's kind must be one of {', '.join(VALUE_TYPES)}.")
    if type(offset) is not int or not 0 <= offset < (1 if kind in ("proposal", "finished") else 2**31):
        raise RefusedError(f"An edit of the kind {kind} has an invalid offset.")
    if value is not None and (type(value) is not VALUE_TYPES[kind] or (type(value) is int and not 0 <= value < 2**31)):
        raise RefusedError(f"An edit of the kind {kind} has an invalid value.")
    if value not in _CHOICES.get(kind, (value,)):
        raise RefusedError(f"There is no level {value}.")
    if isinstance(value, str):
        if len(value) > MAX_TEXT_LENGTH:
            raise RefusedError(f"A {kind} can have at most {MAX_TEXT_LENGTH:,} characters.")
        if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in value):
            raise RefusedError(f"The {kind} holds a character that cannot be stored.")
        if kind in PROPOSED_KINDS.values() and not is_well_formed(value):
            raise RefusedError(f"An edit of the kind {kind} has an invalid value.")


def _check_place(draft: Draft, edit: Edit) -> None:
    if not draft.is_imported_start(edit.offset) and edit.offset not in draft.split_changes:
        raise RefusedError(f"No sentence starts at character {edit.offset}.")
    if (
        edit.kind in ("boundary", "level", "moved_from", "taken_from", "undecided")
        and edit.offset == draft.first_offset
    ):
        raise RefusedError("There can be no boundary before the first sentence.")


def _check_label(draft: Draft, label: Any) -> None:
    """With closed labels, refuses an unlisted one, unless this work had it before, as after a move or an undo."""
    if draft.project.closed_labels and label not in draft.project.labels and label not in draft.earlier_labels:
        raise RefusedError(f"“{label}” was not kept: this project takes only its own labels.")


def _check_proposal(draft: Draft, proposal_id: Any) -> None:
    if proposal_id is not None and proposal_id == draft.proposal_id:
        return
    if draft.finished:
        raise RefusedError("This essay is done. Reopen it to ask for another proposal.")
    if proposal_id is None:
        return
    if involvement_of(draft.connection, Person(draft.work.person_id, ""), draft.work.essay_id).blind:
        raise RefusedError("You work on this essay blind, without a proposal.")
    if proposal_id != draft.essay.proposal_id:
        _check_shown(draft, proposal_id)


def _check_gold(draft: Draft) -> None:
    """Refuses Done if it would replace somebody else's gold or lack opinions. `validation.make_gold` handles those."""
    life = essay_state(draft.connection, draft.work.essay_id)
    if reason := reason_to_keep_gold(life.gold, draft.work.person_id, None) or life.shortage:
        raise RefusedError(reason)


def _check_shown(draft: Draft, proposal_id: Any) -> None:
    if proposal_id not in draft.shown:
        raise RefusedError(f"Proposal {proposal_id} is not one of yours for this essay.")


def _check_sentence(draft: Draft, offset: int, starts_here: Any) -> None:
    if starts_here == draft.is_start(offset):
        return
    if not starts_here:
        _check_join(draft, offset)
    elif not draft.is_imported_start(offset) and not can_split(draft.imported_essay, offset):
        raise RefusedError("A sentence can only be split just before a visible character.")


def _check_join(draft: Draft, offset: int) -> None:
    if offset == draft.first_offset:
        raise RefusedError("The first sentence has none before it to be joined with.")
    if draft.marks["boundary"].get(offset, offset in draft.proposed):
        raise RefusedError("These sentences cannot be joined while you have a boundary between them.")
    # This is the only refusal that depends on other people's work. It leaks nothing: a validator sees that work.
    if draft.work.role == "validator":
        opinions = sa.select(annotations).filter_by(essay_id=draft.work.essay_id).where(IS_OPINION)
        if offset in boundaries_in(draft.connection, draft.connection.execute(opinions).all()):
            raise RefusedError("These sentences cannot be joined: an annotator has a boundary between them.")
