"""What the findings need beyond a list of segments: the methods paragraph, and the list as a file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import IO

from segformer.annotations.campaign.overview import project_opinions
from segformer.annotations.identity.people import Person
from segformer.annotations.library.streaming import project_snapshot
from segformer.annotations.segments.procedure import finished_work
from segformer.annotations.segments.query import Match, SegmentQuery, find_segments
from segformer.annotations.segments.visible import Segmented
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.findings.methods import Methods, Text, methods
from segformer.corpus.findings.reliability import reliability
from segformer.corpus.formats import segment_table
from segformer.corpus.formats.parts.layers import Layer
from segformer.corpus.formats.parts.spreadsheet import Cell
from segformer.corpus.measures.agreement import agreement
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import LEVELS
from segformer.corpus.writing.disclosure import Pseudonyms
from segformer.corpus.writing.export import Export


def project_methods(database: Database, actor: Person, project_id: int, essays: Sequence[Segmented]) -> Methods:
    """Describes these essays, which are the project's best work or its gold."""
    ids = {each.essay_id for each in essays}
    opinions = [each for each in project_opinions(database, actor, project_id) if int(each.essay) in ids]
    return methods(
        [
            Text(
                language=each.language,
                length=each.length,
                maker=each.maker,
                work_id=each.annotation_id,
                segments=each.segments,
            )
            for each in essays
        ],
        [each for each in finished_work(database, actor, project_id) if each.essay_id in ids],
        agreement(opinions),
        {level: found for level in LEVELS if (found := reliability(opinions, level))},
    )


def export_segments(
    database: Database, actor: Person, project_id: int, query: SegmentQuery, export: Export, stream: IO[bytes]
) -> None:
    """Writes the segments that match, in the order of import. It withholds what any export does."""
    by_essay = defaultdict(list)
    for match in find_segments(database, actor, project_id, query, limit=0).matches:
        by_essay[match.essay.essay_id].append(match)
    if not by_essay:
        raise UserError("There is nothing to export: no segment matches.")
    with project_snapshot(database, actor, project_id, by_essay) as snapshot:
        export.check_columns(snapshot.columns() if export.columns else [])
        export = replace(export, essay_ids=snapshot.exported_ids())
        essays = zip(snapshot.essay_ids, snapshot.records(), strict=True)
        rows = (row for id, record in essays for row in _rows(record.essay, by_essay[id], export, snapshot.pseudonyms))
        export.format.module.write_rows(chain([segment_table.header(export.columns)], rows), stream)


def _rows(essay: Essay, matches: Sequence[Match], export: Export, pseudonyms: Pseudonyms) -> Iterator[list[Cell]]:
    for listed in {each.essay.annotation_id: each.essay for each in matches}.values():
        own = (each.segment for each in matches if each.essay is listed)
        # Any of its sentences may be a segment's first here, since an export leaves out what anybody has excluded.
        only = {(each.level, number) for each in own for number in range(each.first, each.last + 1)}
        record, _ = export.named(Record(essay=essay, segmentation=listed.segmentation))
        maker = replace(listed.maker, name=listed.maker.name and pseudonyms[listed.maker.name])
        yield from segment_table.rows(
            record.essay, Layer(record.segmentation or listed.segmentation, maker), export.columns, only
        )
