"""The files of a base encoder, and whether they are those that a model was trained on."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError, safe_open

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
VOCABULARIES = ("tokenizer.json", "vocab.txt")
"""One of these is required. Without either, transformers silently uses a vocabulary of five tokens."""
OPTIONAL = (*VOCABULARIES, "tokenizer_config.json", "special_tokens_map.json")
_HASHED_FILES = (CONFIG, WEIGHTS, *VOCABULARIES, "tokenizer_config.json")


def file_hashes(folder: Path) -> dict[str, str]:
    """The SHA-256 of each file that affects the vectors."""
    return {name: file_hash(folder / name).hex() for name in _HASHED_FILES if (folder / name).is_file()}


def file_hash(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def file_problems(folder: Path, expected: Mapping[str, str]) -> dict[str, str]:
    """Maps each bad file to a phrase such as "is missing". `expected` holds the known hashes."""
    present = [name for name in (CONFIG, WEIGHTS, *OPTIONAL) if (folder / name).is_file()]
    needed = [CONFIG, WEIGHTS, *(name for name in expected if name not in VOCABULARIES)]
    faults = {name: "is missing" for name in needed if name not in present}
    if not any(name in present for name in VOCABULARIES):
        faults[VOCABULARIES[0]] = f"is missing, and so is {VOCABULARIES[1]}"
    for name in present:
        if not _is_readable(folder / name):
            faults[name] = "is damaged"
        elif name in expected and file_hash(folder / name).hex() != expected[name]:
            faults[name] = "is damaged, or is not the file that the model was trained on"
    return faults


def _is_readable(file: Path) -> bool:
    try:
        if file.name == WEIGHTS:
            safe_open(file, "numpy")
        elif file.suffix == ".json":
            json.loads(file.read_bytes())
    except (ValueError, SafetensorError):
        return False
    return True
