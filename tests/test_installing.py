"""The package works away from the checkout. Its dependencies are the ones at hand; only the package is installed."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import urllib.request
from pathlib import Path

import pytest

from tests.browser.server import Server
from tests.doc_examples import ROOT, python_of

LINKED = ("model", "annotations", "webapp")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder into which a wheel, built from a copy of the sources, was installed."""
    folder = tmp_path_factory.mktemp("installing")
    source = folder / "source"
    for name in (*LINKED, "segformer"):
        shutil.copytree(ROOT / name, source / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    # One link is a plain file, as Git on Windows may write it.
    (source / "segformer" / "webapp").unlink()
    (source / "segformer" / "webapp").write_text("../webapp")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    pip = (sys.executable, "-m", "pip")
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, source)
    run(*pip, "install", "--no-deps", "--no-compile", "--target", folder / "site", *folder.glob("*.whl"))
    return folder / "site"


def test_the_wheel_holds_every_file_under_one_name(installed):
    def files(root):
        walked = os.walk(root / "segformer", followlinks=True)
        found = (Path(folder, name) for folder, _, names in walked for name in names if "__pycache__" not in folder)
        return {path.relative_to(root) for path in found}

    assert files(ROOT) == files(installed)
    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} == {"segformer", "bin"}


@pytest.fixture
def elsewhere(installed, tmp_path, monkeypatch):
    """A user's folder, whose own modules have the names of our folders."""
    for name in ("cli", "jobs", *LINKED):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('The wrong one.')")
    (tmp_path / "corpus").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(installed))


def test_the_spacy_component_and_the_readmes_example_work_from_the_wheel(installed, elsewhere, monkeypatch):
    monkeypatch.delenv("SEGFORMER_ENGLISH_MODEL")
    component = """
import spacy, sys
nlp = spacy.blank("en")
nlp.add_pipe("segformer", config={"options": {"segments": 2}})
print(sys.modules["segformer"].__file__, len(nlp("Bees make honey. Lava flows.").spans["segments"]))
"""
    found, *segments = run(sys.executable, "-c", component + python_of("README.md")).splitlines()
    assert found == f"{installed / 'segformer' / '__init__.py'} 2"
    assert len(segments) == 2 and segments[0].startswith("0 ") and segments[1].endswith("downhill.")


def test_the_commands_work_from_the_wheel(installed, elsewhere):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert run(sys.executable, "-m", "segformer", "--version") == f"segformer {version}\n"
    assert run(sys.executable, "-c", "import segformer.webapp as w; print(w.__file__)").startswith(str(installed))
    sample = (installed / "segformer" / "webapp" / "samples" / "en.txt").read_text()
    record = json.loads(run(installed / "bin" / "segformer", "segment", "-", "--format", "jsonl", input=sample))
    assert len(record["segments"]) > 2
    with Server(os.environ["SEGFORMER_HOME"], "--no-worker") as server:
        assert b"export async function mount" in urllib.request.urlopen(f"{server.url}/ui/assets/editor/main.js").read()
