"""Reads an INCEpTION project: `annotation/DOCUMENT/USER` is a user's work, and `curation/DOCUMENT` the gold."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel

from segformer.corpus.errors import InputError, naming
from segformer.corpus.formats.parts.json_items import checked, parsed
from segformer.corpus.formats.parts.layers import parse_timestamp
from segformer.corpus.formats.tools.uima import cas_json, webanno_tsv, xmi
from segformer.corpus.formats.tools.uima.cas import Cas
from segformer.corpus.formats.tools.uima.reading import CURATED, UNTOUCHED, Work, id_of, maker_named, record_from
from segformer.corpus.reading.projects import DESCRIPTION, Project
from segformer.corpus.reading.readers import read_source
from segformer.corpus.source import Source
from segformer.corpus.values.record import Record

_READERS = {".xmi": xmi.cas_in, ".json": cas_json.cas_in, ".tsv": webanno_tsv.cas_in}
_NO_CAS = (
    "The annotations are only in a form that cannot be read: "
    "export the project again, with UIMA CAS XMI or UIMA CAS JSON as the secondary format."
)
_UNFINISHED = ("NEW", "IN_PROGRESS", "IGNORE", "CURATION_IN_PROGRESS")

_Files = list[tuple[PurePosixPath, Source]]


class _State(BaseModel):
    """The state of one user's work on a document. Without a user, the state of the document's curation."""

    name: str | None = None
    user: str = CURATED
    state: str | None = None
    timestamp: Any = None
    updated: Any = None


class _Description(BaseModel):
    source_documents: list[_State] | None = None
    annotation_documents: list[_State] | None = None


_States = dict[tuple[str | None, str], _State]


def read(project: Source) -> Iterator[Record]:
    if not isinstance(project, Project):
        raise InputError("This is no project of INCEpTION: give the whole ZIP that its Export page makes.")
    documents: dict[str, _Files] = {}
    for path, file in project.files.items():
        if len(path.parts) > 1 and path.parts[0].removesuffix("_ser") in ("annotation", "curation", "source"):
            documents.setdefault(path.parts[1], []).append((path, file))
    states, paths = _states(project), [path for files in documents.values() for path, _ in files]
    if any(map(_is_work, paths)) and not any(path.suffix in (*_READERS, ".zip") for path in filter(_is_work, paths)):
        raise InputError(_NO_CAS)
    for name, files in sorted(documents.items()):
        with project.part(name):
            yield from _records(project, name, files, states)


def _is_work(path: PurePosixPath) -> bool:
    return path.parts[0] != "source" and path.stem != UNTOUCHED


def _states(project: Project) -> _States:
    files = (replace(file, format="json") for path, file in project.files.items() if DESCRIPTION.fullmatch(str(path)))
    with naming("exportedproject.json"):
        described = [checked(_Description, parsed(file.text())) for file in files]
    listed = (states or () for each in described for states in (each.source_documents, each.annotation_documents))
    return {(each.name, each.user): each for states in listed for each in states}


def _records(project: Project, name: str, files: _Files, states: _States) -> Iterator[Record]:
    by_user = dict(_cas_by_user(project, files))
    if by_user.keys() <= {UNTOUCHED} and any(_is_work(path) and path.suffix != ".zip" for path, _ in files):
        raise InputError(_NO_CAS)
    if not by_user:  # Nobody has opened it yet.
        originals = (file for path, file in files if path.parts[0] == "source")
        yield from (record for file in originals for record in _originals(project, name, file))
        return
    works = []
    for user, cas in sorted(by_user.items(), key=lambda each: (each[0] != UNTOUCHED, each[0] == CURATED, each[0])):
        stated = states.get((name, user), _State())
        finished = stated.state not in _UNFINISHED
        # A document's own timestamp is that of any annotator's last change.
        moment = stated.updated if user == CURATED else stated.timestamp or stated.updated
        works.append(Work(cas, maker_named(user, name), finished, parse_timestamp(moment)))
    if len({work.cas.text for work in works}) > 1:
        raise InputError("Its annotators' files differ in their text: read them one by one.")
    record = record_from(works, project, id_of(name))
    if begun := ", ".join(each.annotator for each in record.annotations if not each.finished):
        project.warn(f"The work of {begun} is not marked as finished in INCEpTION, and comes as unfinished.")
    yield record


def _cas_by_user(project: Project, files: _Files) -> Iterator[tuple[str, Cas]]:
    """Yields (user, CAS) pairs. Each XMI file comes in its own ZIP, with its type system."""
    for path, file in files:
        if path.parts[0] not in ("annotation", "curation"):
            continue
        for inner in project.unpack(file):
            inner.head()  # Raises for an archive that is damaged or too large.
            if cas_in := _READERS.get(inner.path.suffix.lower()):
                # Older releases give the ZIP a random name, and name the file in it after the user.
                named = inner.path if path.stem.endswith("export") else path
                with naming(path.name):
                    yield CURATED if path.parts[0] == "curation" else named.stem, cas_in(inner)


def _originals(project: Project, name: str, file: Source) -> Iterator[Record]:
    for inner in project.unpack(replace(file, path=PurePosixPath(name))):
        options = replace(inner.options, format=None)
        yield from read_source(replace(inner, options=options, warn=project.warn, refuse=project.refuse))
