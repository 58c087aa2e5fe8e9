"""Whatever is done to another tool's export, it is read or refused with a user's error."""

import json
import random
import re
from contextlib import nullcontext, suppress

import pytest

from segformer.corpus.errors import InputError
from segformer.corpus.reading import readers
from tests.corpus import campaign
from tests.corpus.files import exported, read, zipped
from tests.corpus.formats import tool_files as files

ROUNDS = 60
ODD = [None, True, -1, 0, 7, 1.5, 10**30, "", " ", "²", "9" * 5000, "/a[1]", "Words.", [], [[]], [None], {}, {"a": 1}]
CAS = files.as_inception_saves("first", files.PARTS)


def ours(format):
    return next(iter(exported([campaign.EVERYTHING], format).values())).decode()


def with_odd_value(value, chance):
    if not value or not isinstance(value, list | dict) or chance.random() < 0.1:
        return chance.choice(ODD)
    copy, key = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.15:
        del copy[key]
    else:
        copy[key] = with_odd_value(value[key], chance)
    return copy


def damaged(text, chance):
    """Mostly it stays well-formed, so that it gets past the library to our own code."""
    if text.startswith(("{", "[")) and chance.random() < 0.9:
        return json.dumps(with_odd_value(with_odd_value(json.loads(text), chance), chance))
    values = [each.span() for each in re.finditer(r'(?<==")[^"]*|\d+|,|(?<=;)\w+', text)]
    start, end = chance.choice(values) if chance.random() < 0.8 else sorted(chance.sample(range(len(text)), 2))
    return text[:start] + str(chance.choice(ODD)) + text[end:]


def damaged_project(chance):
    project = files.project()
    path = chance.choice(list(project))
    if path.endswith((".json", ".xmi")):
        return zipped(project | {path: damaged(project[path], chance)})
    data = project.pop(path)
    moved = "/".join(part for part in path.split("/") if chance.random() < 0.8) or "a"
    return zipped(project | {moved: data[: chance.randint(0, 2 * len(data))]})


SAMPLES = {
    "uima-xmi": lambda: [files.xmi(CAS), ours("uima-xmi")],
    "uima-json": lambda: [files.cas_json(CAS), files.legacy_json(CAS)],
    "label-studio": lambda: [
        *map(json.dumps, (files.TURNS, files.PAGE, files.FLAT)),
        files.table(files.FLAT),
        ours("label-studio"),
    ],
    **{format: lambda format=format: [ours(format)] for format in ("doccano", "wikisection", "ref", "wiki727")},
    "inception": list,
}


@pytest.mark.parametrize("format", SAMPLES)
def test_a_damaged_export_is_read_or_refused(format, monkeypatch):
    monkeypatch.setattr(readers, "parsing", lambda kind: nullcontext())  # It would call a fault of ours damage.
    chance, samples, records = random.Random(format), SAMPLES[format](), []
    for _ in range(ROUNDS):
        data = damaged(chance.choice(samples), chance) if samples else damaged_project(chance)
        with suppress(InputError):
            records += read("a", data, format=chance.choice([format, None]), language="en")
    assert any(record.segmentation for record in records)
    assert all(sentence.strip() for record in records for sentence in record.essay.sentences)
