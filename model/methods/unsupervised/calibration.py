"""Reads the settings in calibration.json, which the command in `calibrate/` chose on validation essays."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

FILE = Path(__file__).with_name("calibration.json")

Kind = Literal["single text", "joined passages", "joined texts"]


@dataclass(frozen=True)
class Setting:
    window: int
    """In sentences: half of Transeg's window, TextTiling's block, or the reach of C99's rank mask."""
    threshold: float
    spread: float
    """The standard deviation of the candidates' scores. Full sensitivity moves the threshold by this much."""


@dataclass(frozen=True)
class Choice:
    """What `auto` runs. With neither a setting nor a threshold, that is the method's defaults."""

    method: str
    setting: Setting | None = None
    """For an unsupervised method."""
    threshold: float | None = None
    """For SegFormer."""


@dataclass(frozen=True)
class Calibration:
    settings: dict[str, dict[str, Setting]]
    """By method, then by granularity."""
    kind_weights: dict[Kind, list[float]]
    """The weights of a logistic regression on `kinds.cohesion_profile`."""
    choices: dict[Kind, Choice]


FORMAT = TypeAdapter(dict[str, Calibration])


@cache
def calibrations() -> dict[str, Calibration]:
    """The calibrations by model name: `english-fast` for English, and `multilingual` for all other languages."""
    return FORMAT.validate_json(FILE.read_bytes())
