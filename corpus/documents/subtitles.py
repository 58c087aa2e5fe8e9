"""SRT and WebVTT transcripts: the words without the times. A new speaker or a pause starts a paragraph."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from corpus import limits
from corpus.errors import InputError
from corpus.essay import frozen_text
from corpus.record import Record
from corpus.source import Source
from corpus.splitting import Passage
from corpus.splitting.marks import ends_sentence, joined

_TIME = r"((?:\d+:)?\d+:\d+(?:[.,]\d+)?)"
TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*$", re.MULTILINE)
_TAG = re.compile(r"</?(?:[biu]|c|v|font|lang|ruby|rt)(?:[. ][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
_VOICE = re.compile(r"<v(?:\.\S+)? ([^<>]+)>")
_PAUSE_SECONDS = 2


@dataclass(frozen=True)
class _Cue:
    start: float
    end: float
    speaker: str | None
    lines: list[str]


def read(source: Source) -> Iterator[Record]:
    cues = [cue for cue in _cues(frozen_text(source.text(4 * limits.ESSAY_CHARACTERS))) if cue.lines]
    if not cues:
        raise InputError("The transcript is empty: it has no timed lines.")
    # Automatic captions scroll: each cue repeats the last line of the one before.
    scrolls = sum(before.lines[-1] == cue.lines[0] for before, cue in pairwise(cues)) > max(1, len(cues) / 3)
    paragraphs = [list(cues[0].lines)]
    speaker = cues[0].speaker
    for before, cue in pairwise(cues):
        pause = cue.start - before.end >= _PAUSE_SECONDS and ends_sentence(before.lines[-1])
        if pause or cue.speaker not in (None, speaker):
            paragraphs.append([])
        speaker = cue.speaker or speaker
        paragraphs[-1] += cue.lines[1:] if scrolls and before.lines[-1] == cue.lines[0] else cue.lines
    yield Record(essay=source.essay(Passage(joined(lines)) for lines in paragraphs))


def _cues(text: str) -> Iterator[_Cue]:
    _, *parts = TIMING.split(text)
    for start, end, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        # What follows a blank line is a note or the next cue's name. Its number may also follow at once.
        said = re.sub(r"\n\d+[ \t]*\n\Z", "", re.split(r"\n[ \t]*\n", "\n" + rest.lstrip())[0])
        voice = _VOICE.search(said)
        lines = [line.strip() for line in html.unescape(_TAG.sub("", said)).split("\n")]
        yield _Cue(_seconds(start), _seconds(end), voice[1] if voice else None, [line for line in lines if line])


def _seconds(time: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(time.replace(",", ".").split(":"))))
