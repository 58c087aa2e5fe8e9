"""A transcript's times, from the file through the database to its chapters."""

import io
import json
import zipfile
from dataclasses import replace

import pytest

import segformer
from segformer.annotations.backup.backups import restore_backup, save_backup
from segformer.annotations.editor.editing import open_essay
from segformer.annotations.editor.proposals import add_proposal
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import default_project
from segformer.annotations.storage.database import Database
from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.proposal import Proposal
from segformer.corpus.values.record import Record
from segformer.corpus.values.segmentation import Segment, Segmentation
from segformer.corpus.writing.destinations import into_stream
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.options import ExportOptions
from segformer.jobs.exporting import export_project
from tests.annotations.examples import FINISH, essay, save, store
from tests.corpus.files import essay_in, exported, read

CUES = [
    ("00:00:02,000", "00:00:06,000", "HOST: Rivers carry silt\nto the sea."),
    ("00:00:06,000", "00:00:10,000", "Silt settles. Deltas spread"),
    ("00:00:10,000", "00:00:12,000", "<i>over cen\xadturies.</i>"),
    ("00:00:20,500", "00:00:24,000", "Thanks to Placeholder."),
    ("00:00:25,000", "00:00:30,000", "Volcanoes push out lava."),
    ("01:00:05,000", "01:00:09,000", "The lava cools into basalt."),
]
SRT = "".join(f"{number}\n{start} --> {end}\n{words}\n\n" for number, (start, end, words) in enumerate(CUES, 1))
TALK = essay_in("Placeholder.srt", SRT)
TIMES = ((2, 6), (6, 7.926), (8.074, 12), (20.5, 24), (25, 30), (3605, 3609))


@pytest.fixture
def studio():
    database = Database.open()
    me = local_person(database)
    return database, me, default_project(database, me).id


def files_of(studio, **options):
    stream = io.BytesIO()
    with into_stream(stream, zipped=True) as open_file:
        contents = export_project(*studio, Export.of("Talks", ExportOptions(**options)), open_file)
    with zipfile.ZipFile(stream) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}, contents


def chapters(segments, talk=TALK, format="chapters-list", **settings):
    record = Record(essay=talk, segmentation=Segmentation(len(talk), tuple(segments))).with_main_listed()
    (text,) = exported([record], format, **settings).values()
    return text.decode()


def test_each_sentence_has_its_time():
    assert TALK.sentences[2] == "Deltas spread over centuries." and TALK.times == TIMES


def test_scrolling_captions_have_the_time_at_which_they_first_appear():
    lines = ["One came.", "One came.\nTwo came.", "Two came.\nThree came.", "Three came.\nFour came."]
    cues = "".join(f"\n00:0{n}.000 --> 00:0{n + 1}.000\n{line}\n" for n, line in enumerate(lines))
    assert essay_in("a.vtt", f"WEBVTT\n{cues}").times == ((0, 1), (1, 2), (2, 3), (3, 4))


@pytest.mark.parametrize("format", ["jsonl", "parquet", "doccano", "label-studio", "wikisection"])
def test_times_come_back_from_a_file(format):
    files = exported([Record(essay=TALK, segmentation=Segmentation.of(6, [4])).with_main_listed()], format)
    name = next(name for name in files if not name.endswith(".xml"))
    assert read(name, files[name])[0].essay.times == TALK.times


@pytest.mark.parametrize(
    ("times", "cause"),
    [([[0, 1]], "2 sentences, but 1"), ([[0, 1], [5, 2]], "run forward"), ([[-1, 1], [1, 2]], "from 0")],
)
def test_a_record_may_give_the_times_of_its_sentences(times, cause):
    given = {"sentences": ["One.", "Two."], "language": "en"}
    assert essay_in("a.jsonl", given | {"sentence_times": [[0, 1.5], [2, 3]]}).times == ((0, 1.5), (2, 3))
    with pytest.raises(UserError, match=cause):
        essay_in("a.jsonl", given | {"sentence_times": times})


