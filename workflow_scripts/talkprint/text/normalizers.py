"""The ways in which a turn's text becomes the words that are scored."""

from collections.abc import Callable
from functools import cache, partial
from pkgutil import resolve_name

from talkprint.config.language_codes import is_english, language_code
from talkprint.errors import UserError, suggest
from talkprint.text.languages import unit_of

Normalize = Callable[[str], list[str]]

NORMALIZERS = {  # for English; each is loaded when it is first used
    "paper": "talkprint.text.normalize.words",
    "standard": "talkprint.text.english.standard.standard_words",
    "whisper": "talkprint.text.english.whisper.whisper_words",
    "none": "builtins.str.split",
}


@cache
def normalizer_for(name: str, language: str | None = None) -> Normalize:
    """Return the function that turns a text into the tokens that are scored."""
    if name not in NORMALIZERS:
        raise UserError(f'The normalizer "{name}" is unknown. {suggest(name, NORMALIZERS)}')
    if language is None or is_english(language := language_code(language)):
        return resolve_name(NORMALIZERS[name])
    from talkprint.text import multilingual

    by_character = unit_of(language) == "character"
    if name == "none":
        return _raw_characters if by_character else str.split
    if by_character:
        return partial(multilingual.characters, language=language)
    split = multilingual.words if name == "paper" else multilingual.unhyphenated_words
    return partial(split, language=language)


def _raw_characters(text: str) -> list[str]:
    return list("".join(text.split()))
