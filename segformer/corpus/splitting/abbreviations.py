"""Word lists for each language, for the splitting rules that correct spaCy's blank pipelines."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True, kw_only=True)
class Abbreviations:
    never_last: frozenset[str]
    """Titles and the like, in their own case. No sentence ends with one."""
    anywhere: frozenset[str]
    """In lower case. They may or may not end a sentence."""
    before_numbers: frozenset[str]
    """In lower case. Abbreviations only when a number follows."""
    openers: frozenset[str]
    """In lower case. Words that have a capital only at the start of a sentence."""
    greetings: frozenset[str]
    """In lower case. The first word of a letter's opening or close."""
    speakers: frozenset[str]
    """In lower case. Pronouns and the like, which often start a sentence but rarely a heading."""
    verbs: frozenset[str]
    """In lower case. The commonest finite verbs."""
    links: frozenset[str]
    """In lower case. Words such as articles and conjunctions, which cannot end a heading."""
    personal: frozenset[str]
    """In lower case. Words typical of opinion or personal narrative."""
    dotted_ordinals: bool

    def opens_sentence(self, word: str) -> bool:
        return word[:1].isupper() and word.lower() in self.openers


@cache
def abbreviations_of(language: str) -> Abbreviations:
    table = tomllib.loads((files(__package__) / "abbreviations.toml").read_text(encoding="utf-8"))

    def words(kind: str) -> frozenset[str]:
        return frozenset(f"{table['all'].get(kind, '')} {table.get(language, {}).get(kind, '')}".split())

    return Abbreviations(
        never_last=words("never_last"),
        anywhere=words("anywhere"),
        before_numbers=words("before_numbers"),
        openers=words("openers"),
        greetings=words("greetings"),
        speakers=words("speakers"),
        verbs=words("verbs"),
        links=words("links"),
        personal=words("personal"),
        dotted_ordinals=language in table["dotted_ordinals"].split(),
    )
