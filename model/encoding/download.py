"""Finds a base encoder on this machine, or fetches it from the Hugging Face Hub."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import (
    EntryNotFoundError,
    HfHubHTTPError,
    HFValidationError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers
from tqdm import tqdm

from segformer.corpus.errors import UserError
from segformer.model.checkpoints.base_encoder import CONFIG, OPTIONAL, WEIGHTS, file_problems
from segformer.model.checkpoints.checkpoint import pinned
from segformer.model.network.config import CheckpointError, ModelConfig
from segformer.model.segmenting.progress import Progress

T = TypeVar("T")


class EncoderUnavailable(CheckpointError):
    """The base encoder is missing or damaged, and cannot be downloaded."""


def encoder_folder(config: ModelConfig, progress: Progress | None = None) -> Path:
    """Finds the encoder: as a local path, else in SEGFORMER_ENCODERS, else in the Hugging Face cache.

    It is downloaded on first use, and again when a file is missing or damaged.
    """
    config = pinned(config)
    name, short_name = config.encoder, config.encoder.rpartition("/")[2]
    folders = [Path(name)]
    if local := os.environ.get("SEGFORMER_ENCODERS"):
        folders += [Path(local).expanduser() / short_name, Path(local).expanduser() / name]
    for folder in folders:
        if any((folder / file).is_file() for file in (CONFIG, WEIGHTS)):
            return _checked(folder, config)
    faults: dict[str, str] = {}
    try:
        cached = try_to_load_from_cache(name, CONFIG, revision=config.encoder_revision)
        if isinstance(cached, str):
            folder = Path(cached).parent
            if not (faults := file_problems(folder, config.encoder_hashes)):
                return folder
            faults = {file: fault for file, fault in faults.items() if (folder / file).exists()}
        folder = _from_hub(config, set(faults), progress)
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise EncoderUnavailable(
            f"{name} is neither a folder with an encoder nor a model on Hugging Face that you may read: "
            "check its spelling."
        ) from error
    except (RevisionNotFoundError, RemoteEntryNotFoundError) as error:
        raise EncoderUnavailable(
            f"Hugging Face has no {CONFIG} and {WEIGHTS} for {name} at revision {config.encoder_revision or 'main'}."
        ) from error
    except UserError:  # from `progress`, which may cancel
        raise
    except Exception as error:  # The client can raise its own, HTTP and disk errors.
        state = f"is damaged ({folder / min(faults)}) and " if faults else ""
        revision = f" --revision {config.encoder_revision}" if config.encoder_revision else ""
        files = " ".join(config.encoder_hashes)  # Many encoders have gigabytes more, in other formats.
        raise EncoderUnavailable(
            f"The encoder {name} {state}could not be downloaded ({_cause(error)}): try again when Hugging Face can be "
            f"reached, or run `hf download {name} {files}{revision} --local-dir encoders/{short_name}` on a "
            "machine that is connected, copy the folder `encoders` here and set SEGFORMER_ENCODERS to it."
        ) from error
    return _checked(folder, config)


def _checked(folder: Path, config: ModelConfig) -> Path:
    for file, fault in file_problems(folder, config.encoder_hashes).items():
        raise EncoderUnavailable(f"{folder / file} {fault}: copy the encoder {config.encoder} there again.")
    return folder


def _from_hub(config: ModelConfig, damaged: set[str], progress: Progress | None) -> Path:
    """Downloads file by file, because the client retries a file but not the request for a model's file list."""

    def fetch(file: str, revision: str | None) -> Path:
        options: dict[str, Any] = {"revision": revision, "tqdm_class": _bar_for(None)}
        return Path(_retried(partial(hf_hub_download, config.encoder, file, force_download=file in damaged, **options)))

    folder = fetch(CONFIG, config.encoder_revision).parent
    for file in OPTIONAL:
        try:
            fetch(file, folder.name)
        except EntryNotFoundError as error:
            # A mirror's 404 lacks the Hub's error code, and the client reports it as a failed connection.
            root = _root(error)
            if not (isinstance(root, HfHubHTTPError) and root.response.status_code == 404):
                raise
    with FileLock(folder / f"{WEIGHTS}.lock"):
        # Another process may have fetched the weights while this one waited for the lock.
        if WEIGHTS in file_problems(folder, config.encoder_hashes):
            _retried(partial(_fetch_weights, config.encoder, folder, progress))
    return folder


def _fetch_weights(name: str, folder: Path, progress: Progress | None) -> None:
    """Resumes a partial download, which `hf_hub_download` would discard."""
    url, part = hf_hub_url(name, WEIGHTS, revision=folder.name), folder / f"{WEIGHTS}.part"
    size = get_hf_file_metadata(url, retry_on_errors=True).size
    with part.open("ab") as file:
        bar: Any = _bar_for(progress)
        http_get(url, file, resume_size=file.tell(), headers=build_hf_headers(), expected_size=size, tqdm_class=bar)
    part.replace(folder / WEIGHTS)


def _retried(download: Callable[[], T]) -> T:
    """Retries once on a server error. The client retries the metadata request, but not the download itself."""
    try:
        return download()
    except HfHubHTTPError as error:
        if not error.response.is_server_error:
            raise
        return download()


def _root(error: BaseException) -> BaseException:
    """The Hub's HTTP error in the chain of causes, or else the original error."""
    while not isinstance(error, HfHubHTTPError) and (earlier := error.__cause__ or error.__context__):
        error = earlier
    return error


def _cause(error: BaseException) -> str:
    """A short cause for a message. The client's own messages are many lines long and contain signed URLs."""
    root = _root(error)
    if isinstance(root, HfHubHTTPError):
        return f"Hugging Face answers {root.response.status_code}"
    if isinstance(root, TimeoutError):
        return "no answer"
    return getattr(root, "strerror", None) or type(root).__name__


def _bar_for(progress: Progress | None) -> type[tqdm]:
    class Bar(tqdm):
        """A progress bar that draws nothing and reports the byte count to `progress`."""

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs | {"disable": True})

        def update(self, n: float | None = 1) -> None:
            # Not in `display`: if `progress` cancelled there, tqdm would keep its lock and block the next download.
            self.n += n or 0
            if progress and self.total:
                activity = f"Downloading the model, for its first use only ({self.total / 1e6:,.0f} MB)"
                progress(activity, int(self.n), int(self.total))

    return Bar
