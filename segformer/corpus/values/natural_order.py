"""The order in which people expect names."""

import re
import unicodedata


def alphabetical(name: str) -> list[object]:
    """A sort key that ignores case and accents, and puts "essay 9" before "essay 10"."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return [(len(part), part) if at % 2 else part for at, part in enumerate(re.split("0*([0-9]+)", letters))]
