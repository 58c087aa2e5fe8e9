"""The files of a base encoder, and whether they are those that a model was trained on."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError, safe_open

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
VOCABULARIES = ("tokenizer.json", "vocab.txt")
"""Either will do. With neither, transformers makes up a vocabulary of five words."""
OPTIONAL = (*VOCABULARIES, "tokenizer_config.json", "special_tokens_map.json")
_DECISIVE = (CONFIG, WEIGHTS, *VOCABULARIES, "tokenizer_config.json")


def hashes_of(folder: Path) -> dict[str, str]:
    """The SHA-256 of each file that decides a vector."""
    return {name: file_hash(folder / name).hex() for name in _DECISIVE if (folder / name).is_file()}


def file_hash(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def faults_of(folder: Path, expected: Mapping[str, str]) -> dict[str, str]:
    """What is wrong with each file, to follow its name in a sentence. `expected` holds the hashes that are known."""
    present = [name for name in (CONFIG, WEIGHTS, *OPTIONAL) if (folder / name).is_file()]
    needed = [CONFIG, WEIGHTS, *(name for name in expected if name not in VOCABULARIES)]
    faults = {name: "is missing" for name in needed if name not in present}
    if not any(name in present for name in VOCABULARIES):
        faults[VOCABULARIES[0]] = f"is missing, and so is {VOCABULARIES[1]}"
    for name in present:
        if not _is_whole(folder / name):
            faults[name] = "is damaged"
        elif name in expected and file_hash(folder / name).hex() != expected[name]:
            faults[name] = "is damaged, or is not the file that the model was trained on"
    return faults


def _is_whole(file: Path) -> bool:
    try:
        if file.name == WEIGHTS:
            safe_open(file, "numpy")
        elif file.suffix == ".json":
            json.loads(file.read_bytes())
    except (ValueError, SafetensorError):
        return False
    return True
