"""Backup: everything that is stored, as one file."""

import streamlit as st

from segformer.annotations.backup.backups import count_contents
from segformer.webapp.parts.component import ASSETS
from segformer.webapp.parts.widgets import header
from segformer.webapp.visitor import Visitor


def show(visitor: Visitor) -> None:
    st.html(ASSETS / "transfer.css")
    header("Backup", "Every project in one file, to keep safe or to take to another server.")
    advice, result = st.columns([5, 3], gap="large")
    with advice:
        _advice()
    with result, st.container(key="export-result"):
        _download(visitor)


def _advice() -> None:
    st.markdown(
        "**Nobody has to stop working.** The file holds everything that was saved at the moment you ask for it. "
        "That includes the essays and the hashes of passwords, so keep it private."
    )
    st.markdown("**To restore it**, run this where the database is empty. That can be SQLite or PostgreSQL.")
    st.code("segformer restore FILE", language=None)
    st.markdown("**To back up every night**, schedule this on the server. Each run adds a dated file to the folder.")
    st.code("segformer backup FOLDER", language=None)


def _download(visitor: Visitor) -> None:
    held = count_contents(visitor.database, visitor.person)
    facts = {
        "Projects": held.projects,
        "Essays": held.essays,
        "Edits": held.edits,
        "Accounts": held.accounts,
        "Fine-tuned models": held.models,
    }
    rows = "".join(f"<div><dt>{title}</dt><dd>{number:,}</dd></div>" for title, number in facts.items())
    st.html(f"<h2>What it holds</h2><dl>{rows}</dl><p>With many essays, the download takes a while to begin.</p>")
    st.html(
        '<a class="sf-download" href="ui/backup" download>'
        '<span class="sf-icon" aria-hidden="true">download</span>Download backup</a>'
    )
