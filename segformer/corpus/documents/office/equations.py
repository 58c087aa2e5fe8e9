"""Converts a Word (OMML) or OpenDocument (MathML) equation to one line of plain text."""

from typing import Any

from segformer.corpus.documents.office.package import tag_of

_FORMS = {
    **dict.fromkeys(("f", "mfrac"), "{}/{}"),
    **dict.fromkeys(("sSup", "msup"), "{}^{}"),
    **dict.fromkeys(("sSub", "msub"), "{}_{}"),
    **dict.fromkeys(("sSubSup", "msubsup"), "{}_{}^{}"),
}


def equation_text(element: Any) -> str:
    tag = tag_of(element)
    if tag in ("del", "annotation") or tag.endswith("Pr"):
        return ""
    if not len(element):
        return element.text or "" if tag == "t" else (element.text or "").strip()
    parts = [equation_text(child) for child in element if not tag_of(child).endswith("Pr")]
    if tag in _FORMS and len(parts) == _FORMS[tag].count("{}"):
        return _FORMS[tag].format(*map(_grouped, parts))
    if tag in ("rad", "msqrt"):
        return f"{''.join(parts[:-1])}√{_grouped(parts[-1])}" if tag == "rad" else f"√{_grouped(''.join(parts))}"
    if tag == "d":
        return _sign(element, "begChr", "(") + ",".join(parts) + _sign(element, "endChr", ")")
    if tag == "nary":
        bounds = "".join(mark + _grouped(part) for mark, part in zip("_^", parts[:-1], strict=False) if part)
        return f"{_sign(element, 'chr', '∫')}{bounds} {parts[-1]}"
    return (" " if tag in ("func", "eqArr", "m", "mr") else "").join(parts)


def _grouped(part: str) -> str:
    return part if part.isalnum() or part.startswith("(") else f"({part})"


def _sign(element: Any, name: str, usual: str) -> str:
    stated = element.find(f"*/{{*}}{name}")
    return usual if stated is None else "".join(stated.attrib.values())
