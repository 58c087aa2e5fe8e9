"""Reading and writing files in memory, for the tests of every format."""

import io
import json
import zipfile

from segformer.corpus.reading import read_bytes
from segformer.corpus.source import ReadOptions
from segformer.corpus.writing.choice import Choice
from segformer.corpus.writing.destinations import into_stream
from segformer.corpus.writing.export import Export
from segformer.corpus.writing.formats import FORMATS


def read(name, content, warnings=None, **options):
    if isinstance(content, list | dict):
        content = json.dumps(content)
    data = content.encode() if isinstance(content, str) else content
    return list(read_bytes(name, data, ReadOptions(**options), warn=None if warnings is None else warnings.append))


def essay_in(name, content, warnings=None, **options):
    (record,) = read(name, content, warnings, **options)
    return record.essay


def folded(sentences):
    return [" ".join(sentence.split()) for sentence in sentences]


def marked(essay):
    """The sentences, with `#` before a heading."""
    return ["# " * (number in essay.headings) + each for number, each in enumerate(essay.sentences)]


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def docx(body):
    spaces = {"w": "wordprocessingml/2006/main", "m": "officeDocument/2006/math", "mc": "markup-compatibility/2006"}
    declared = " ".join(f'xmlns:{name}="http://schemas.openxmlformats.org/{each}"' for name, each in spaces.items())
    document = f"<w:document {declared}><w:body>{body}</w:body></w:document>"
    return zipped({"[Content_Types].xml": "", "word/document.xml": document})


def odt(body, styles=""):
    spaces = {"office": "office", "text": "text", "style": "style", "draw": "drawing", "fo": "xsl-fo-compatible"}
    declared = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for name, each in spaces.items()
    )
    content = f"<office:document-content {declared}>{styles}<office:body>{body}</office:body></office:document-content>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def exported_zip(records, format, choice=None, **settings):
    export = Export(name="essays", format=FORMATS[format], choice=choice or Choice(), complete=True, **settings)
    stream = io.BytesIO()
    with into_stream(stream, zipped=True) as open_file:
        export.write(lambda: records, open_file, {})
    return stream.getvalue()


def exported(records, format, choice=None, **settings):
    """The files of an export, by name."""
    with zipfile.ZipFile(io.BytesIO(exported_zip(records, format, choice, **settings))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
