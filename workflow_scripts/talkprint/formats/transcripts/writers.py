"""Write one call's transcript. Each format is a function, and a line in `WRITERS`."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from math import isfinite
from typing import NamedTuple
from urllib.parse import quote

from pydantic_core import to_json

from talkprint.formats.transcripts.cues import Cue, cues_of
from talkprint.formats.transcripts.parsed_turn import ParsedTurn, Word
from talkprint.formats.transcripts.speaker_labels import LABELLED, looks_like_a_name
from talkprint.formats.transcripts.stm import LABELS
from talkprint.formats.transcripts.subtitles import STYLING, WORD_JOINER
from talkprint.storage.tables import MIXED

THOUSANDTHS = [f"{number:03}" for number in range(1000)]
MAY_BE_MARKUP = re.compile(r"[<{:：]")
LIKE_A_LABEL = re.compile(r"[:：]|^\[")
# Control characters would act on a terminal, and some would end a line.
UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


@dataclass
class CallTranscript:
    call: str
    turns: Sequence[ParsedTurn]  # in order; all have times, or none has
    speech: Sequence[tuple[str, float, float]] = ()  # who spoke when, with or without words

    @cached_property
    def spoken(self) -> list[ParsedTurn]:
        """The turns that have words, each on one line.

        Turns with no speaker get the label `mixed` if their own text could pass for a label.
        """
        texts = [one_line(turn.text or "") for turn in self.turns]
        nobody = MIXED if any(map(LIKE_A_LABEL.search, texts)) else None
        return [
            turn
            if text == turn.text and (turn.speaker or turn.speaker == nobody)
            else replace(turn, text=text, speaker=turn.speaker or nobody)
            for turn, text in zip(self.turns, texts, strict=True)
            if text
        ]

    @cached_property
    def cues(self) -> list[Cue]:
        return cues_of(self.spoken)

    @property
    def timed(self) -> bool:
        return all(turn.start is not None for turn in self.turns)


def one_line(text: str) -> str:
    if text.isprintable() and "  " not in text:  # then its only spaces are plain and single
        return text.strip()
    return UNPRINTABLE.sub(" ", text).strip()


@lru_cache(maxsize=1000)
def nist_id(name: str) -> str:
    """Percent-encode what would split an id, or turn its line into a comment."""
    return re.sub(r"[\s%;]|^#$", lambda match: quote(match[0]), name)


def milliseconds(seconds: float | None) -> int:
    return round(1000 * (seconds or 0))


@cache
def _whole_clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def clock(seconds: float | None, mark: str = ".") -> str:
    whole, rest = divmod(milliseconds(seconds), 1000)
    return _whole_clock(whole) + mark + THOUSANDTHS[rest]


@lru_cache(maxsize=10_000)  # a call's formats share most of their times
def _timing(start: float | None, end: float | None) -> str:
    return f"{clock(start)} --> {clock(end)}"


def _labelled(speaker: str | None, text: str) -> str:
    return f"{speaker}: {text}".rstrip() if speaker else text


def text_line(turn: ParsedTurn, timed: bool) -> str:
    span = f"[{_timing(turn.start, turn.end)}] " if timed else ""
    return f"{span}{_labelled(turn.speaker, one_line(turn.text or ''))}".rstrip() + "\n"


def as_text(transcript: CallTranscript) -> str:
    timed = transcript.timed
    return "".join(text_line(turn, timed) for turn in transcript.spoken)


def srt_of(cues: Iterable[Cue]) -> str:
    return "".join(
        f"{number}\n{_timing(cue.start, cue.end).replace('.', ',')}\n"
        f"{_labelled(cue.speaker, _plain_srt(cue.lines))}\n\n"
        for number, cue in enumerate(cues, start=1)
    )


def _plain_srt(lines: list[str]) -> str:
    """SRT has no escapes, so an invisible character keeps text from passing for a tag or a time."""
    text = "\n".join(lines).replace("-->", f"--{WORD_JOINER}>")
    if not MAY_BE_MARKUP.search(text):
        return text
    while STYLING.search(text):
        text = STYLING.sub(lambda tag: tag[0][0] + WORD_JOINER + tag[0][1:], text)
    if (label := LABELLED.match(lines[-1])) and len(lines) > 1 and looks_like_a_name(label[1]):
        return text.replace("\n", " ")  # a second line like "Note: ..." would be a second speaker
    return text


def vtt_of(cues: Iterable[Cue]) -> str:
    blocks = ["WEBVTT\n"]
    for cue in cues:
        text = html.escape("\n".join(cue.lines), quote=False).replace("{\\", "&#123;\\")
        blocks.append(f"{_timing(cue.start, cue.end)}\n{_voice(cue.speaker)}{text}\n")
    return "\n".join(blocks)


@lru_cache(maxsize=1000)
def _voice(speaker: str | None) -> str:
    return f"<v {html.escape(speaker)}>" if speaker else ""


def as_json(transcript: CallTranscript) -> str:
    """Use WhisperX's keys, which many tools read. Each segment has a line of its own."""
    lines = b",\n".join(map(to_json, map(json_segment, transcript.spoken))).decode()
    return f'{{"call":{to_json(transcript.call).decode()},"segments":[\n{lines}\n]}}\n'


