"""Finds a base encoder on this machine, or fetches it from the Hugging Face Hub."""

import io
import os
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache
from tqdm import tqdm

from corpus.errors import UserError
from model.segmenter import Progress

WEIGHTS = "model.safetensors"
SMALL_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.txt"]


class EncoderUnavailable(UserError):
    """The base encoder is not on this machine and cannot be fetched."""


def encoder_folder(name: str, progress: Progress | None = None) -> Path:
    """`name` as a folder, else its namesake in SEGFORMER_ENCODERS, else the Hub's copy, which is fetched once."""
    short_name = name.rpartition("/")[2]
    folders = [Path(name)]
    if local := os.environ.get("SEGFORMER_ENCODERS"):
        folders += [Path(local).expanduser() / short_name, Path(local).expanduser() / name]
    for folder in folders:
        if (folder / "config.json").is_file():
            return folder
    try:
        return _from_hub(name, progress)
    except UserError:
        raise
    except Exception as error:  # The client lets errors of its own, of HTTP and of the disk through.
        raise EncoderUnavailable(
            f"The sentence encoder {name} could not be downloaded ({type(error).__name__}): connect to the internet "
            f"once, or run `hf download {name} --local-dir encoders/{short_name}` on a machine that is connected, "
            "copy the folder `encoders` here and set SEGFORMER_ENCODERS to it."
        ) from error


def _from_hub(name: str, progress: Progress | None) -> Path:
    cached = [try_to_load_from_cache(name, file) for file in (WEIGHTS, "config.json", "tokenizer_config.json")]
    if all(isinstance(file, str) for file in cached):
        return Path(str(cached[0])).parent
    # The weights come last, so that their presence shows that the download was finished.
    folder = Path(snapshot_download(name, allow_patterns=SMALL_FILES, tqdm_class=_bar_for(None)))
    hf_hub_download(name, WEIGHTS, revision=folder.name, tqdm_class=_bar_for(progress))
    return folder


def _bar_for(progress: Progress | None) -> type[tqdm]:
    class Bar(tqdm):
        """Draws nothing, and passes the count of bytes on."""

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs | {"file": io.StringIO(), "disable": False})

        def display(self, *args: Any, **kwargs: Any) -> None:
            if progress and self.total:
                progress("Downloading the encoder", int(self.n), int(self.total))

    return Bar
