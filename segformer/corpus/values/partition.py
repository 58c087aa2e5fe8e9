"""The train, validation and test split. It depends only on an essay's text, so it is stable as a project grows."""

import re
from typing import Literal

from segformer.corpus.errors import UserError
from segformer.corpus.values.essay import Essay

Subset = Literal["train", "validation", "test"]
Shares = tuple[int, int, int]
"""Percentages, in the order of SUBSETS."""

SUBSETS: tuple[Subset, ...] = ("train", "validation", "test")
DEFAULT_SHARES: Shares = (80, 10, 10)


def subset_of(essay: Essay, shares: Shares = DEFAULT_SHARES) -> Subset:
    return subset_of_hash(essay.hash, shares)


def subset_of_hash(text_hash: str, shares: Shares = DEFAULT_SHARES) -> Subset:
    percentile = int(text_hash, 16) % 100
    return "train" if percentile < shares[0] else "validation" if percentile < shares[0] + shares[1] else "test"


def parse_shares(typed: str) -> Shares:
    match = re.fullmatch(r"\s*(\d{1,3})[/,: ]+(\d{1,3})[/,: ]+(\d{1,3})\s*", typed)
    if not match or sum(map(int, match.groups())) != 100:
        raise UserError(f"The shares must be three percentages that add up to 100, such as 80/10/10, not {typed!r}.")
    return int(match[1]), int(match[2]), int(match[3])
