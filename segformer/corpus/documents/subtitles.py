"""SRT and WebVTT transcripts: the words, and when they are said. A new speaker or a pause starts a paragraph."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from segformer.corpus import limits
from segformer.corpus.errors import InputError
from segformer.corpus.source import Source
from segformer.corpus.splitting import Passage
from segformer.corpus.splitting.layout import blocks_of_passages
from segformer.corpus.splitting.marks import ends_sentence, joined
from segformer.corpus.values.essay import normalised_text
from segformer.corpus.values.record import Record
from segformer.corpus.values.times import TimedSpan

_TIME = r"((?:\d{1,9}:)?\d{1,9}:\d{1,9}(?:[.,]\d+)?)"
TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*$", re.MULTILINE)
_TAG = re.compile(
    r"<rt>[^<>]*</rt>|</?(?:[biu]|c|v|font|lang|ruby|rt)(?:[. ][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]+)? ([^<>]+)>")
_NAME = re.compile(r"(?:\[([^\[\]]{1,40})\]|([^\W\d_][\w.'’()/@, -]{0,50}?)) ?[:：](?:\s+|$|(?<=：))")
_NEW_TURN = re.compile(r">>+\s*|[-–]\s*(?=[^\d\s-])")
_SOUND = re.compile(r"(?:\s*(?:\[[^\[\]]*\]|\([^()]*\)|[♪♫]))+")
_PAUSE_SECONDS = 2
_ROLLING_LINES = 4


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[tuple[str | None, str]]
    """Pairs of the speaker (from a `<v>` tag) and the text."""


class _Line(NamedTuple):
    words: str
    start: float
    end: float


def read(source: Source) -> Iterator[Record]:
    cues = [cue for cue in _cues(normalised_text(source.text())) if cue.lines]
    if not cues:
        raise InputError("The transcript is empty: it has no timed lines.")
    turns = _turns(_without_repeats(cues))
    essay = source.essay(Passage(joined(line.words for line in lines), "never heading") for lines in turns)
    timed = _timed_spans(essay.text, (line for lines in turns for line in lines))
    yield Record(essay=replace(essay, timed_spans=tuple(timed)))


def _timed_spans(text: str, lines: Iterable[_Line]) -> Iterator[TimedSpan]:
    """Finds each line in the essay's text, which has them in order, with at most a paragraph break in between."""
    position = latest = 0
    for line in lines:
        words, _ = blocks_of_passages([Passage(line.words)])
        latest += len(words) + 3
        if words and (start := text.find(words, position, latest)) >= 0:
            position = latest = start + len(words)
            yield start, position, round(line.start, 3), round(line.end, 3)


def _cues(text: str) -> Iterator[_Cue]:
    limits.check(text.count("\n"), 10 * limits.ESSAY_SENTENCES, "lines", "The transcript")
    _, *parts = TIMING.split(text)
    for start, end, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        # After a blank line comes a note or the next cue's name. The next cue's number may come without one.
        said = re.split(r"\n[ \t]*\n", rest if rest.startswith("\n\n") else "\n" + rest.lstrip())[0]
        typed = re.sub(r"\n\d+[ \t]*\n\Z", "", said).split("\n")
        voices = [voice[1] if (voice := _VOICE.search(line)) else None for line in typed]
        lines = zip(voices, (" ".join(html.unescape(_TAG.sub("", line)).split()) for line in typed), strict=True)
        yield _Cue(_seconds(start), max(map(_seconds, (start, end))), [(voice, line) for voice, line in lines if line])


def _seconds(time: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(time.replace(",", ".").split(":"))))


def _without_repeats(cues: list[_Cue]) -> list[_Cue]:
    """Removes repeats from live and automatic captions, where each cue repeats the end of the previous one."""
    repeated = [
        max((count for count in range(1, _ROLLING_LINES + 1) if before.lines[-count:] == cue.lines[:count]), default=0)
        for before, cue in pairwise(cues)
    ]
    if sum(map(bool, repeated)) <= max(1, len(cues) / 3):
        return cues
    return [cue._replace(lines=cue.lines[count:]) for cue, count in zip(cues, [0, *repeated], strict=True)]


def _turns(cues: list[_Cue]) -> list[list[_Line]]:
    """Groups lines into paragraphs. A sound such as `[music]` becomes a paragraph after the sentence it interrupts."""
    names = _speakers(cues)
    turns: list[list[_Line]] = [[]]
    said, speaker, silent_since = turns[0], None, 0.0
    for cue in cues:
        for number, ((voice, line), times) in enumerate(zip(cue.lines, _line_times(cue), strict=True)):
            if dash := _NEW_TURN.match(line):
                line = line[dash.end() :]
            if (named := _NAME.match(line)) and (named[1] or named[2]) in names:
                voice, line = named[1] or named[2], line[named.end() :]
            if _SOUND.fullmatch(line):
                turns.append([_Line(line, *times)])
                continue
            paused = number == 0 and cue.start - silent_since >= _PAUSE_SECONDS
            goes_on = bool(said) and not ends_sentence(said[-1].words)
            interrupted = said is not turns[-1] and not (goes_on and line[:1].islower())
            if dash or voice not in (None, speaker) or interrupted or (paused and not goes_on):
                turns.append(said := [])
            speaker = voice or speaker
            said.append(_Line(line, *times))
        silent_since = cue.end
    return turns


def _line_times(cue: _Cue) -> Iterator[tuple[float, float]]:
    """The lines share the cue's time by their lengths."""
    lengths = [len(line) for _, line in cue.lines]
    pace = (cue.end - cue.start) / max(1, sum(lengths))
    return pairwise(cue.start + pace * characters for characters in accumulate(lengths, initial=0))


def _speakers(cues: list[_Cue]) -> set[str]:
    """Words before a colon are a name if they are in capitals or recur, or if most cues begin that way."""
    lines = (line[dash.end() :] if (dash := _NEW_TURN.match(line)) else line for cue in cues for _, line in cue.lines)
    counts = Counter(named[1] or named[2] for line in lines if (named := _NAME.match(line)))
    if counts.total() > max(1, len(cues) / 2):
        return set(counts)
    return {name for name, count in counts.items() if name.isupper() or (count > 1 and name.istitle())}
