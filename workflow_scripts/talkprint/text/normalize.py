"""The attribution paper's normaliser, for WER only.

It drops tags and sentence punctuation and lowers the case. Hyphens, apostrophes, fillers,
numbers and the `??` of an unknown word stay as written.
"""

import re
import unicodedata
from itertools import chain, pairwise

MASK = "<mask>"
_LETTER = r"""[^\s.,!?;:"“”„«»…()\[\]{}<>¿¡—–。，！？、]"""
_TOKEN = re.compile(
    rf"""
      (?P<word> {MASK} | (?<!\S)\?\?(?!\S) )
    | \[[^\[\]]*\] | <[^<>\s]*>                         # a tag
    | [-'’‘*_]+ (?!{_LETTER})                           # a dash or quote that stands alone
    | (?P<plain> (?: (?!--){_LETTER} | (?<=\d)[.,:](?=\d) )+ )
    | --+
    """,
    re.VERBOSE,
)
# Most turns hold nothing that needs `_TOKEN`, and splitting them at spaces is five times as quick.
_SIMPLE = re.compile(r"""(?:[A-Za-z .,!;:"]++|['-](?=[A-Za-z])|\?(?!\?)|[0-9](?![.,:][0-9]))*+""")
_SIMPLE_WORD = re.compile(r"([A-Za-z0-9'-]+)")
_LOWER_WITHOUT_PUNCTUATION = (
    bytes(range(256)).lower().translate(bytes.maketrans(b'.,!?;:"', b" " * 7))
)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Return where each word stands in the raw text."""
    return [match.span() for match in _TOKEN.finditer(text) if match.lastgroup]


def split_at_words(text: str) -> list[str]:
    """Return the raw text in pieces: what precedes the first word, that word, and so on."""
    if _SIMPLE.fullmatch(text):
        return _SIMPLE_WORD.split(text)
    return [text[a:b] for a, b in pairwise([0, *chain(*word_spans(text)), len(text)])]


def fold(word: str) -> str:
    """Lower the case and straighten apostrophes."""
    return word.lower().replace("’", "'")


def words(text: str) -> list[str]:
    if _SIMPLE.fullmatch(text):
        return text.encode().translate(_LOWER_WITHOUT_PUNCTUATION).decode().split()
    text = unicodedata.normalize("NFC", fold(text))
    return [match[0] for match in _TOKEN.finditer(text) if match.lastgroup]
