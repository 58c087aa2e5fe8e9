"""The library's search, filters, order and page. They are kept in the URL, and in the session for a return visit."""

from collections.abc import Callable, Mapping
from typing import cast
from urllib.parse import urlencode

import streamlit as st

from segformer.annotations.editor.marks import STATE_NAMES
from segformer.annotations.library.essays import Order
from segformer.annotations.library.filters import Choices, EssayFilter, filter_choices
from segformer.annotations.library.projects import Project
from segformer.corpus.values.language import language_name
from segformer.webapp.visitor import Visitor

_FURTHER = ("person", "label", "field", "value", "language")
_FILTERS = ("search", "state", *_FURTHER)
_NAMES = (*_FILTERS, "order", "page")
_STATES = {
    **{str(state): name for state, name in STATE_NAMES.items()},
    "gold": "Has gold",
    "outdated": "Gold, outdated",
}
_LEADERS_STATES = {
    "to_validate": "Ready to validate",
    "annotated": "Short of opinions",
    "unassigned": "Not assigned",
    "stalled": "In nobody’s queue",
}
_ORDERS = {
    "imported": "Oldest first",
    "newest": "Newest first",
    "changed": "Last changed",
    "title": "By title",
    "longest": "Longest first",
    "shortest": "Shortest first",
}
_MAX_OPTIONS = 500
_CHOICES = "library-choices"


def forget_choices() -> None:
    """Clears the cached filter choices.

    They are slow to find, so they are read once per visit and after each action.
    """
    st.session_state.pop(_CHOICES, None)


class FilterBar:
    def __init__(self, visitor: Visitor, project: Project) -> None:
        self._visitor, self._project = visitor, project
        self.leads = visitor.may("leader", project.id)
        self._states = {**_STATES, **(_LEADERS_STATES if self.leads else {})}
        self._kept: dict[str, str] = st.session_state.setdefault(f"library-{project.id}", {})
        addressed = {name: st.query_params[name] for name in _NAMES if name in st.query_params}
        # After a switch of project, the URL still has the previous project's filters.
        if addressed and st.session_state.get("library-project", project.id) == project.id:
            self._kept.clear()
            self._kept.update({name: value for name, value in addressed.items() if self._is_offered(name, value)})
        if "filter-search" not in st.session_state or st.session_state.get("library-project") != project.id:
            forget_choices()
        st.session_state["library-project"] = project.id
        self.change()

    @property
    def wanted(self) -> EssayFilter:
        return EssayFilter.parse(urlencode({name: self._kept[name] for name in _FILTERS if name in self._kept}))

    @property
    def order(self) -> Order:
        return cast(Order, self._kept.get("order", "imported"))

    @property
    def page(self) -> int:
        return int(self._kept.get("page", 1))

    @property
    def is_open(self) -> bool:
        """Whether the extra filters are shown. They always are while one is set."""
        return bool(st.session_state.get("library-open")) or self._is_further_set

    def change(self, **changes: object) -> None:
        self._kept.update({name: str(value or "") for name, value in changes.items()})
        for name in _NAMES:
            if not self._kept.get(name) or (name, self._kept[name]) in (("page", "1"), ("order", "imported")):
                self._kept.pop(name, None)
        # Write the URL once, and only if it changed, since each write adds an entry to the browser's history.
        address = {name: value for name, value in st.query_params.items() if name not in _NAMES} | self._kept
        if address != st.query_params.to_dict():
            st.query_params.from_dict(address)

    def show_main(self) -> None:
        st.text_input(
            "Search",
            placeholder="Search titles and text",
            icon=":material/search:",
            label_visibility="collapsed",
            key=self._key("search", self._kept.get("search", "")),
            on_change=self._on_change("search"),
        )
        self._menu("state", "State", self._states, "Any state")
        st.selectbox(
            "Order",
            _ORDERS,
            format_func=_ORDERS.__getitem__,
            label_visibility="collapsed",
            width=160,
            key=self._key("order", self.order),
            on_change=self._on_change("order"),
        )
        if self.wanted != EssayFilter():
            cleared = dict.fromkeys((*_FILTERS, "page"))
            st.button("Clear", icon=":material/filter_alt_off:", on_click=self.change, kwargs=cleared)
        st.button(
            "Filters",
            icon=f":material/expand_{'less' if self.is_open else 'more'}:",
            disabled=self._is_further_set,
            on_click=st.session_state.update,
            args=[{"library-open": not self.is_open}],
        )

    def show_further(self) -> None:
        if _CHOICES not in st.session_state:
            st.session_state[_CHOICES] = filter_choices(self._visitor.database, self._visitor.person, self._project.id)
        choices: Choices = st.session_state[_CHOICES]
        if self.leads:
            self._menu("person", "Person", {str(each.id): each.name for each in choices.people}, "Anybody")
        self._menu("label", "Label", _commonest(choices.labels), "Any label")
        self._menu("language", "Language", _commonest(choices.languages, language_name), "Any language")
        self._menu("field", "Metadata", {name: name for name in choices.metadata}, "Any metadata")
        if field := self._kept.get("field"):
            values = choices.metadata.get(field, {})
            self._menu("value", "Value", _commonest(values), "Any value", typed=len(values) > _MAX_OPTIONS)

    def show_pages(self, pages: int) -> None:
        key = f"filter-page-{self.page}"
        st.pagination(pages, default=self.page, key=key, on_change=lambda: self.change(page=st.session_state[key]))

    @property
    def _is_further_set(self) -> bool:
        return any(name in self._kept for name in _FURTHER)

    def _is_offered(self, name: str, value: str) -> bool:
        """Whether a value from the URL is valid here. It may be mistyped, or an annotator may have a leader's link."""
        is_number = value.isascii() and value.isdigit() and len(value) < 10 and int(value) > 0
        offered = {"state": value in self._states, "order": value in _ORDERS, "page": is_number}
        return (offered | {"person": is_number and self.leads}).get(name, True)

    def _menu(self, name: str, label: str, options: Mapping[str, str], nothing: str, *, typed: bool = False) -> None:
        chosen = self._kept.get(name)
        listed = [*options, *([chosen] if chosen and chosen not in options else [])]
        st.selectbox(
            label,
            listed,
            index=None,
            format_func=lambda each: options.get(each, each),
            placeholder=nothing,
            label_visibility="collapsed",
            accept_new_options=typed,
            width=210,
            key=self._key(name, chosen),
            on_change=self._on_change(name),
        )

    def _key(self, name: str, value: object) -> str:
        """Sets a filter widget's value, and returns its key."""
        key = f"filter-{name}"
        if st.session_state.get(key, ...) != value:
            st.session_state[key] = value
        return key

    def _on_change(self, name: str) -> Callable[[], None]:
        undone = {"page": None, **({"value": None} if name == "field" else {})}
        return lambda: self.change(**undone | {name: st.session_state[f"filter-{name}"]})


def _commonest(counts: Mapping[str, int], shown: Callable[[str], str] = str) -> dict[str, str]:
    """The menu options for the most common values, in alphabetical order."""
    kept = sorted(counts, key=counts.__getitem__, reverse=True)[:_MAX_OPTIONS]
    return {each: shown(each) for each in sorted(kept, key=lambda each: shown(each).casefold())}
