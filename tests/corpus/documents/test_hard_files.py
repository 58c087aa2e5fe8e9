"""Small model-written files, each with one thing that readers get wrong."""

import json
from pathlib import Path

import pytest

from segformer.corpus.reading import read_path
from tests.corpus.files import folded

HARD_FILES = Path(__file__).parent / "misread"


@pytest.mark.parametrize(("name", "expected"), json.loads((HARD_FILES / "expected.json").read_bytes()).items())
def test_a_hard_file_is_read_as_a_person_reads_it(name, expected):
    records = list(read_path(HARD_FILES / name))
    essay = records[0].essay
    found = {
        "essays": len(records),
        "sentences": folded(essay.sentences),
        "ends_with": essay.sentences[-1],
        "headings": list(essay.headings),
        "paragraph_starts": list(essay.paragraph_starts or ()),
    }
    assert {fact: found[fact] for fact in expected} == expected
