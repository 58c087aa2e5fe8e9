"""File names for formats with one essay per file. If the format cannot store the annotator, the name does."""

import re
from collections import Counter
from urllib.parse import unquote

from segformer.corpus.formats.parts.layers import Layer, maker_of
from segformer.corpus.values.essay import FileName
from segformer.corpus.values.record import Maker

# The dot is escaped because it separates the id from the maker. So are Windows device names and the data card's name.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*%.~]|^(?=(?:con|prn|aux|nul|com\d|lpt\d|data_card)$).', re.IGNORECASE)
# INCEpTION refuses a document with one of these in its name, and with the percent sign too.
_UNSAFE_IF_STRICT = re.compile(_UNSAFE.pattern + r"|[#&{}$!@+'`=]|^[- ]", re.IGNORECASE)
_STRICT_ESCAPE = "~x"
_STEM = re.compile(r"(?P<id>.+?)(?:\.(?:(?P<model>model)|(?P<gold>gold-)?by-(?P<name>[^.]+)))?", re.DOTALL)


def safe_name(name: str, longest: int = 140, *, strict: bool = False) -> str:
    """Escapes a name so that it is a valid, non-hidden file name on every system."""
    unsafe, escape = (_UNSAFE_IF_STRICT, _STRICT_ESCAPE) if strict else (_UNSAFE, "%")
    escaped = unsafe.sub(lambda match: "".join(f"{escape}{byte:02X}" for byte in match[0].encode()), name)
    return escaped.encode()[:longest].decode(errors="ignore") or "essay"


def maker_mark(layer: Layer | None, *, name_people: bool, strict: bool = False) -> str:
    if layer and layer.maker.kind == "model":
        return ".model"
    if layer and layer.by_person and name_people:
        return (
            f".{'gold-' if layer.maker.kind == 'gold' else ''}by-{safe_name(layer.maker.name or '', 80, strict=strict)}"
        )
    return ""


def id_and_maker(stem: str) -> tuple[FileName, Maker]:
    parts = _STEM.fullmatch(re.sub(_STRICT_ESCAPE + "(?=[0-9A-F]{2})", "%", stem))
    if parts is None:
        return FileName(stem), Maker("imported")
    kind = "model" if parts["model"] else "gold" if parts["gold"] else None
    return FileName(unquote(parts["id"])), maker_of(kind, unquote(parts["name"] or ""))


class UniqueNames:
    """Makes file names unique, ignoring case: essays may share an id, and some file systems are case-insensitive."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def claim(self, name: str, ending: str = "") -> str:
        key = (name + ending).casefold()
        self._uses[key] += 1
        return name + ending if self._uses[key] == 1 else self.claim(f"{name}~{self._uses[key]}", ending)
