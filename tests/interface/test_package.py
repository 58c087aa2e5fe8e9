import subprocess
import sys
import typing

import pytest

import segformer
from segformer.cli.commands.segment import segment
from tests.doc_examples import ROOT


def python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


@pytest.fixture(autouse=True)
def checkout_on_the_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def test_the_options_are_the_commands():
    assert set(typing.get_type_hints(segformer.SegmentOptions)) == set(segment.__annotations__) - {
        *("files", "format", "return")
    }


def test_all_exports_load_without_a_heavy_library(tmp_path):
    done = python(tmp_path, "-c", "from segformer import *; import sys; evaluate, Result; print(*sys.modules)")
    loaded = set(done.stdout.split())
    assert "segformer.interface.corpora" in loaded, done.stderr
    assert loaded & {"torch", "transformers", "spacy", "streamlit", "sqlalchemy"} == set()


def test_a_method_in_the_users_model_py_is_found_although_the_checkout_has_a_model_folder(tmp_path):
    (tmp_path / "model.py").write_text("def cut(sentences, paragraph_starts):\n    return [1]\n")
    code = "from segformer.model.methods.registry import operators_method; print(operators_method('model:cut').name)"
    done = python(tmp_path, "-P", "-c", code)  # With -P, the current folder is not on the path, as in the command.
    assert done.stdout == "model:cut\n", done.stderr
