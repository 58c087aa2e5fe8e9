"""Widgets that save their value as soon as it changes, but never overwrite a change that they have not shown."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from segformer.annotations.errors import ConflictError
from segformer.webapp.parts.team_widgets import attempt

Store = Callable[[Any, Any], Any]
"""Takes the stored value that the person saw, and the widget's new value. Returns the new value as it was stored.

It raises `ConflictError` if the stored value has changed since the person saw it.
"""
_UNSAVED = "unsaved-texts"


@dataclass
class _Field:
    name: str
    key: str
    seen: Any
    """The stored value that the widget last showed or saved."""
    value: Any
    """The widget's value when it was last filled or saved."""
    lock: threading.Lock = field(default_factory=threading.Lock)
    """Needed because Streamlit can start a page's run before the one that it interrupts has ended."""

    def save(self, store: Store) -> None:
        value, unsaved = st.session_state[self.key], unsaved_texts()
        with self.lock:
            if value == self.value:
                return
            self.value = value
            try:
                self.seen = store(self.seen, value)
            except ConflictError:
                if isinstance(value, str) and value.strip():
                    unsaved[self.name] = value
                raise
            unsaved.pop(self.name, None)


def saved_field(name: str, stored: Any, store: Store, shown: Any) -> dict[str, Any]:
    """Keyword arguments for a widget that displays `stored` as `shown`. Its key is `name` with a random suffix."""
    own: _Field | None = st.session_state.get(f"field-{name}")
    if own and st.session_state.get(own.key, own.value) != own.value:  # Another click interrupted its callback.
        attempt(own.save, store)
        st.rerun()
    # If somebody else changed the value, make a new widget. The old one could still send its text as if it were typed.
    if own is None or own.key not in st.session_state or own.seen != stored:
        own = st.session_state[f"field-{name}"] = _Field(name, f"{name}-{secrets.token_hex(4)}", stored, shown)
    # Set the value only when it differs: setting it on every run would wipe what is being typed.
    if st.session_state.get(own.key, ...) != shown:
        st.session_state[own.key] = own.value = shown
    return {"key": own.key, "on_change": attempt, "args": (own.save, store)}


def unsaved_texts() -> dict[str, str]:
    """The texts that were not saved because of a conflict, by the field's name."""
    texts: dict[str, str] = st.session_state.setdefault(_UNSAVED, {})
    return texts


def show_unsaved(*names: str) -> None:
    """Shows these fields' unsaved texts, so that nobody has to type them again."""
    texts = unsaved_texts()
    for name in filter(texts.__contains__, names):
        with st.container(border=True):
            st.warning("This was changed elsewhere while you had the page open, so your version was not saved:")
            st.code(texts[name], language=None, wrap_lines=True)
            st.button("Discard my version", key=f"discard-{name}", on_click=_discard_unsaved, args=(name,))


def _discard_unsaved(name: str) -> None:
    unsaved_texts().pop(name, None)