def json_segment(turn: ParsedTurn) -> dict[str, object]:
    return {
        "start": _rounded(turn.start),
        "end": _rounded(turn.end),
        "speaker": turn.speaker,
        "text": turn.text,
        "words": list(map(_json_word, _words_that_spell(turn))) if turn.words else [],
    }


def _words_that_spell(turn: ParsedTurn) -> list[Word]:
    """Return no words rather than ones that differ from the text, as readers trust the words."""
    words = [word | {"text": one_line(word["text"] or "")} for word in turn.words or ()]
    spelt = "".join(word["text"] for word in words).replace(" ", "")
    return (
        [word for word in words if word["text"]] if spelt == "".join(str(turn.text).split()) else []
    )


def _json_word(word: Word) -> dict[str, object]:
    numbers = {"start": word["start"], "end": word["end"], "score": word["confidence"]}
    return {"word": word["text"]} | {key: _rounded(value) for key, value in numbers.items()}


def _rounded(number: float | None) -> float | None:
    return milliseconds(number) / 1000 if number is not None and isfinite(number) else None


def stm_line(
    call: str, speaker: str, start: float, end: float, text: str, channel: str = "1"
) -> str:
    labels = "<o> " if LABELS.match(text) else ""  # or the first word would pass for STM's labels
    return f"{nist_id(call)} {channel} {nist_id(speaker)} {start:.3f} {end:.3f} {labels}{text}\n"


def as_stm(transcript: CallTranscript) -> str:
    """A call with no words keeps one empty line, so that scorers know of it."""
    return "".join(
        stm_line(transcript.call, t.speaker or MIXED, t.start or 0, t.end or 0, t.text or "")
        for t in transcript.spoken or [ParsedTurn("", "")]
    )


def rttm_line(
    call: str, speaker: str, start: float, end: float, word: str = "", channel: str = "1"
) -> str:
    """Return the record of a word, or with no word that of a speaker's turn."""
    kind, said = ("LEXEME", f"{word} lex") if word else ("SPEAKER", "<NA> <NA>")
    times = f"{start:.3f} {end - start:.3f}"
    return f"{kind} {nist_id(call)} {channel} {times} {said} {nist_id(speaker)} <NA> <NA>\n"


def as_rttm(transcript: CallTranscript) -> str:
    turns = [(milliseconds(start), milliseconds(end), who) for who, start, end in transcript.speech]
    return "".join(
        rttm_line(transcript.call, speaker, start / 1000, end / 1000)
        for start, end, speaker in sorted(turns)
        if end > start
    )


class Writer(NamedTuple):
    write: Callable[[CallTranscript], str]
    needs_times: bool


WRITERS = {  # by suffix
    "txt": Writer(as_text, needs_times=False),
    "srt": Writer(lambda transcript: srt_of(transcript.cues), needs_times=True),
    "vtt": Writer(lambda transcript: vtt_of(transcript.cues), needs_times=True),
    "json": Writer(as_json, needs_times=False),
    "stm": Writer(as_stm, needs_times=True),
    "rttm": Writer(as_rttm, needs_times=True),
}
