"""One module per group of commands, each with a `commands` Typer. Add new ones to the list in `segformer/cli/main.py`.

A module imports torch, spaCy, SQLAlchemy and Streamlit only inside its commands, so that `--help` answers at once.
"""
