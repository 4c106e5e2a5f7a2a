"""The unit in which a language is scored, and noticing text that needs a language to be given."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Literal

from talkprint.config.language_codes import is_unspaced, language_code

__all__ = ["language_code", "script_note", "unit_of"]

Unit = Literal["word", "character"]
# For each script, the code of a language that is written in it.
_EXAMPLE_LANGUAGE = {
    "Han": "zh",
    "Japanese": "ja",
    "Hangul": "ko",
    "Thai": "th",
    "Lao": "lo",
    "Khmer": "km",
    "Myanmar": "my",
    "Tibetan": "bo",
    "Arabic": "ar",
    "Hebrew": "he",
    "Cyrillic": "ru",
    "Greek": "el",
    "Armenian": "hy",
    "Georgian": "ka",
    "Ethiopic": "am",
    "Devanagari": "hi",
    "Bengali": "bn",
    "Gurmukhi": "pa",
    "Gujarati": "gu",
    "Oriya": "or",
    "Tamil": "ta",
    "Telugu": "te",
    "Kannada": "kn",
    "Malayalam": "ml",
    "Sinhala": "si",
}
SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 2000, 200_000
# Less than half, because a Chinese character says as much as three Latin letters.
_PLAINLY_ANOTHER_SCRIPT = 0.3


@cache
def unit_of(language: str | None) -> Unit:
    return "character" if language and is_unspaced(language_code(language)) else "word"


def script_note(texts: Iterable[str], language: str | None = None) -> str | None:
    """Return advice for texts in another script than Latin, unless their language uses one."""
    sample = "".join(filter(None, islice(texts, SAMPLED_TEXTS)))[:_SAMPLED_CHARACTERS]
    if sample.isascii():
        return None
    import langcodes
    import regex

    if language and langcodes.get(language_code(language)).maximize().script != "Latn":
        return None
    letters = "".join(regex.findall(r"\p{L}+", sample))
    others = regex.sub(r"\p{Latin}+", "", letters)
    if len(others) <= _PLAINLY_ANOTHER_SCRIPT * len(letters):
        return None
    patterns = {script: rf"\p{{{script}}}" for script in _EXAMPLE_LANGUAGE}
    patterns["Japanese"] = r"[\p{Hiragana}\p{Katakana}]"
    counts = Counter({name: len(regex.findall(found, others)) for name, found in patterns.items()})
    if counts["Japanese"] > counts["Han"] / 10:  # Japanese is written in Han characters too
        counts["Japanese"] += counts.pop("Han")
    script, count = counts.most_common(1)[0]
    code = _EXAMPLE_LANGUAGE[script] if count else "CODE"
    name = {"Han": "Chinese"}.get(script, script) if count else "a non-Latin"
    if language:
        return f'The text is in {name} script, which is unusual for "{language}". Is it "{code}"?'
    return (
        f"The text is in {name} script, but no language is given, so it was scored by the rules "
        f"for English. Give its language, as in --language {code}, or language: {code} in a "
        "study's config."
    )
