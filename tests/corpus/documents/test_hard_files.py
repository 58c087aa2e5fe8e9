"""Small model-written files, each with one thing that readers get wrong."""

import json
from pathlib import Path

import pytest

from segformer.corpus.errors import InputError
from segformer.corpus.reading import read_path
from tests.corpus.files import folded

HARD_FILES = Path(__file__).parent / "misread"


@pytest.mark.parametrize(("name", "expected"), json.loads((HARD_FILES / "expected.json").read_bytes()).items())
def test_a_hard_file_is_read_as_a_person_reads_it(name, expected):
    if expected == {"sentences": []}:
        with pytest.raises(InputError, match="OCR"):
            list(read_path(HARD_FILES / name))
        return
    records = list(read_path(HARD_FILES / name))
    work = [each.segmentation for record in records for each in record.annotations] or [records[0].segmentation]
    starts = [[segment.start for segment in each.segments] for each in work if each]
    essay = records[0].essay
    found = {
        "essays": len(records),
        "sentences": folded(essay.sentences),
        "ends_with": essay.sentences[-1],
        "headings": list(essay.headings),
        "paragraph_starts": list(essay.paragraph_starts or ()),
        "segment_starts": starts[0] if len(starts) == 1 else starts,
    }
    assert {fact: found[fact] for fact in expected} == expected
