"""Detects a file's format from its content. The suffix decides only between formats that look alike."""

import json
import re
import zlib
from contextlib import suppress

from segformer.corpus.documents import conllu, subtitles
from segformer.corpus.documents.office.package import Package
from segformer.corpus.documents.tables import table
from segformer.corpus.errors import InputError
from segformer.corpus.formats import sentence_table
from segformer.corpus.formats.marked_up import html_page, markdown_page
from segformer.corpus.formats.research import ref, wiki727
from segformer.corpus.formats.tools.label_studio import table as label_studio_table
from segformer.corpus.formats.tools.uima import webanno_tsv
from segformer.corpus.source import Source

_SIGNATURES = {b"%PDF-": "pdf", b"{\\rtf": "rtf", b"PAR1\x15": "parquet"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")
_BY_SUFFIX = {
    **{f".{name}": name for name in ("csv", "tsv", "json", "jsonl", "html", "srt", "vtt", "ref", "conllu")},
    **{".md": "markdown", ".markdown": "markdown", ".htm": "html", ".xhtml": "html", ".ndjson": "jsonl"},
}
_NEVER_TEXT = (".pdf", ".docx", ".odt", ".xlsx", ".parquet", ".spacy", ".zip")
_PROLOGUE = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_TEI = re.compile(
    r"(?:<!DOCTYPE[^<\[]*(?:\[.*?\]\s*>\s*)?)?(?:<!--.*?-->\s*)*+<(?:\w+:)?(?:TEI|teiCorpus)\b", re.DOTALL
)
_XML = re.compile(r"<\?xml\b|<!DOCTYPE|<[\w:.-]+\s[^<>]*xmlns")
_ONE_ELEMENT = re.compile(r"<([\w:.-]+)[^<>]*>\s*<.*</\1>\s*", re.DOTALL)
_JSON = re.compile(r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_XMI = re.compile(r"(?:<!DOCTYPE.*?>\s*)?<(?:\w+:)?XMI\b", re.DOTALL)
_CAS_JSON = re.compile(r'(?:\[\s*)?\{\s*"(?:%[A-Z_]+|_context|_views|_referenced_fss)"\s*:')


def detect_format(source: Source) -> str:
    head = source.head()
    for signature, name in _SIGNATURES.items():
        if head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(signature):
            return name
    if head.startswith(b"PK\3\4"):
        return _office_format(source)
    if head.startswith(_OLD_OFFICE):
        raise InputError("This is an old or password-protected Office file: save it as plain .docx or .xlsx.")
    if head.startswith(_PICTURES):
        raise InputError("This is a picture, binary data without text: run it through text recognition (OCR) first.")
    with suppress(zlib.error):
        if b"version" in zlib.decompressobj().decompress(head, 20):
            return "spacy"
    return _text_format(source.start_of_text().lstrip(), source.path.suffix.lower())


def is_our_export(source: Source) -> bool:
    start = source.start_of_text()[:500]
    return start.lstrip().startswith(markdown_page.SIGNATURE) or html_page.SIGNATURE in start


def _office_format(source: Source) -> str:
    names = Package(source).names
    for start, name in (("word/", "docx"), ("xl/", "xlsx")):
        if any(each.startswith(start) for each in names):
            return name
    if "content.xml" in names and source.path.suffix.lower() not in (".ods", ".odp", ".odg"):
        return "odt"
    raise InputError("This kind of office document cannot be read: save it as .docx, .odt, .xlsx or .csv.")


def _text_format(start: str, suffix: str) -> str:
    lines = start[:2000].splitlines() or [""]
    markup = _PROLOGUE.sub("", start[:50_000], count=1)
    if start.startswith(markdown_page.SIGNATURE):
        return "markdown"
    if start.startswith(webanno_tsv.SIGNATURE):
        return "webanno-tsv"
    if _CAS_JSON.match(start):
        return "uima-json"
    if _XMI.match(markup):
        return "uima-xmi"
    # A .md file may start with JSON front matter.
    if _JSON.match(start) and (_BY_SUFFIX.get(suffix) != "markdown" or _is_json(start)):
        return "jsonl" if suffix == ".jsonl" else "json"
    if _TEI.match(markup):
        return "tei"
    if re.match(r"<!doctype html|<(?:html|head|body)[\s>]", markup, re.IGNORECASE):
        return "html"
    if start.startswith("WEBVTT"):
        return "vtt"
    if any(subtitles.TIMING.match(line) for line in lines[:2]):
        return "srt"
    if conllu.START.match(start[:20_000].replace("\r", "")):
        return "conllu"
    if wiki727.SEPARATOR.fullmatch(lines[0]):
        return "wiki727"
    if ref.SEPARATOR.fullmatch(lines[0]) and (";" in lines[0] or start.rstrip().endswith(ref.RULE)):
        return "ref"
    if label_studio_table.separator_in(start):
        return "label-studio"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if "\t" in lines[0] and table.names_text(lines[0].split("\t")):  # What Excel saves as "Unicode Text".
        return "tsv"
    if set(re.split("[,;]", lines[0])) >= sentence_table.MAIN_COLUMNS:
        return "csv"
    if suffix in _NEVER_TEXT:
        raise InputError(f"This is not a readable {suffix} file: it is damaged, or of another kind than its name says.")
    if _ONE_ELEMENT.fullmatch(markup) and re.match(r"<(?:div|article|section|main)\b", markup):
        return "html"
    if _is_json(start):
        return "json"
    if suffix in (".xml", ".tei", ".xmi") or _XML.match(start) or _ONE_ELEMENT.fullmatch(markup):
        raise InputError("Of XML, only TEI and UIMA XMI can be read, and this file has neither at its root.")
    return "text"


def _is_json(start: str) -> bool:
    try:
        return start.startswith(("[", "{")) and bool(json.loads(start))
    except (ValueError, RecursionError):
        return False
