import csv
import re
import subprocess
import sys
import zipfile

import typer
from typer.testing import CliRunner

from segformer.cli.main import app
from segformer.cli.reference import reference
from tests.doc_examples import ROOT, commands_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text() == reference(), "run `make docs`"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_links_lead_to_files():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_links_lead_to_headings():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page.parent / (file or page.name), anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text())
    ]
    assert links
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []


def command_and_arguments(words):
    command = typer.main.get_command(app)
    while words and getattr(command, "commands", None) and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def test_the_shell_examples_parse():
    examples = [words for page in PAGES for words in commands_of(page)]
    assert len(examples) > 30
    for words in examples:
        command, arguments = command_and_arguments(words)
        command.make_context(" ".join(words), arguments)


def test_commands_in_sentences_have_the_options_that_are_named():
    mentions = {mention for page in PAGES for mention in re.findall(r"`segformer ([^`]+)`", page.read_text())}
    assert "serve --no-worker" in mentions
    for mention in mentions:
        command, arguments = command_and_arguments(mention.split())
        options = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
        assert {word for word in arguments if word.startswith("--")} <= {*options, "--help"}, mention


def test_the_walk_ends_in_a_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "webapp").symlink_to(ROOT / "webapp")
    for words in commands_of("docs/first-corpus.md"):
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == 0, done.output
    rows = list(csv.DictReader((tmp_path / "sentences.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) > 10 and {row["made_by"] for row in rows} == {"model"}
    with zipfile.ZipFile("corpus.zip") as corpus:
        assert {name.rpartition(".")[2] for name in corpus.namelist()} == {"md", "parquet"}


def test_help_loads_no_heavy_library():
    heavy = {"torch", "transformers", "spacy", "streamlit", "sqlalchemy", "pandas", "numpy"}
    code = "import sys; from segformer.cli.main import app; app(['--help'], standalone_mode=False)"
    code += "; print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr.split()
    assert heavy & set(loaded) == set()
