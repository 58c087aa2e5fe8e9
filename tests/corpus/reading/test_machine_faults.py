import errno

import pytest

from segformer.corpus.errors import InputError, MachineError
from tests.corpus.files import read, zipped

FULL = OSError(errno.ENOSPC, "No space left on device")
NO_FOLDER = FileNotFoundError(errno.ENOENT, "No usable temporary directory found in ['/tmp']")


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        (FULL, MachineError, "machine: No space left"),
        (NO_FOLDER, MachineError, "temporary folder is full"),
        (OSError("Not a gzipped file"), InputError, "damaged"),
    ],
)
def test_a_fault_of_the_machine_is_not_called_damage(monkeypatch, fault, kind, words):
    def failing(*_, **__):
        raise RuntimeError("A library's own words") from fault

    monkeypatch.setattr("segformer.corpus.source.split_essay", failing)
    with pytest.raises(kind, match=words):
        read("a.zip", zipped({"a.txt": "Tides rise."}))