def test_a_short_chapter_joins_its_neighbour_and_the_longer_gives_the_title():
    segments = [Segment(0, "Rivers"), Segment(3, "Thanks"), Segment(4, "Lava --> <rock>\n& ash"), Segment(5, "End")]
    assert chapters(segments) == "0:00 Rivers\n0:20 Lava --> <rock> & ash\n"
    assert chapters(segments, min_duration=0).splitlines()[1::2] == ["0:20 Thanks", "1:00:05 End"]
    assert chapters(segments, min_duration=9999) == "0:00 Lava --> <rock> & ash\n"
    assert chapters(segments, format="chapters") == (
        "WEBVTT\n\n1\n00:00:00.000 --> 00:00:20.500\nRivers\n"
        "\n2\n00:00:20.500 --> 01:00:09.000\nLava --&gt; &lt;rock&gt; &amp; ash\n"
    )


def test_subtitles_out_of_order_give_chapters_in_order():
    talk = essay_in(
        "a.jsonl", {"sentences": ["A.", "B.", "C.", "D."], "sentence_times": [[t, t + 20] for t in (0, 50, 20, 90)]}
    )
    assert chapters(map(Segment, range(4)), talk) == "0:00 Chapter 1\n0:50 Chapter 2\n1:30 Chapter 3\n"


def test_times_and_titles_outlast_edits_and_a_backup(studio, tmp_path):
    database, me, _ = studio
    essay_id, at = store(*studio, TALK), TALK.offsets
    store(*studio, essay())
    split = TALK.text.index("over")
    edits = [
        ("sentence", split, True),
        ("sentence", at[1], False),
        ("excluded", at[3], True),
        ("boundary", at[3], True),
    ]
    assert not save(database, me, essay_id, *edits, ("heading", 0, "How deltas grow"), FINISH).refused
    save_backup(database, me, tmp_path / "backup.zip")
    restored = Database.open(f"sqlite:///{tmp_path}/restored.db")
    restore_backup(restored, local_person(restored), tmp_path / "backup.zip")
    studio = (restored, local_person(restored), studio[2])

    (lines,) = files_of(studio)[0].values()
    assert json.loads(lines.splitlines()[0])["sentence_times"][:3] == [[2, 7.926], [8.074, 10], [10, 12]]
    files, contents = files_of(studio, format="chapters-list")
    (first, second), name = next(iter(files.values())).splitlines(), next(iter(files))
    assert first == "0:00 How deltas grow" and second.startswith("0:25 ") and "lava" in second.lower()
    assert "Placeholder" not in name + second and "have no times: 1." in " ".join(contents.cautions())
    for format in ("markdown", "html"):
        page = next(text for text in files_of(studio, format=format)[0].values() if "Rivers carry" in text)
        assert "How deltas grow" in page and second[5:] in page and "Segment 2" not in page


def test_an_essay_gains_its_times_when_it_is_imported_again(studio):
    essay_id = store(*studio, Essay.from_sentences(TALK.sentences, id="talk", language="en"))
    with pytest.raises(UserError, match="chapters need times"):
        files_of(studio, format="chapters")
    assert not add_records(*studio, [Record(essay=TALK)])[0].is_new
    assert open_essay(*studio[:2], essay_id).essay.times == TALK.times


def test_only_a_title_of_the_persons_own_keeps_its_boundary_in_a_new_proposal(studio):
    database, me, _ = studio
    titled = Segmentation(6, (Segment(0, "Rivers"), Segment(3, "Thanks"), Segment(4, "Lava")))
    essay_id = store(*studio, TALK, Proposal(segmentation=titled, method="llm"))
    other = add_proposal(database, me, essay_id, Proposal(segmentation=Segmentation.of(6), method="c99"), personal=True)
    assert not save(database, me, essay_id, ("heading", TALK.offsets[4], "Mine"), ("proposal", 0, other)).refused
    assert open_essay(database, me, essay_id).segmentation.segments == (Segment(0), Segment(4, "Mine"))


def test_python_gives_times_and_writes_chapters(tmp_path):
    result = segformer.segment(Record(essay=replace(TALK, id="talk")), method=lambda *_: [4], max_size=28)
    assert result.segments[-1].sentences[0].time == (3605, 3609)
    segformer.write(result, tmp_path / "out", format="chapters-list", min_duration=2)
    assert next((tmp_path / "out").glob("*.txt")).read_text().splitlines()[-1].startswith("1:00:05 ")
    with pytest.raises(UserError, match="Only chapters"):
        segformer.write(result, tmp_path / "a.jsonl", min_duration=2)
