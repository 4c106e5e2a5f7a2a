"""What the writers need of a turn."""

import json
from typing import Any

from talkprint.anonymization.word_times import spread
from talkprint.formats.transcripts.parsed_turn import ParsedTurn, Word
from talkprint.formats.transcripts.writers import one_line


def text_of(turn: ParsedTurn) -> str:
    return one_line(turn.text or "")


def words_of(turn: ParsedTurn) -> list[Word]:
    """Return the timed words. If there are none, the text's words share the turn's time."""
    return turn.words or spread(text_of(turn).split(), turn.start, turn.end)


def by_speaker(turns: list[ParsedTurn]) -> dict[str | None, list[ParsedTurn]]:
    grouped: dict[str | None, list[ParsedTurn]] = {}
    for turn in turns:
        grouped.setdefault(turn.speaker, []).append(turn)
    return grouped


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def as_json(value: Any, indent: int | None = 1) -> str:
    return json.dumps(_without_nulls(value), ensure_ascii=False, indent=indent) + "\n"
