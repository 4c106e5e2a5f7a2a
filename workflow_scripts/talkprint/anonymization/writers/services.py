"""The JSON of recognisers and speech services, with only their words, times and speakers."""

from collections.abc import Iterator

from talkprint.anonymization.writers.fields import as_json, text_of, words_of
from talkprint.formats.transcripts.parsed_turn import ParsedTurn, Word
from talkprint.formats.transcripts.writers import clock, json_segment, milliseconds
from talkprint.storage.tables import Row

Turns = list[ParsedTurn]


def _all_text(turns: Turns) -> str:
    return " ".join(filter(None, map(text_of, turns)))


def _all_words(turns: Turns) -> Iterator[tuple[ParsedTurn, Word]]:
    return ((turn, word) for turn in turns for word in words_of(turn))


def _speaker(turn: ParsedTurn) -> int | str | None:
    return int(turn.speaker) if turn.speaker and turn.speaker.isdecimal() else turn.speaker


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def whisper(turns: Turns, suffix: str) -> str:
    segments = [{"id": n} | json_segment(t) | {"text": text_of(t)} for n, t in enumerate(turns)]
    return as_json({"text": _all_text(turns), "segments": segments})


def whisper_cpp(turns: Turns, suffix: str) -> str:
    def piece(text: str, start: float | None, end: float | None) -> Row:
        return {
            "timestamps": {"from": clock(start, ","), "to": clock(end, ",")},
            "offsets": {"from": milliseconds(start), "to": milliseconds(end)},
            "text": f" {text}",
        }

    def segment(turn: ParsedTurn) -> Row:
        words = turn.words or ()
        tokens = [piece(w["text"], w["start"], w["end"]) | {"p": w["confidence"]} for w in words]
        more = {"speaker": turn.speaker, "tokens": tokens or None}
        return piece(text_of(turn), turn.start, turn.end) | more

    return as_json({"systeminfo": "", "transcription": list(map(segment, turns))})


def assemblyai(turns: Turns, suffix: str) -> str:
    def entry(turn: ParsedTurn, said: Row) -> Row:
        times = {key: milliseconds(said[key]) for key in ("start", "end")}
        return said | times | {"speaker": turn.speaker, "channel": _text(turn.channel)}

    utterances = [
        entry(turn, {"text": text_of(turn), "start": turn.start, "end": turn.end})
        | {"words": [entry(turn, word) for word in turn.words or ()]}
        for turn in turns
        if turn.start is not None
    ]
    words = [word for utterance in utterances for word in utterance["words"]]
    job = {"status": "completed", "text": _all_text(turns)}
    return as_json(job | {"utterances": utterances, "words": words})


def aws(turns: Turns, suffix: str) -> str:
    items = [
        {
            "type": "pronunciation",
            "start_time": _text(word["start"]),
            "end_time": _text(word["end"]),
            "speaker_label": turn.speaker,
            "channel_label": None if turn.channel is None else f"ch_{turn.channel}",
            "alternatives": [{"content": word["text"], "confidence": _text(word["confidence"])}],
        }
        for turn, word in _all_words(turns)
    ]
    results = {"transcripts": [{"transcript": _all_text(turns)}], "items": items}
    return as_json({"status": "COMPLETED", "results": results})


def azure(turns: Turns, suffix: str) -> str:
    def span(start: float | None, end: float | None) -> Row:
        if start is None or end is None:
            return {}
        return {"offsetInTicks": round(1e7 * start), "durationInTicks": round(1e7 * (end - start))}

    def phrase(turn: ParsedTurn) -> Row:
        words = [
            {"displayText": w["text"], "confidence": w["confidence"]} | span(w["start"], w["end"])
            for w in turn.words or ()
        ]
        best = {"display": text_of(turn), "displayWords": words or None}
        who = {"recognitionStatus": "Success", "speaker": _speaker(turn), "channel": turn.channel}
        return who | span(turn.start, turn.end) | {"nBest": [best]}

    combined = {"combinedRecognizedPhrases": [{"display": _all_text(turns)}]}
    return as_json(combined | {"recognizedPhrases": list(map(phrase, turns))})


def deepgram(turns: Turns, suffix: str) -> str:
    def words(own: Turns) -> list[Row]:
        return [
            {"word": word["text"].lower().strip(".,?!"), "punctuated_word": word["text"]}
            | {key: word[key] for key in ("start", "end", "confidence")}
            | {"speaker": _speaker(turn)}
            for turn, word in _all_words(own)
        ]

    count = max(turn.channel or 0 for turn in turns) + 1
    by_channel = ([t for t in turns if (t.channel or 0) == channel] for channel in range(count))
    channels = [
        {"alternatives": [{"transcript": _all_text(t), "words": words(t)}]} for t in by_channel
    ]
    utterances = [
        {"start": turn.start, "end": turn.end, "channel": turn.channel or 0}
        | {"speaker": _speaker(turn), "transcript": text_of(turn), "words": words([turn])}
        for turn in turns
    ]
    return as_json({"metadata": {}, "results": {"channels": channels, "utterances": utterances}})


def elevenlabs(turns: Turns, suffix: str) -> str:
    words = []
    for turn, word in _all_words(turns):
        who = {"speaker_id": turn.speaker, "channel_index": turn.channel}
        said = {"type": "word"} | {key: word[key] for key in ("text", "start", "end")}
        words += [said | who, {"type": "spacing", "text": " "} | who]
    return as_json({"language_code": "eng", "text": _all_text(turns), "words": words[:-1]})


def google(turns: Turns, suffix: str) -> str:
    def duration(seconds: float | None) -> str | None:
        return None if seconds is None else f"{seconds}s"

    def result(turn: ParsedTurn) -> Row:
        words = [
            {"word": w["text"], "startTime": duration(w["start"]), "endTime": duration(w["end"])}
            | {"confidence": w["confidence"], "speakerLabel": turn.speaker}
            for w in turn.words or ()
        ]
        best = {"transcript": text_of(turn), "words": words or None}
        return {
            "alternatives": [best],
            "channelTag": turn.channel,
            "resultEndTime": duration(turn.end),
        }

    calls: dict[str | None, list[Row]] = {}
    for turn in turns:
        calls.setdefault(turn.call, []).append(result(turn))
    if None in calls:
        return as_json({"results": calls[None]})
    files = {f"{call}.wav": {"transcript": {"results": own}} for call, own in calls.items()}
    return as_json({"results": files})


def rev(turns: Turns, suffix: str) -> str:
    def monologue(turn: ParsedTurn) -> Row:
        elements = []
        for word in words_of(turn):
            said = {"type": "text", "value": word["text"], "confidence": word["confidence"]}
            times = {"ts": word["start"], "end_ts": word["end"]}
            elements += [said | times, {"type": "punct", "value": " "}]
        return {"speaker": _speaker(turn), "elements": elements[:-1]}

    return as_json({"monologues": list(map(monologue, turns))})


def speechmatics(turns: Turns, suffix: str) -> str:
    def result(turn: ParsedTurn, word: Word) -> Row:
        best = {"content": word["text"], "confidence": word["confidence"], "speaker": turn.speaker}
        times = {"start_time": word["start"], "end_time": word["end"]}
        return {"type": "word", "alternatives": [best]} | times

    results = [result(turn, word) for turn, word in _all_words(turns)]
    return as_json({"format": "2.9", "job": {}, "results": results})
