"""Headings and cards for the pages that show figures. All text is escaped."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

import streamlit as st

from segformer.webapp.parts.component import ASSETS


class Card(NamedTuple):
    title: str
    value: str
    aside: str
    meaning: str
    colour: str = ""


def load_styles() -> None:
    st.html(ASSETS / "dashboard.css")


def section(title: str, lead: str = "") -> None:
    st.html(f'<div class="sf-section"><h2>{escape(title)}</h2><p>{escape(lead)}</p></div>')


def caption(title: str, reading: str) -> None:
    """A chart's title, and a line on how to read the chart."""
    st.html(f'<div class="sf-chart-title"><h3>{escape(title)}</h3><p>{escape(reading)}</p></div>')


def cards(shown: Iterable[Card]) -> None:
    st.html(f'<div class="sf-cards">{"".join(map(_card, shown))}</div>')


def _card(card: Card) -> str:
    title, value, aside, meaning, colour = map(escape, card)
    dot = f'<i style="background: {colour}"></i>' if colour else ""
    figure = f"<strong>{value}</strong> <span>{aside}</span>"
    return f'<div class="sf-card"><h3>{dot}{title}</h3>{figure}<p>{meaning}</p></div>'


def shares_bar(parts: Iterable[tuple[int, str]]) -> None:
    """A stacked bar of (amount, colour) parts."""
    shown = "".join(f'<i style="flex: {amount}; background: {colour}"></i>' for amount, colour in parts if amount)
    st.html(f'<div class="sf-shares">{shown}</div>')
