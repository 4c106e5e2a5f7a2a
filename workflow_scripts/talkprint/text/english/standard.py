"""The `standard` normaliser for English: two ways to write the same speech give the same words.

Each text is normalised alone. Where a rule could hide a real error, the words stay as they are.
"""

import re
from collections.abc import Iterator

import regex

from talkprint.text.english.numbers import NUMBER_WORDS, with_digits
from talkprint.text.english.spellings import usual_spelling
from talkprint.text.english.word_classes import FILLER
from talkprint.text.memo import memoised
from talkprint.text.multilingual import TAG, fold
from talkprint.text.normalize import MASK

_PAUSE = ","  # stands for any punctuation, across which no number or compound is joined
_TOKEN = regex.compile(
    rf"""
      {MASK} | (?<!\S)\?\?(?!\S) | {TAG}
    | (?<![\w']) (?: \p{{L}} (?:\.\p{{L}})+ \b (?!')     # u.s.a
                   | '(?:cause|em|kay|k)\b (?!')
                   | (?:the|an)\ er\b                    # the emergency room is no hesitation
                   | (?:uh|mm)-(?:uh|mm)\b | uh[-\ ]huh\b | per\ cent\b )
    | (?<!\w) %hes(?:itation)?\b                          # as NIST and IBM write a filler
    | \d+\ ?mm\b (?!-)
    | [$£€] \d+(?:\.\d+)? (?:k|m|mm|b|bn)\b
    | (?: \d{{1,3}}(?:,\d{{3}})+(?!\d) | \d+ | (?<![\w.])(?=\.\d) ) (?:[.:/]\d+)*
      (?: (?:st|nd|rd|th|'?s)\b )?
    | [\p{{L}}\p{{M}}]+ (?:'[\p{{L}}\p{{M}}]+)*
    | (?<!\w)-+ | -+(?!\w) | --+                          # a hyphen inside a word is skipped
    | [^\s'-]
    """,
    regex.VERBOSE,
)
_WHOLE_TOKENS = {
    "'cause": "because",
    "'em": "them",
    "'kay": "okay",
    "'k": "okay",
    "per cent": "percent",
    "the er": "the er",
    "an er": "an er",
    "uh huh": "uh-huh",  # yes
    "uh-huh": "uh-huh",
    "uh-uh": "uh-uh",  # no
    "mm-mm": "mm-mm",
    "%": "percent",
    "&": "and",
    "+": "plus",
    "@": "at",
    "=": "equals",
    "°": "degrees",
    "−": "minus",
    MASK: MASK,
    "??": "??",
}
_SCALE_LETTERS = {"k": "thousand", "m": "million", "mm": "million", "b": "billion", "bn": "billion"}

_ENDINGS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am"}
# After other words, 's may be a possessive.
_PRONOUNS = "i you he she it we they that there here who what where when why how".split()
_NEGATED = "do does did is are was were has have had would could should must need".split()
# Only those that spell no other word: not cant, wont, were, well, ill or its.
_APOSTROPHE_LEFT_OUT = {
    word.replace("'", ""): word
    for word in [f"{verb}n't" for verb in _NEGATED]
    + "i'm i've you're you've you'll we've they're they've they'll that's there's what's".split()
}
# What follows decides between "is" and "has", and between "would" and "had".
_ADVERBS = {"not", "never", "just", "already", "always", "also", "ever", "only", "really", "all"}
_AFTER_HAS = {"been", "got", "gotten", "had", "gone", "happened", "become", "come"}
_AFTER_HAD = {"been", "got", "gotten", "had", "gone", "done", "seen", "taken", "made", "better"}

_PREFIXES = {"anti", "bi", "co", "inter", "intra", "multi", "non", "pre", "re", "semi", "un"}
# To re-sign is not to resign.
_OTHER_WORD_IF_JOINED = re.compile(
    r"re(?:sign|cover|form|sent|press|creat|stor|serv|count|pair|sort|leas|mark|coll|solv|treat)\w*"
)


# In ASCII text without these, no token reaches across a space, and no word starts with a digit.
_NEEDS_WHOLE_TEXT = re.compile(r"[0-9\[]|^(?:er|huh|cent)\b")
_NEEDS_CONTEXT = frozenset({"'s", "'d", _PAUSE, *_PREFIXES})
# Marks of the stages that a piece needs. To `str.split` they are spaces.
_WHOLE_TEXT, _NUMBER, _CONTEXT = "\t", "\n", "\r"


