"""Groups of essays, by their value in a metadata column."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from segformer.corpus.values.natural_order import alphabetical

ALL = "All essays"
NO_VALUE = "(empty)"
OTHER_VALUES = "(other values)"
MOST_GROUPS = 12
_NUMBER = re.compile(r"[+-]?[0-9]{1,15}([.,][0-9]+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")

Key = float | str


def grouped(values: Mapping[int, str | None]) -> dict[str, list[int]]:
    """From each essay's value to the essays of each group. Groups and essays are in the order of the values.

    Values that differ only in case, spacing or the spelling of a number are one. With over `MOST_GROUPS` values,
    numbers are cut at their quartiles, and of other values the rarer ones are pooled.
    """
    given = {essay: value for essay, value in values.items() if value and value.strip()}
    essays, names = _merged(given)
    numbers = sorted(key for key in essays if isinstance(key, float))
    words = sorted((key for key in essays if isinstance(key, str)), key=_word_order)
    groups: dict[str, list[int]] = {}
    singles: list[Key] = [*numbers, *words]
    if len(numbers) > MOST_GROUPS:
        for some in _quartiles(numbers, [len(essays[each]) for each in numbers]):
            name = " to ".join(dict.fromkeys((names[some[0]], names[some[-1]])))
            groups[name] = [essay for each in some for essay in essays[each]]
        singles = [*words]
    common = set(sorted(singles, key=lambda key: -len(essays[key]))[: MOST_GROUPS - len(groups)])
    groups |= {names[key]: essays[key] for key in singles if key in common}
    rest = {
        OTHER_VALUES: [essay for key in singles if key not in common for essay in essays[key]],
        NO_VALUE: [essay for essay in values if essay not in given],
    }
    return groups | {name: groups.get(name, []) + some for name, some in rest.items() if some}


def distinct_values(values: Mapping[int, str]) -> Counter[str]:
    """How many essays have each value, under its commonest spelling."""
    essays, names = _merged(values)
    return Counter({names[key]: len(some) for key, some in essays.items()})


def with_value(values: Mapping[int, str], wanted: str) -> tuple[int, ...]:
    """The essays that have this value, in any spelling that `grouped` takes for the same."""
    keys = _keys({*values.values(), wanted})
    return tuple(essay for essay, value in values.items() if keys[value] == keys[wanted])


def _merged(values: Mapping[int, str]) -> tuple[dict[Key, list[int]], dict[Key, str]]:
    """For each distinct value, its essays and its commonest spelling."""
    essays: defaultdict[Key, list[int]] = defaultdict(list)
    keys = _keys(set(values.values()))
    for essay, value in values.items():
        essays[keys[value]].append(essay)
    spellings = {key: Counter(_tidy(values[each]) for each in some) for key, some in essays.items()}
    return essays, {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}


def _tidy(value: str) -> str:
    return " ".join(value.split())


def _keys(values: set[str]) -> dict[str, Key]:
    """A comma is a decimal one, unless every comma in the column stands before exactly three digits."""
    tidy = {each: _tidy(each) for each in values}
    numbers = set(filter(_NUMBER.fullmatch, tidy.values()))
    comma = "" if all(_THOUSANDS.fullmatch(each) for each in numbers if "," in each) else "."
    return {raw: float(each.replace(",", comma)) if each in numbers else each.casefold() for raw, each in tidy.items()}


def _word_order(value: str) -> tuple[list[object], int]:
    """Puts A+ before A, and A before A-."""
    return alphabetical(value.rstrip("+-−–")), (value[-1] in "-−–") - (value[-1] == "+")


def _quartiles(numbers: list[float], counts: list[int]) -> list[list[float]]:
    """Equal numbers stay together, so the parts can be unequal, and fewer than four."""
    middles = (np.cumsum(counts) - np.array(counts) / 2) / sum(counts)
    parts = [[each for each, at in zip(numbers, middles, strict=True) if int(4 * at) == part] for part in range(4)]
    return list(filter(None, parts))
