import gzip
import lzma
import tracemalloc

import pytest

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.reading import read_path
from tests.corpus import report
from tests.corpus.files import read, zipped


def test_folders_archives_and_compressed_files_nest(tmp_path):
    inner = {"b/two.md": "# Two", "__MACOSX/b/._two.md": b"\0", "three.docx": report.saved(report.word_document())}
    (tmp_path / "one.txt.gz").write_bytes(gzip.compress(b"One."))
    (tmp_path / "pack.zip").write_bytes(
        zipped({"inner.zip": zipped(inner), "four.jsonl.xz": lzma.compress(b'{"text": "4"}')})
    )
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    (tmp_path / "~$open.docx").write_bytes(b"\0")
    assert [record.essay.id for record in read_path(tmp_path)] == ["one", "four-1", "b/two", "three"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.zip", zipped({"a.txt": "One."})[:-10], "a.zip: The archive is damaged"),
        ("a.zip", zipped({}), "a.zip: The archive is empty"),
        ("a.zip", zipped({"b.txt": " "}), "a.zip/b.txt: The file is empty"),
        ("a.txt.gz", gzip.compress(b"One. " * 99)[:-12], "damaged"),
        ("a.txt", bytes(range(256)) * 9, "binary"),
        ("a.doc", b"\xd0\xcf\x11\xe0\0", r"save it as plain \.docx"),
        ("a.png", b"\x89PNG\r\n", "picture"),
        ("a.docx", b"Just words.", "not a readable"),
        ("a.json", b'[{"text": "One."', "not valid JSON"),
        ("a.json", b"[" * 100_000, "not valid JSON"),
        ("a.json", b"[]", "no essay"),
        ("a.xml", b"<TEI><text>", "not well-formed"),
        ("a.html", b"<div>" * 5000 + b"Deep.", "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(InputError, match=cause):
        read(name, data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt: No such file"):
        list(read_path(tmp_path / "gone.txt"))


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.txt": "One."})


def test_nesting_has_a_limit():
    assert len(read("a.zip", nested(limits.ARCHIVE_DEPTH))) == 1
    with pytest.raises(limits.LimitError, match="archives within one another"):
        read("a.zip", nested(limits.ARCHIVE_DEPTH + 1))


LARGE = b"a" * 30 * limits.MB


@pytest.mark.parametrize(
    ("limit", "value", "name", "make"),
    [
        ("FILE_COUNT", 3, "a.zip", lambda: zipped({f"{number}.txt": "One." for number in range(4)})),
        ("UNPACKED_BYTES", 2 * limits.MB, "a.zip", lambda: zipped({"a.txt": LARGE})),
        ("UNPACKED_BYTES", 2 * limits.MB, "a.txt.gz", lambda: gzip.compress(LARGE)),
        (
            "FILE_BYTES",
            2 * limits.MB,
            "a.docx",
            lambda: zipped({"[Content_Types].xml": "", "word/document.xml": LARGE}),
        ),
        ("FILE_BYTES", 2 * limits.MB, "a.txt", lambda: LARGE),
        ("LINE_CHARACTERS", 1000, "a.jsonl", lambda: b'{"text": "One."}\n{"text": "' + LARGE),
    ],
)
def test_past_a_limit_comes_a_refusal_in_bounded_memory(limit, value, name, make, monkeypatch):
    data = make()
    read("warm.jsonl", '{"text": "One."}')
    monkeypatch.setattr(limits, limit, value)
    tracemalloc.start()
    with pytest.raises(limits.LimitError, match="the limit is"):
        read(name, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(LARGE) / 2
