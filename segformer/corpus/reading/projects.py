"""Finds INCEpTION's projects among the files of a folder or an archive. Each is read as one source."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from segformer.corpus.source import Source

DESCRIPTION = re.compile(r"exportedproject\w*\.json")
# An export of the curated documents alone has no description.
_WORK = re.compile(r"(?:annotation|curation)/[^/]+/(?:(?:CURATION_USER|INITIAL_CAS)\.\w+|[^/]+\.xmi)")
_FOLDERS = ("annotation", "annotation_ser", "curation", "curation_ser", "source")


@dataclass(kw_only=True)
class Project(Source):
    """A source that is a group of files, and has no content of its own."""

    files: dict[PurePosixPath, Source]
    """The files, keyed by their paths within the project."""
    unpack: Callable[[Source], Iterator[Source]]
    """Unpacks a file that is itself an archive, within the limits of the enclosing archive."""


def with_projects(whole: Source, files: list[Source], unpack: Callable[[Source], Iterator[Source]]) -> Iterator[Source]:
    described = {file.path.parent for file in files if DESCRIPTION.fullmatch(file.path.name)}
    roots = described | {file.path.parents[2] for file in files if _WORK.fullmatch("/".join(file.path.parts[-3:]))}
    projects: dict[PurePosixPath, dict[PurePosixPath, Source]] = {}
    for file in files:
        root = next((each for each in file.path.parents if each in roots), None) if roots else None
        if root is not None and (root in described or file.path.relative_to(root).parts[0] in _FOLDERS):
            projects.setdefault(root, {})[file.path.relative_to(root)] = file
        else:
            yield file
    for root, own in projects.items():
        name = f"{whole.name}/{root}" if root.name else whole.name
        yield Project(name=name, path=whole.path, open=io.BytesIO, options=whole.options, files=own, unpack=unpack)
