"""`segformer.read`, `write` and `evaluate`."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from segformer.corpus.errors import UserError
from segformer.corpus.reading import read_path
from segformer.corpus.source import OffsetUnit, ReadOptions
from segformer.corpus.values.record import Record
from segformer.corpus.writing.destinations import format_for, into_path
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.options import ExportOptions, Whose
from segformer.interface.results import Result
from segformer.interface.segmenting import SegmentOptions, request_for, warn
from segformer.model.describing.phrases.key_phrases import suggested_titles
from segformer.model.methods.evaluation import Evaluation, evaluation_of, evaluation_of_predictions


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    language: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    offsets: OffsetUnit | None = None,
) -> list[Record]:
    """Reads the essays of a file, a folder or an archive, with any boundaries. Options left as None are detected."""
    options = ReadOptions(format=format, language=language, text_column=text_column, encoding=encoding, offsets=offsets)
    return list(read_path(Path(path), options, warn=warn))


def write(
    essays: Result | Record | Iterable[Result | Record],
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    whose: Whose = "best",
    level: int | None = None,
    metadata: str | Iterable[str] = (),
    file_names: bool = False,
    complete: bool = False,
    split: str | None = None,
    data_card: bool = False,
    offsets: OffsetUnit | None = None,
    min_duration: float | None = None,
    overwrite: bool = False,
) -> None:
    """Writes a file, a folder or a .zip as `segformer export` does. Without `format`, the path's suffix chooses.

    Unless it is `complete`, people go under pseudonyms, excluded lines are masked, and notes, unfinished work and the
    imported columns that `metadata` does not name are left out. An id that came from a file's name is replaced by a
    pseudonym too, unless `file_names` is set. Levels nest where the format can, unless one `level` is chosen.
    """
    target = Path(path)
    given = [essays] if isinstance(essays, Result | Record) else essays
    records = [each.record if isinstance(each, Result) else each.with_main_listed() for each in _filled(given)]
    if not records:
        raise UserError("There is nothing to write: no essay was given.")
    options = ExportOptions(
        format=format_for(target, "format=", format, is_split=split is not None),
        whose=whose,
        level=level,
        metadata=(metadata,) if isinstance(metadata, str) else tuple(metadata),
        file_names=file_names,
        complete=complete,
        split=split,
        data_card=data_card,
        offsets=offsets,
        min_duration=min_duration,
    )
    export = replace(Export.of(target.stem, options), suggest_titles=suggested_titles)
    export.check_columns(dict.fromkeys(name for record in records for name in record.essay.metadata))
    people = dict.fromkeys(each.annotator for record in records for each in record.annotations)
    pseudonyms = {name: f"person-{number}" for number, name in enumerate(people, 1)}
    with into_path(target, export, overwrite=overwrite) as open_file:
        contents = export.write(lambda: records, open_file, pseudonyms)
    for caution in contents.cautions(proposals=False):
        warn(caution)
    if withheld := " ".join(contents.withheld()):
        warn(f"{withheld} See metadata=, file_names= and complete=.")


def evaluate(
    corpus: str | os.PathLike[str] | Iterable[Record],
    *,
    predictions: str | os.PathLike[str] | Iterable[Result | Record] | None = None,
    **options: Unpack[SegmentOptions],
) -> Evaluation:
    """Scores a method against the true boundaries of a file or of records. The options are those of `segment`.

    With `predictions`, their boundaries are scored and no method is run. Essays are matched by their text.
    """
    request, language = request_for(options), options.get("language")
    name = os.fspath(corpus) if isinstance(corpus, str | os.PathLike) else "the corpus"
    records = read(corpus, language=language) if isinstance(corpus, str | os.PathLike) else corpus
    if predictions is None:
        return evaluation_of(request, records, name, warn)
    if isinstance(predictions, str | os.PathLike):
        found, method = read(predictions, language=language), Path(predictions).name
    else:
        found = [each.record if isinstance(each, Result) else each for each in _filled(predictions)]
        method = "predictions"
    return evaluation_of_predictions(found, method, request, records, name, warn)


def _filled(essays: Iterable[Result | Record]) -> list[Result | Record]:
    """Leaves out the results of empty texts."""
    return [each for each in essays if not isinstance(each, Result) or each.segments]
