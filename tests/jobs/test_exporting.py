import io
import json
import zipfile
from dataclasses import replace

import pytest

from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project, update_project
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage.database import Database
from segformer.corpus.reading.containers import sources_of_bytes
from segformer.corpus.source import ReadOptions
from segformer.corpus.values.annotation import Annotation
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.publication import Publication
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segmentation
from segformer.corpus.writing.destinations import into_stream
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.options import ExportOptions
from segformer.jobs.exporting import export_project, survey_project
from segformer.jobs.importing import import_sources
from tests.corpus.campaign import EVERYTHING, OUTLINE, OUTLINED_ESSAY

PROPOSED = Segmentation.nested(12, {4: 1, 8: 1, 9: 2})
CAMPAIGN = Record(
    essay=OUTLINED_ESSAY,
    proposals=(Proposal(segmentation=PROPOSED, method="segformer", model="english", model_hash="abc123"),),
    annotations=(
        Annotation(annotator="annotator-1", segmentation=OUTLINE, proposal=0, moves=((9, 10),)),
        Annotation(annotator="annotator-2", segmentation=PROPOSED, proposal=0),
        Annotation(annotator="leader", segmentation=OUTLINE, role="validator"),
    ),
).with_best_as_main()


def empty_project():
    database = Database.in_memory()
    me = local_person(database)
    return database, me, create_project(database, me, "Essays").id


def export_of(project, **options):
    export, stream = Export.of("Essays", ExportOptions(**options)), io.BytesIO()
    with into_stream(stream, zipped=not export.is_one_file) as open_file:
        export_project(*project, export, open_file)
    return stream.getvalue()


@pytest.mark.parametrize("format", ["jsonl", "tei"])
def test_levels_labels_metadata_and_exclusions_survive_the_move_to_an_empty_database(format):
    first, second = empty_project(), empty_project()
    add_records(*first, [CAMPAIGN])
    exported = export_of(first, format=format, whose="everybody", complete=True)
    (report,) = import_sources(*second, sources_of_bytes("essays", exported, ReadOptions()))
    assert (report.errors, report.warnings) == ([], [])
    again = export_of(second, format=format, whose="everybody", complete=True)
    (report,) = import_sources(*(third := empty_project()), sources_of_bytes("essays", again, ReadOptions()))

    (moved,) = stream_records(*third)
    assert {each.annotator: each.segmentation for each in moved.annotations} == {
        each.annotator: each.segmentation for each in CAMPAIGN.annotations
    }
    assert moved.gold.segmentation == OUTLINE
    if format == "jsonl":
        assert (again, moved.essay) == (exported, OUTLINED_ESSAY)
    else:  # Its metadata is text.
        assert moved.essay == replace(OUTLINED_ESSAY, metadata=dict(OUTLINED_ESSAY.metadata) | {"year": "2024"})


def test_an_export_takes_its_description_from_the_project():
    project = empty_project()
    add_records(*project, [CAMPAIGN])
    publication = Publication(title="Insects", licence="CC0")
    update_project(*project, publication=publication, guidelines="Ask annotator-1.", labels=("ants",))
    with zipfile.ZipFile(io.BytesIO(export_of(project, format="tei", data_card=True))) as archive:
        for text in (archive.read(name).decode() for name in archive.namelist()):
            assert all(words in text for words in ("Insects", "CC0", "Ask ", "ants", "abc123"))
            assert "annotator-1" not in text
    assert [each["start"] for each in json.loads(export_of(project, level=1))["segments"]] == [0, 8]


def test_a_selection_is_exported_alone():
    project = empty_project()
    _, second = add_records(*project, [CAMPAIGN, EVERYTHING])
    contents = survey_project(*project, Export.of("Essays", ExportOptions()), essay_ids=[second.essay_id])
    assert (contents.essays, contents.sentences) == (1, len(EVERYTHING.essay))
