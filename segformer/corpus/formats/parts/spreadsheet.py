"""Escapes users' text in CSV cells, so that a spreadsheet does not run it as a formula."""

import re

# Text with its own leading apostrophes is escaped too, so that unescaping is unambiguous.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def escape_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(cell: str) -> str:
    """The reverse of `escape_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