def standard_words(text: str) -> list[str]:
    text = text.lower() if text.isascii() else fold(text, "en")
    is_plain = text.isascii() and text.isprintable()
    marked = " ".join(map(_marked_words, text.split())) if is_plain else _WHOLE_TEXT
    if _WHOLE_TEXT in marked:
        return list(_in_context(list(with_digits(_words_of(_with_minus_signs(text))))))
    # The same, but each distinct word is looked at only once, and idle stages are skipped.
    words = list(with_digits(marked.split())) if _NUMBER in marked else marked.split()
    return list(_in_context(words)) if _CONTEXT in marked else words


def _words_of(text: str) -> list[str]:
    return [word for token in _TOKEN.finditer(text) for word in _spelt_out(token[0])]


@memoised
def _marked_words(piece: str) -> str:
    """Return the words for what stands between two spaces, and the marks of what it needs."""
    if _NEEDS_WHOLE_TEXT.search(piece):
        return _WHOLE_TEXT
    words = _words_of(piece)
    number = "" if NUMBER_WORDS.isdisjoint(words) else _NUMBER
    return " ".join(words) + number + ("" if _NEEDS_CONTEXT.isdisjoint(words) else _CONTEXT)


def _with_minus_signs(text: str) -> str:
    return re.sub(r"(?<![^\s(])-(?=[$£€]?\d)", "−", text)


@memoised
def _spelt_out(token: str) -> list[str]:
    """Return the words for one token. An ambiguous 's or 'd is left as a word of its own."""
    if token in _WHOLE_TOKENS:
        return _WHOLE_TOKENS[token].split()
    if FILLER.fullmatch(token) or (token[0] in "[<" and len(token) > 1):
        return []
    if price := re.fullmatch(r"([$£€])([\d.]+)([a-z]+)", token):
        return [price[1], price[2], _SCALE_LETTERS[price[3]]]
    if re.match(r"\.?\d", token):
        return _written_number(token)
    if token[0].isalpha():
        return _expanded(token.replace(".", "")).split()
    return [token if regex.match(r"[\p{Sc}\p{N}\p{M}]", token) else _PAUSE]


def _written_number(token: str) -> list[str]:
    if token.endswith("mm"):
        return [token.removesuffix("mm").strip(), "millimeters"]
    if time := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", token):
        hour, minutes = int(time[1]), int(time[2])
        if minutes == 0:
            return [str(hour)]
        return [str(hour), "oh", str(minutes)] if minutes < 10 else [str(hour), str(minutes)]
    return [re.sub(r"^\.", "0.", re.sub("[,']", "", token))]


def _expanded(word: str) -> str:
    word = _APOSTROPHE_LEFT_OUT.get(word, word)
    if (spelling := usual_spelling(word)) != word or word == "ain't":
        return spelling
    if not (contraction := re.fullmatch(r"(.+?)(n't|'(?:re|ve|ll|m|s|d))", word)):
        return word
    stem, ending = contraction.groups()
    if ending in _ENDINGS:
        return f"{_expanded(stem)} {_ENDINGS[ending]}"
    return f"{stem} {ending}" if stem in _PRONOUNS else usual_spelling(stem) + ending


def _in_context(words: list[str]) -> Iterator[str]:
    """Expand 's and 'd, join prefixes to their words, and drop the pauses."""
    prefix = ""
    for place, word in enumerate(words):
        if word in ("'s", "'d"):
            yield _auxiliary(words[place - 1], word, words[place + 1 : place + 6])
        elif word in _PREFIXES and not prefix and _takes_prefix(word, words[place + 1 : place + 2]):
            prefix = word
        elif word != _PAUSE:
            yield prefix + word
            prefix = ""


def _takes_prefix(prefix: str, following: list[str]) -> bool:
    return any(
        word.isalpha() and len(word) > 2 and not _OTHER_WORD_IF_JOINED.fullmatch(prefix + word)
        for word in following
    )


def _auxiliary(subject: str, ending: str, following: list[str]) -> str:
    verb = next((word for word in following if word != _PAUSE and word not in _ADVERBS), "")
    if ending == "'s":
        return "has" if verb in _AFTER_HAS else "is"
    if subject in ("what", "where", "when", "why", "how"):
        return ending  # did, would and do are all likely
    participle = verb in _AFTER_HAD or (verb.endswith("ed") and not verb.endswith("eed"))
    return "had" if participle else "would"
