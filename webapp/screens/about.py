"""How to read the steps and the heatmaps, what the model is, and how to cite the papers."""

import re
from pathlib import Path

import streamlit as st

from segformer.model.checkpoints.checkpoint import SHIPPED, SHIPPED_NAMES
from segformer.webapp.parts.widgets import header
from segformer.webapp.visitor import Visitor

TEXT = Path(__file__).with_suffix(".md")
CARDS = "<!-- model cards -->"
SHOWN_FIRST = ("Results", "Limits")


def show(visitor: Visitor) -> None:
    before, after = TEXT.read_text(encoding="utf-8").split(CARDS)
    with st.container(width=780):
        header("About", "SegFormer finds where the topic changes, and shows how it decided.")
        st.markdown(before)
        for name, tab in zip(SHIPPED_NAMES, st.tabs(SHIPPED_NAMES), strict=True):
            with tab:
                _show_card(name)
        st.markdown(after)


def _show_card(name: str) -> None:
    card = (SHIPPED / name / "README.md").read_text(encoding="utf-8")
    # Remove the card's relative links, since the server does not serve the files that they point to.
    _, *parts = re.split(r"^#+ (.*)\n", re.sub(r"\[([^]]+)]\((?!http)[^)]+\)", r"\1", card), flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    for title in SHOWN_FIRST:
        st.markdown(f"**{title}**\n{sections.pop(title)}")
    with st.expander("Its encoder, data and training"):
        st.markdown("".join(sections.values()))
