"""One module a group of commands, each with a `commands` Typer. Add a new one to the list in `segformer/cli/main.py`.

A module imports torch, spaCy, SQLAlchemy and Streamlit inside its commands only, so that `--help` answers at once.
"""
