"""Packs a checkpoint into one ZIP file, for storage and transfer. It holds JSON, safetensors and a card, no code."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from segformer.corpus.scratch import scratch_folder
from segformer.model.checkpoints.checkpoint import (
    ADAPTER,
    CONFIG,
    GRANULARITY_HEAD,
    HEAD,
    LABELS,
    SHIPPED_NAMES,
    TRAINED_ENCODER,
    Checkpoint,
)
from segformer.model.network.config import CheckpointError

REPORT = "finetuning.json"
RECORD = "training.json"
"""The training record: the data, the recipe and the validation scores."""
CARD = "README.md"
FILES = (CONFIG, HEAD, GRANULARITY_HEAD, LABELS, *ADAPTER, REPORT)
MAX_BYTES = 200 * 2**20
_PICKLES = (".bin", ".pt", ".pth", ".ckpt", ".pkl")
_MAX_SETTINGS = {"width": 1024, "feed_forward_width": 4096, "context_layers": 8, "max_tokens": 512}
_MAX_SETTINGS |= {"window_tokens": 4096, "window_context": 16, "tagger_width": 1024}
_LORA_SETTINGS = ("r", "lora_alpha", "lora_dropout", "bias", "target_modules")


def files_of_a_model(folder: Path) -> list[Path]:
    """The files to delete when another model is written to the folder. A leftover adapter would alter the new model."""
    if not (folder / HEAD).exists():
        return []
    return [*(folder / name for name in (*FILES, RECORD)), *(folder / TRAINED_ENCODER).glob("*")]


def essays_learned(folder: Path) -> frozenset[str]:
    """The hashes of the essays that this model or its ancestors were fine-tuned on.

    They must not be used to test it.
    """
    try:
        return frozenset(map(str, json.loads((folder / REPORT).read_bytes())["learned"]))
    except FileNotFoundError:
        return frozenset()
    except (ValueError, KeyError, TypeError) as error:
        raise CheckpointError(f"{folder / REPORT} is damaged.") from error


def pack(folder: Path) -> bytes:
    return zip_files({name: (folder / name).read_bytes() for name in (*FILES, CARD) if (folder / name).exists()})


def zip_files(files: Mapping[str, bytes]) -> bytes:
    """Zips the files without compression, which would not shrink the weights."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return stream.getvalue()


def files_in(own: bytes) -> dict[str, bytes]:
    """The files of an archive that `pack` made, by name."""
    with zipfile.ZipFile(io.BytesIO(own)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def unpack(data: bytes, folder: Path, name: str) -> None:
    """Extracts only the checkpoint's files, from any folder in the archive. `name` is used in error messages."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = [(PurePosixPath(entry.filename), entry) for entry in archive.infolist()]
            _check_contents([path for path, _ in entries], name)
            card = next(path for path, _ in entries if path.name == CONFIG).with_name(CARD)
            wanted = {path.name: entry for path, entry in entries if path.name in FILES or path == card}
            if sum(entry.file_size for entry in wanted.values()) > MAX_BYTES:
                raise CheckpointError(f"{name} holds more than {MAX_BYTES >> 20} MB.")
            for file, entry in wanted.items():
                with archive.open(entry) as stream:
                    (folder / file).write_bytes(stream.read(entry.file_size))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise CheckpointError(f"{name} is not a ZIP file, or is damaged.") from error


def check_uploaded(checkpoint: Checkpoint, name: str) -> None:
    """Refuses an uploaded config that would make the server download, import or allocate arbitrary things."""
    config, shipped = checkpoint.config, [Checkpoint.open(each).config.encoder for each in SHIPPED_NAMES]
    if config.encoder not in shipped:
        raise CheckpointError(f"{name} needs the encoder {config.encoder}, but a project takes {' or '.join(shipped)}.")
    for setting, largest in _MAX_SETTINGS.items():
        if not 0 <= getattr(config, setting) <= largest:
            raise CheckpointError(f"The {setting} of {name} must lie between 0 and {largest}.")
    if checkpoint.has_adapter and not _is_plain_lora(checkpoint.folder / ADAPTER[0]):
        raise CheckpointError(f"The adapter of {name} is not a plain LoRA adapter.")


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Yields a draft folder that is renamed to `target` if the block succeeds, so `target` is never half written."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(target.parent) as scratch:
        draft = scratch / target.name
        draft.mkdir()
        yield draft
        for file in filter(Path.is_file, draft.rglob("*")):
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())
        if target.is_dir() and not any(target.iterdir()):
            target.rmdir()
        draft.rename(target)


def _check_contents(paths: list[PurePosixPath], name: str) -> None:
    names = [path.name for path in paths]
    if HEAD not in names and any(path.suffix in _PICKLES for path in paths):
        raise CheckpointError(f"{name} holds pickled weights, which can run code: only safetensors are loaded.")
    if any(path.parent.name == TRAINED_ENCODER for path in paths):
        raise CheckpointError(f"{name} holds a whole encoder, but a project takes a head and an adapter.")
    for file in (CONFIG, HEAD):
        if names.count(file) != 1:
            raise CheckpointError(f"{name} is not a model: it must hold one {file}, but holds {names.count(file)}.")


def _is_plain_lora(file: Path) -> bool:
    """Other settings can make PEFT import a module or read a path."""
    from peft import LoraConfig

    try:
        given = dict(json.loads(file.read_bytes()))
    except (ValueError, TypeError):
        return False
    free = {*_LORA_SETTINGS, "base_model_name_or_path", "inference_mode", "peft_version", "auto_mapping"}
    usual = LoraConfig().to_dict()
    return given.get("r") in range(1, 257) and all(given[key] == usual.get(key) for key in given.keys() - free)
