import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from segformer.annotations.backup.copying import take_snapshot
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.details import edit_details
from segformer.annotations.library.essays import get_essay, list_essays
from segformer.annotations.library.importing import add_records
from segformer.annotations.library.projects import create_project, delete_project
from segformer.annotations.library.selection import delete_essays
from segformer.annotations.library.streaming import stream_records
from segformer.annotations.storage import migrations, tables
from segformer.annotations.storage.database import Database
from segformer.annotations.storage.migrations.safety_copy import make_safety_copy
from segformer.annotations.storage.postgresql import engine_for
from segformer.corpus.errors import InputError
from segformer.corpus.values.essay import Essay
from segformer.corpus.values.record import Record
from tests.annotations.examples import essay, store

TEXTS = {
    "en": 'It\u2019s 100% true: the river "floods" NEAR a back\\slash, and (not) C++ *.',
    "de": "Die große Sturmflut ging über\ndie Straße.",
    "fr": "L'été, l\u2019eau de la rivière baisse.",
    "zh": "长江是中国最长的河流。它流入东海。",
}
FOUND = {
    "": "en de fr zh",
    "true river": "en",
    "river, true?": "en",
    "river rivière": "",
    "it's": "en",
    "IT\u00b4S": "en",
    "l\u2019été L'EAU": "fr",
    "STRASSE über": "de",
    "flut": "de",
    "sturmging": "",
    "河流": "zh",
    "海": "zh",
    "东海\uff0c最长的河流": "zh",
    "最长的东海": "",
    '"floods': "en",
    "NEAR AND (not": "en",
    "river OR flut": "",
    "riv*": "",
    "folded:river": "",
    "-river": "",
    "c++ *": "en",
    "back\\slash": "en",
    "100%": "en",
    "%": "en",
    "_": "",
    "a\"b\\ x&|!y it's\\": "",
    '"': "en",
}


def found(place, search):
    return " ".join(each.name for each in list_essays(*place, search=search).essays)


def test_search_takes_words_in_any_order_and_no_syntax(database, me, project):
    for language, text in TEXTS.items():
        store(database, me, project, Essay.from_sentences([text], id=language, language=language))
    assert {search: found((database, me, project), search) for search in FOUND} == FOUND


def test_the_passage_is_where_the_words_stand_together(database, me, project):
    sentences = ["Die Straße ist weiß.", *["Nichts geschieht."] * 30, "Die Sturmflut nahm die Straße.", "Ende."]
    store(database, me, project, Essay.from_sentences(sentences, id="deich", language="de", metadata={"Kurs": "B2"}))

    def passage(search):
        return list_essays(database, me, project, search=search).essays[0].passage

    lead = "…geschieht. Nichts geschieht. Die Sturm"
    assert passage("strasse FLUT") == (lead, "flut", " nahm die ", "Straße", ". Ende.")
    assert passage("sturm urmfl")[1::2] == ("Sturmfl",)
    assert passage("b2") == ("Kurs: ", "B2", "")
    assert passage("deich") == passage("") == ()


def test_a_text_with_too_many_trigrams_for_a_tsvector_is_found(database, me, project):
    text = "".join(chr(0x4E00 + n % 251) + chr(0x5E00 + n % 257) for n in range(55_000))
    store(database, me, project, Essay.from_sentences([text], id="long", language="zh"))
    assert (found((database, me, project), text[-5:]), found((database, me, project), "river")) == ("long", "")


def test_edits_of_title_and_metadata_are_searched_exported_and_outlive_an_import(database, me, project):
    place, record = (database, me, project), Record(essay=essay(title="Draft", metadata={"year": 2019, "by": "Xyz"}))
    (added,) = add_records(*place, [record])
    edit_details(database, me, added.essay_id, title=" Deltas\n", metadata={"year": "2020", "by": "", " class ": "007"})
    assert not add_records(*place, [record])[0].is_new
    (exported,) = stream_records(*place)
    assert (exported.essay.title, exported.essay.metadata) == ("Deltas", {"year": 2020, "class": "007"})
    assert [found(place, each) for each in ("deltas 2020 007", "draft", "xyz")] == ["Deltas", "", ""]
    for bad in ({"title": "x" * 501}, {"title": "a\0"}, {"title": "New", "metadata": {" ": "x"}}):
        with pytest.raises(InputError):
            edit_details(database, me, added.essay_id, **bad)
    assert get_essay(database, me, added.essay_id) == exported.essay
    edit_details(database, me, added.essay_id, title="")
    assert found(place, "2020") == "rivers"


@pytest.mark.parametrize("act", ["essay", "project", "title"])
def test_what_is_deleted_is_in_neither_the_index_nor_a_backup(act, tmp_path):
    with closing(Database.open()) as database:
        me = local_person(database)
        kept, doomed = (create_project(database, me, name).id for name in "ab")
        store(database, me, kept, essay())
        essay_id = store(database, me, doomed, essay("other", title="\U00020000\U00020001\U00020002"))

        def is_in_backup(name):
            take_snapshot(database, tmp_path / name)
            return "\U00020001\U00020002".encode() in (tmp_path / name).read_bytes()

        assert is_in_backup("before.db")
        if act == "title":
            edit_details(database, me, essay_id, title="")
        else:
            delete_essays(database, me, doomed, [essay_id]) if act == "essay" else delete_project(database, me, doomed)
        assert not is_in_backup("after.db")
        assert found((database, me, kept), "sentence") == "rivers"
    with closing(sqlite3.connect(tmp_path / "after.db")) as copy:
        copy.execute("INSERT INTO search_index (search_index, rank) VALUES ('integrity-check', 1)")


def test_a_postgresql_database_of_the_last_release_is_indexed_and_can_be_copied_for_the_next(postgres, tmp_path):
    url = postgres.new_database(migrated=False)
    with closing(Database(engine_for(sa.make_url(url)))) as old, old.writing() as connection:
        migrations.run_steps(connection, "0010")
        connection.execute(sa.insert(tables.projects).values(id=1, name="Old"))
        row = {"key": "old", "language": "fr", "hash": "", "snippet": "", "sentence_count": 1}
        connection.execute(sa.insert(tables.essays).values(id=1, project_id=1, **row))
        text = {"starts": [0], "ends": [5], "headings": [], "metadata": {"lieu": "Nantes"}, "text": "L\u2019eau"}
        connection.execute(sa.insert(tables.texts).values(essay_id=1, **text))
        connection.execute(sa.insert(tables.search_texts).values(essay_id=1, folded="old l\u2019eau"))
    with closing(Database.open(url)) as database:
        assert found((database, local_person(database), 1), "nantes l'eau") == "old"
        with database.writing() as connection:
            copy = make_safety_copy(connection, migrations.revisions()[-1], migrations.run_steps)
    with closing(Database.open(f"sqlite:///{copy}")) as database:
        assert found((database, local_person(database), 1), "nantes l'eau") == "old"
    postgres.drop(url)
