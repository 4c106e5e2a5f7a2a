"""The formats that are lines of text."""

from collections.abc import Iterable, Iterator

from talkprint.anonymization.writers.fields import text_of, words_of
from talkprint.formats.transcripts import writers
from talkprint.formats.transcripts.cues import Cue
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.writers import milliseconds
from talkprint.storage.tables import MIXED

Turns = list[ParsedTurn]
ENDINGS = ".,?!;:"


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{line.rstrip(' ')}\n" for line in lines)


def _channel(turn: ParsedTurn) -> str:
    """A reader takes A for channel 0."""
    return "1" if turn.channel is None else str(turn.channel or "A")


def stm(turns: Turns, suffix: str) -> str:
    def line(turn: ParsedTurn) -> str:
        who, times = turn.speaker or MIXED, (turn.start or 0, turn.end or 0)
        return writers.stm_line(str(turn.call), who, *times, text_of(turn), _channel(turn))

    return "".join(map(line, turns))


def ctm(turns: Turns, suffix: str) -> str:
    def ending(turn: ParsedTurn, confidence: float | None) -> str:
        if turn.speaker:
            return f"{'NA' if confidence is None else confidence} lex {turn.speaker}"
        return "" if confidence is None else str(confidence)

    return _lines(
        f"{turn.call} {_channel(turn)} {start:.3f} {end - start:.3f} {word['text']} "
        + ending(turn, word["confidence"])
        for turn in turns
        for word in words_of(turn)
        for start, end in [(word["start"] or 0, word["end"] or 0)]
    )


def rttm(turns: Turns, suffix: str) -> str:
    def records(turn: ParsedTurn) -> Iterator[str]:
        call, who = str(turn.call), turn.speaker or "<NA>"
        words = [(word["start"], word["end"], word["text"]) for word in words_of(turn)]
        for start, end, word in [(turn.start, turn.end, ""), *words]:
            yield writers.rttm_line(call, who, start or 0, end or 0, word, _channel(turn))

    return "".join(line for turn in turns for line in records(turn))


def trn(turns: Turns, suffix: str) -> str:
    return _lines(f"{text_of(turn)} ({turn.speaker}-{turn.call})".lstrip() for turn in turns)


def nlp(turns: Turns, suffix: str) -> str:
    lines = ["token|speaker|ts|endTs|punctuation|case|tags"]
    for turn in turns:
        for word in words_of(turn):
            token = word["text"].replace("|", "/").rstrip(ENDINGS) or word["text"]
            case = "LC" if token == token.lower() else "UC" if token.istitle() else "CA"
            cells = (
                token,
                turn.speaker,
                word["start"],
                word["end"],
                word["text"][len(token) :],
                case,
            )
            lines.append("|".join("" if cell is None else str(cell) for cell in cells) + "|[]")
    return _lines(lines)


def plain(turns: Turns, suffix: str) -> str:
    return "".join(writers.text_line(turn, turn.start is not None) for turn in turns)


def _cues(turns: Turns) -> Iterator[Cue]:
    """Give each turn one cue, however long it is, so that its times are kept."""
    for turn in turns:
        if turn.speaker or text_of(turn):
            times = {"start": turn.start or 0, "end": turn.end or 0}
            yield Cue(speaker=turn.speaker, lines=[text_of(turn)], **times)


def srt(turns: Turns, suffix: str) -> str:
    return writers.srt_of(_cues(turns))


def vtt(turns: Turns, suffix: str) -> str:
    return writers.vtt_of(_cues(turns))


def chat(turns: Turns, suffix: str) -> str:
    def line(turn: ParsedTurn) -> str:
        text = text_of(turn).replace("[", "").replace("]", "") or "0"  # brackets hold CHAT's codes
        said = text.rstrip(ENDINGS)
        times = f"\x15{milliseconds(turn.start)}_{milliseconds(turn.end)}\x15"
        ending = text[len(said) :][-1:].strip(",;:") or "."
        return f"*{turn.speaker}:\t{said} {ending} {'' if turn.start is None else times}"

    speakers = ", ".join(f"{name} Participant" for name in dict.fromkeys(t.speaker for t in turns))
    header = ["@UTF8", "@Begin", "@Languages:\teng", f"@Participants:\t{speakers}"]
    return _lines([*header, *map(line, turns), "@End"])
