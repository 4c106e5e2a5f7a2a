"""Speaker labels at the start of a line or subtitle, as in `Agent: hello`."""

import re
from collections import Counter
from functools import lru_cache
from itertools import takewhile

TIME = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d+)?"
NAME = r"[^\s:：!?<>][^\t:：!?<>。，]{0,99}?"
SHORT_NAME = re.compile(r"[^\s,\[\]]+(?: [^\s,\[\]]+){0,2}")
WORDS_IN_A_NAME = 10
# The parts of a display name that are not capitalised: particles, pronouns and devices.
LOWER_CASE_PARTS = re.compile(
    r"\([^()]*\)|\[[^\[\]]*\]|\w+(?:/\w+)+|\S+@\S+|\b(?:d['’]|al-|el-|i(?=P))"
    r"|\b(?:van|von|de[lnr]?|d[aiou]s?|l[ae]|te[nr]|zu|bint?|ibn|y|of|for|and|from)\b(?= )"
)
LABELLED = re.compile(
    rf"(?:- |>> ?)?(?:\*\*)?({NAME})(?:\*\*)?(?: ?[\[(]{TIME}[\])]| +-? ?{TIME})?"
    rf" ?[:：](?!\d\d|//)(?:\*\*)?\s*(?:[\[(]{TIME}[\])]\s*)?(.*)",
    re.DOTALL,
)
# What diarisers call a speaker. whisper.cpp writes "(speaker ?)" where it cannot tell.
NUMBERED = r"speaker[ _]?(?:\d+|\?)"
NUMBERED_LABEL = re.compile(rf"[\[(]({NUMBERED})[\])]:?\s*(.*)", re.DOTALL | re.IGNORECASE)
# These are labels only if all lines have one, since "[Music] la la" has none.
WITHOUT_COLON = re.compile(rf"(\[{NAME}\](?= )|{NAME}(?=\t))\s+(.*)", re.DOTALL)
# whisper.cpp's tinydiarize marks that the speaker changes, but not who speaks.
SPEAKER_TURN = re.compile(r" ?\[SPEAKER[_ ]TURN\]")
LINES_ABOVE_LABELS = 5

Labelled = tuple[str | None, str]


@lru_cache(maxsize=1000)
def looks_like_a_name(text: str) -> bool:
    """Accept `Doe, Jane`, `Dr. Ann van der Berg (she/her)` or `Room 4`, but not `and he said`."""
    if not re.fullmatch(NAME, text):
        return False
    words = LOWER_CASE_PARTS.sub(" ", without_brackets(text)).split()
    return 0 < len(words) <= WORDS_IN_A_NAME and not any(word[0].islower() for word in words)


@lru_cache(maxsize=1000)
def without_brackets(name: str) -> str:
    return name[1:-1] if re.fullmatch(r"\[([^\[\]]|\[[^\[\]]*\])+\]", name) else name


@lru_cache(maxsize=1000)
def known_speaker(name: str) -> str | None:
    return None if re.fullmatch(r"(speaker[ _]?\?)?", name, re.IGNORECASE) else name


def split_labels(texts: list[str]) -> list[Labelled]:
    """Split each of a file's texts into its label and its words, if the file uses labels."""
    texts = [(SPEAKER_TURN.sub("", text) if "[" in text else text).strip() for text in texts]
    named = _labels_without_colons(texts) or _labels_with_colons(texts)
    numbered = map(NUMBERED_LABEL.fullmatch, texts)
    matches = [one or other for one, other in zip(numbered, named, strict=True)]
    return [
        (without_brackets(match[1].strip()), match[2]) if match else (None, text)
        for match, text in zip(matches, texts, strict=True)
    ]


def _labels_without_colons(texts: list[str]) -> list[re.Match[str] | None]:
    matches = list(takewhile(bool, map(WITHOUT_COLON.fullmatch, texts)))
    if len(matches) < len(texts):
        return []
    uses = Counter([match[1] for match in matches if match])
    named = all(count > 1 or looks_like_a_name(name) for name, count in uses.items())
    worded = all(any(map(str.isalpha, name)) for name in uses) or len(uses) < uses.total()
    return matches if named and worded and len(uses) > 1 else []


def _labels_with_colons(texts: list[str]) -> list[re.Match[str] | None]:
    """Speech has colons too ("he said: go"), so both the label and the file must be plausible."""
    matches = list(map(LABELLED.fullmatch, texts))
    uses = Counter([match[1] for match in matches if match])
    names = {
        name
        for name, count in uses.items()
        if looks_like_a_name(name)
        or (count > 1 and len(name.split()) <= WORDS_IN_A_NAME)
        or (SHORT_NAME.fullmatch(name) and not name[0].islower())
    }
    if uses.total() == sum(map(bool, texts)):  # with a label on every line, any will do
        short = {name for name in uses if SHORT_NAME.fullmatch(without_brackets(name))}
        if 2 * sum(uses[name] for name in names | short) > uses.total():
            return matches
    matches = [match if match and match[1] in names else None for match in matches]
    labelled = [number for number, match in enumerate(matches) if match]
    in_use = any(re.fullmatch(NUMBERED, name, re.IGNORECASE) for name in names) or (
        len(labelled) > 1
        and (
            labelled[0] == 0
            or (labelled[0] <= LINES_ABOVE_LABELS and 2 * len(labelled) > len(texts) - labelled[0])
            or 1 < sum(map(looks_like_a_name, names)) == len(names) < len(labelled)
            or sum(uses[name] > 1 for name in names) > 1
        )
    )
    return matches if in_use else [None] * len(texts)
