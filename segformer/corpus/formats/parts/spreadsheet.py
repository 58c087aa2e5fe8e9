"""Users' text in a CSV cell, where a spreadsheet must not run it as a formula."""

import re

# Apostrophes that the text starts with count too, or reading could not tell them from ours.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def text_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def cell_text(cell: str) -> str:
    """The reverse of `text_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
