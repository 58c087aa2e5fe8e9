"""Chooses a project's model and options, and converts between stored versions and loadable folders."""

import shutil
import tempfile
import threading
from pathlib import Path
from typing import cast

from segformer.annotations.identity.people import Person
from segformer.annotations.library.projects import Project
from segformer.annotations.model_versions import (
    Version,
    activated_versions,
    add_version,
    list_versions,
    version_archive,
)
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.home import home_folder
from segformer.corpus.values.essay import Essay
from segformer.model.checkpoints.archive import atomic_folder, check_uploaded, essays_learned, pack, unpack
from segformer.model.checkpoints.checkpoint import Checkpoint
from segformer.model.network.config import CheckpointError
from segformer.model.segmenting.options import Granularity, Options

Listing = set[tuple[str, int, int]]
_verified_copies: dict[Path, Listing] = {}
"""The listing of each local copy when its hash was last verified."""
_copying = threading.Lock()


def project_options(project: Project) -> Options:
    return Options(granularity=cast(Granularity, project.proposal_defaults.granularity), levels=project.levels)


def project_model(database: Database, actor: Person, project_id: int, language: str) -> str | None:
    """The `model` to segment this project's essays in `language` with: a folder, or None for the shipped one."""
    version = version_in_use(database, actor, project_id)
    if version is None or language not in version.languages:
        return None
    return str(version_folder(database, actor, project_id, version))


def version_in_use(database: Database, actor: Person, project_id: int) -> Version | None:
    return next(iter(activated_versions(database, actor, project_id)), None)


def version_folder(database: Database, actor: Person, project_id: int, version: Version) -> Path:
    """The folder of this host's copy of a version. It is unpacked again if it is missing or damaged."""
    folder = home_folder() / "models" / version.hash / version.name
    with _copying:
        if _verified_copies.get(folder) != _listing(folder):
            if not _has_hash(folder, version.hash):
                _copy(version_archive(database, actor, project_id, version.number), version, folder)
            _verified_copies[folder] = _listing(folder)
    return folder


def _copy(archive: bytes, version: Version, folder: Path) -> None:
    try:
        with atomic_folder(folder) as draft:
            unpack(archive, draft, version.name)
            # Check again, because another process may have unpacked it first and be reading it now.
            if not _has_hash(folder, version.hash):
                shutil.rmtree(folder, ignore_errors=True)
    except CheckpointError as error:
        raise CheckpointError(
            f"Version {version.number} of this project's model is damaged in the database: a leader can roll back on "
            "the Models page, and fine-tune or upload it again."
        ) from error
    except OSError as error:
        if not _has_hash(folder, version.hash):
            raise UserError(f"The model cannot be written to {folder} ({error.strerror}).") from error


def _has_hash(folder: Path, wanted: str) -> bool:
    try:
        return Checkpoint.open(folder).hash == wanted
    except (CheckpointError, OSError):
        return False


def _listing(folder: Path) -> Listing:
    """The files' names, sizes and modification times: a much cheaper check for changes than the hash."""
    try:
        return {(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir()}
    except OSError:
        return set()


def upload_version(database: Database, actor: Person, project_id: int, name: str, data: bytes) -> Version:
    """Adds the model in an uploaded ZIP file, after checking that it loads and can segment."""
    known = {version.hash: version for version in list_versions(database, actor, project_id)}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        unpack(data, folder, name)
        try:
            checkpoint = Checkpoint.open(folder)
            if checkpoint.hash in known:
                raise UserError(f"{name} is in this project already, as version {known[checkpoint.hash].number}.")
            check_uploaded(checkpoint, name)
            essays_learned(folder)
            _smoke_test(checkpoint, name)
        except CheckpointError as error:
            raise CheckpointError(str(error).replace(str(folder), name)) from error
        languages = checkpoint.config.languages_trained
        return add_version(database, actor, project_id, archive=pack(folder), hash=checkpoint.hash, languages=languages)


def _smoke_test(checkpoint: Checkpoint, name: str) -> None:
    from segformer.model.methods.segformer.segmenter import SegFormerSegmenter

    if not checkpoint.config.languages_trained:
        raise CheckpointError(f"{name} does not say which languages it is for: set languages_trained in config.json.")
    segmenter = SegFormerSegmenter(checkpoint)
    segmenter.warm_up()
    essay = Essay.from_sentences(["Bees make honey.", "Rivers run to the sea."], id="trial", language="en")
    try:
        (probability,) = next(segmenter.propose([essay], Options())).probabilities or ()
    except (RuntimeError, ValueError) as error:
        raise CheckpointError(f"{name} loads, but its parts do not fit together.") from error
    if probability is None or not 0 <= probability <= 1:
        raise CheckpointError(f"{name} loads, but its weights are damaged: it gives no probabilities.")
