"""Whatever is done to a file, it is read or refused with a user's error."""

import io
import random
import re
import zipfile
from contextlib import nullcontext, suppress
from pathlib import Path

import pytest

from segformer.corpus.errors import InputError
from segformer.corpus.reading import readers
from tests.corpus.files import read, zipped

HERE = Path(__file__).parent
SAMPLES = {
    "text": ["misread/*.txt"],
    "markdown": ["misread/*.md"],
    "html": ["misread/*.html"],
    "tei": ["misread/*.xml"],
    "srt": ["misread/*.srt", "misread/*.vtt"],
    "conllu": ["misread/*.conllu"],
    "csv": ["misread/no-header.csv", "../splitting/inputs/*.csv"],
    "rtf": ["misread/*.rtf", "*.rtf"],
    "docx": ["misread/*.docx"],
    "odt": ["*.odt"],
    "pdf": ["misread/*.pdf"],
}
ROUNDS = 60
_TOKEN = re.compile(rb'<[^<>]*>|\\?[A-Za-z]+|-?\d+|"[^"]*"|.', re.DOTALL)
_ODD = [b"", b"0", b"-1", b"9" * 30, b"\n\n", b"\t", b"{", b"}", b"\\", b'"', b"<", b".", b"\xc2\xb2", b"\xff", b"\0"]


def damaged(data, chance):
    tokens = _TOKEN.findall(data)
    for _ in range(chance.randint(1, 4)):
        place = chance.randrange(len(tokens) + 1)
        length = chance.choice([0, 1, 1, 1, 5, len(tokens)])
        tokens[place : place + length] = [chance.choice(chance.choice([_ODD, tokens or _ODD]))] * chance.choice([1, 9])
    return b"".join(tokens)


def damaged_xml(data, chance):
    """It stays well-formed, so that it gets past the library to our own code."""
    for _ in range(chance.randint(1, 4)):
        pattern, odd = chance.choice(
            [
                (
                    rb' (?!xmlns|version|encoding|standalone)[\w:-]+="([^"]*)"',
                    [b"", b"-1", b"x", b"9" * 30, b"\xc2\xb2"],
                ),
                (rb'( (?!xmlns|version)[\w:-]+="[^"]*")', [b""]),
                (rb"(<[^<>]*/>|<(?P<tag>[\w:]+)(?: [^<>]*[^/])?>[^<>]*</(?P=tag)>)", [b"", b"<a/>"]),
            ]
        )
        if places := list(re.finditer(pattern, data)):
            start, end = chance.choice(places).span(1)
            data = data[:start] + chance.choice(odd) + data[end:]
    return data


def damaged_file(format, data, chance):
    if format not in ("docx", "odt"):
        return chance.choice([damaged, damaged_xml] if format in ("tei", "html") else [damaged])(data, chance)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if re.search("document|content|rels", name)}
    name = chance.choice([name for name in parts if name.endswith(("document.xml", "content.xml", "/.rels"))])
    return zipped(
        parts | {"mimetype": "", name: chance.choice([damaged, damaged_xml, damaged_xml])(parts[name], chance)}
    )


@pytest.mark.parametrize("format", SAMPLES)
def test_a_damaged_file_is_read_or_refused(format, monkeypatch):
    # Without the net that turns any exception into "damaged", which would hide a fault of ours.
    monkeypatch.setattr(readers, "parsing", lambda kind: nullcontext())
    chance = random.Random(format)
    samples = [path.read_bytes() for pattern in SAMPLES[format] for path in sorted(HERE.glob(pattern))]
    essays = []
    for _ in range(ROUNDS):
        with suppress(InputError):
            data = damaged_file(format, chance.choice(samples), chance)
            essays += [record.essay for record in read("a", data, format=chance.choice([format, None]), language="en")]
    assert essays
    assert all(sentence.strip() for essay in essays for sentence in essay.sentences)
