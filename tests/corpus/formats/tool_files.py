"""Files in the shapes that INCEpTION and Label Studio save."""

import csv
import io
import json
from xml.sax.saxutils import quoteattr

from segformer.corpus.formats.tools.uima.cas import METADATA, SENTENCE
from tests.corpus.files import zipped

SENTENCES = ("🐝 Bees swarm.", "Keepers catch them.", "“Tides rise.”", "The moon causes them.")
TEXT = "{} {}\r\n\r\n{} {}".format(*SENTENCES)
TYPE_SYSTEM = '<?xml version="1.0"?><typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"/>'


def units(text):
    return len(text.encode("utf-16-le")) // 2


def span(first, last):
    """Of sentences, in UTF-16 units."""
    start, end = (units(TEXT[: TEXT.index(SENTENCES[number])]) for number in (first, last))
    return {"begin": start, "end": end + units(SENTENCES[last])}


def layer(type, *spans, feature="value"):
    return [(type, span(first, last) | {feature: label}) for first, last, label in spans]


GIVEN = [(SENTENCE, span(number, number)) for number in range(4)]
PARTS = layer("webanno.custom.Part", (0, 1, "bees"), (2, 3, "tides"))


def as_inception_saves(user, structures):
    about = {"documentTitle": "bees.txt", "documentId": user, "language": "x-unspecified"}
    definition = ("de.tudarmstadt.ukp.clarin.webanno.api.type.LayerDefinition", {"name": "webanno.custom.Part"})
    return [definition, (METADATA, span(0, 3) | about), *GIVEN, *structures]


def xmi(structures, text=TEXT):
    def element(number, type, features):
        package, _, name = type.rpartition(".")
        plain = "".join(
            f" {key}={quoteattr(str(each))}" for key, each in features.items() if not isinstance(each, list)
        )
        lists = "".join(f"<{key}>{x}</{key}>" for key, each in features.items() if isinstance(each, list) for x in each)
        space = f'xmlns:t="http:///{package.replace(".", "/")}.ecore"'
        return f'<t:{name} {space} xmi:id="{number}"{plain}>{lists}</t:{name}>'

    listed = [("uima.cas.Sofa", {"sofaID": "_InitialView", "sofaString": text})]
    listed += [(type, {"sofa": 1} | features) for type, features in structures]
    body = "".join(element(number, *each) for number, each in enumerate(listed, 1))
    return f'<?xml version="1.0" encoding="UTF-8"?><xmi:XMI xmlns:xmi="http://www.omg.org/XMI">{body}</xmi:XMI>'


def cas_json(structures):
    listed = [{"%ID": n, "%TYPE": type, "@sofa": 1} | features for n, (type, features) in enumerate(structures, 2)]
    sofa = {"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaID": "_InitialView", "sofaString": TEXT}
    return json.dumps({"%TYPES": {}, "%FEATURE_STRUCTURES": [*listed, sofa]})


def legacy_json(structures):
    types, view = {}, {}
    for type, features in structures:
        name = type.rpartition(".")[2]
        types[name] = {"_id": type}
        view.setdefault(name, []).append({"sofa": 1} | {key: each for key, each in features.items() if each != 0})
    sofas = {"1": {"_type": "Sofa", "sofaID": "_InitialView", "sofaString": TEXT}}
    return json.dumps({"_context": {"_types": types}, "_views": {"_InitialView": view}, "_referenced_fss": sofas})


def project(curation="CURATION_FINISHED"):
    """Its files by their paths."""
    early = layer("webanno.custom.Part", (0, 0, "a"), (1, 3, "b"))

    def packed(user, structures):
        return zipped({f"{user}.xmi": xmi(as_inception_saves(user, structures)), "TypeSystem.xml": TYPE_SYSTEM})

    states = {"first": "FINISHED", "second.one": "FINISHED", "third": "IN_PROGRESS", "fourth": "FINISHED"}
    description = {
        "source_documents": [{"name": "bees.txt", "state": curation, "updated": 1767312000000}],
        "annotation_documents": [
            {"name": "bees.txt", "user": user, "state": state, "timestamp": 1767225600000}
            for user, state in states.items()
        ],
    }
    return {
        "exportedproject.json": json.dumps(description),
        "log/project-1.log": "The project was made.",
        "source/bees.txt": TEXT,
        "source/unopened.txt": "Nobody has read this. It waits.",
        "annotation_ser/bees.txt/first.ser": b"\xac\xed",
        "annotation/bees.txt/INITIAL_CAS.zip": packed("INITIAL_CAS", []),
        "annotation/bees.txt/webanno123export.zip": packed("first", PARTS),
        "annotation/bees.txt/second.one.json": cas_json(as_inception_saves("second.one", early)),
        "annotation/bees.txt/third.xmi": xmi(as_inception_saves("third", early)),
        "annotation/bees.txt/fourth.zip": packed("fourth", []),
        "curation/bees.txt/CURATION_USER.zip": packed("CURATION_USER", PARTS),
    }


def value(first, last, label):
    """Of a region of Label Studio, in code points."""
    start, end = TEXT.index(SENTENCES[first]), TEXT.index(SENTENCES[last]) + len(SENTENCES[last])
    return {"start": start, "end": end, "text": TEXT[start:end], "labels": [label]}


VALUES = [value(0, 1, "bees"), value(2, 3, "tides")]


def task(data, values=VALUES, **work):
    result = [{"from_name": "topic", "to_name": "text", "value": each} for each in values]
    return {"id": 1, "data": data, "annotations": [{"completed_by": 1, "result": result} | work] if values else []}


def in_nodes(key, *spans):
    return [dict(zip(("start", "startOffset", "end", "endOffset", key), each, strict=True)) for each in spans]


TURNS = task(
    {"audio": "https://example.org/a.mp3", "talk": [{"author": "A", "text": each} for each in SENTENCES]},
    in_nodes("paragraphlabels", ("0", 0, "1", 99, ["bees"]), ("2", 0, "3", 21, ["tides"])),
)
PAGE = task(
    {
        "html": "<p hidden>No.</p><style>p {{}}</style><ul><li>{}</li></ul>"
        "<table><tr><td><b>{}</b> {} {}</td></tr></table>".format(*SENTENCES)
    },
    in_nodes(
        "hypertextlabels",
        ("/ul[1]", 0, "/table[1]/tbody[1]/tr[1]/td[1]/b[1]/text()[1]", 19, ["bees"]),
        ("/table[1]/tbody[1]/tr[1]/td[1]/text()[1]", 1, "/table[1]/tbody[1]/tr[1]/td[1]/text()[1]", 36, ["tides"]),
    ),
)
FLAT = [
    {
        "id": 1,
        "essay": TEXT,
        "parts": VALUES,
        "annotator": user,
        "annotation_id": n,
        "updated_at": "2026-01-01T01:00+01:00",
    }
    for n, user in enumerate([3, "four@example.org"])
]


def table(items, separator=","):
    stream = io.StringIO()
    rows = ([json.dumps(each) if isinstance(each, list) else each for each in item.values()] for item in items)
    csv.writer(stream, delimiter=separator).writerows([items[0], *rows])
    return stream.getvalue()


def labelled(segmentation):
    return [(each.start, each.label) for each in segmentation.segments]
