"""Parse times, channels and sexes in the many ways that people write them."""

import re
from functools import lru_cache

from talkprint.errors import UserError

CHANNEL_NAMES = {"a": 0, "l": 0, "left": 0, "b": 1, "r": 1, "right": 1}
SEXES = {"female": "f", "woman": "f", "male": "m", "man": "m"}
TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+\.?\d*(?:e[+-]?\d+)?|\.\d+)\s*s?", re.IGNORECASE)


def seconds(value: str, column: str) -> float | None:
    if value.replace(".", "", 1).isdecimal():  # the usual case, and a file may have one a word
        return float(value)
    if value.lower() in ("", "na", "n/a", "nan", "null", "none", "-"):
        return None
    text = re.sub(
        r"(?<=\d)[,'\s](?=\d{3}[.,])|\.(?=\d{3},)", "", value
    )  # drop thousands separators
    if not (match := TIME.fullmatch(text.replace(",", "."))):
        raise UserError(f'the {column} "{value}" is not a time. Write seconds, or h:mm:ss.')
    hours, minutes, rest = (float(part or 0) for part in match.groups())
    return round(3600 * hours + 60 * minutes + rest, 9) if hours or minutes else rest


def check_span(start: float | None, end: float | None) -> None:
    if (start is None) != (end is None):
        raise UserError("only one of start and end is given. Give both, or neither.")
    if start is None or end is None:
        return
    if end < start:
        raise UserError(
            f"the turn ends at {end:g} s, before its start at {start:g} s. "
            "Write the time at which it ends, not its duration."
        )
    if not 0 <= start <= end < float("inf"):
        raise UserError(f"the turn runs from {start:g} to {end:g}. Write seconds, from 0.")


@lru_cache(maxsize=100)
def channel_number(name: str) -> int | None:
    name = re.sub(r"^ch(?:an(?:nel)?)?[ _-]?|[.,]0+$", "", name.strip().casefold())
    return int(name) if name.isdecimal() and len(name) < 4 else CHANNEL_NAMES.get(name)


def sex_of(value: str) -> str:
    return SEXES.get(value.casefold(), value.casefold())
