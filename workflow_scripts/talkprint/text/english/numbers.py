"""Give a number one written form, whether it came as words or as digits.

Words are joined only where English grammar makes them one number, so "two three days" stays two
numbers. Units stay words, so that a lost "dollars" or "percent" is one error.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from itertools import chain, groupby

from talkprint.text.memo import memoised

_ONES = "zero one two three four five six seven eight nine".split()
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VALUES = {word: value for value, word in enumerate(_ONES + _TEENS)} | {"oh": 0, "o": 0, "a": 1}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS, 2)}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
# Each currency's sign, its name, and the name of its hundredth part.
CURRENCIES = {
    "$": ("dollars", "cents"),
    "€": ("euros", "cents"),
    "£": ("pounds", "pence"),
    "₹": ("rupees", "paise"),
    "¥": ("yen", "sen"),
}
# The one form that a unit takes after a number.
_UNITS = {
    form: plural
    for plural, *forms in map(
        str.split,
        "dollars dollar, euros euro, pounds pound lb lbs, rupees rupee, cents cent, pence, "
        "degrees degree, milligrams milligram mg, micrograms microgram mcg, "
        "kilograms kilogram kg, milliliters milliliter ml, millimeters millimeter, "
        "centimeters centimeter cm, kilometers kilometer km".split(","),
    )
    for form in (plural, *forms)
}

# An ordinal or a decade is read as its cardinal and an ending: "twenty first" as "twenty one ^th".
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth"}
_IRREGULAR |= {"eight": "eighth", "nine": "ninth", "twelve": "twelfth"}
_WITH_ENDING = {
    _IRREGULAR.get(word, re.sub("y$", "ie", word) + "th"): f"{word} ^th"
    for word in (*_ONES[1:], *_TEENS, *_TENS, "hundred", *_SCALES)
} | {f"{word[:-1]}ies": f"{word} ^s" for word in _TENS}
# These are ordinary words more often than they are numbers.
_SHOWN_AS_WORDS = {"1": "one", "1st": "first", "2nd": "second"}
_VOCABULARY = {*_VALUES, *_SCALES, *_WITH_ENDING, *CURRENCIES, *_UNITS}
_VOCABULARY |= {"hundred", "and", "half", "point", "percent"}
_ONLY_IN_COMPANY = {"a", "and", "oh", "o", "half", "point", "percent"}  # they make no number alone
NUMBER_WORDS = frozenset(_VOCABULARY - _ONLY_IN_COMPANY)


def _any_of(words: list[str]) -> str:
    return rf"(?:{'|'.join(words)})\b"


_ONE_TO_NINE, _DIGIT = _any_of(_ONES[1:]), _any_of([*_ONES, "oh", "o"])
_TWO_DIGITS = rf"(?>{_any_of(_TENS)}(?: {_ONE_TO_NINE})?|{_any_of(_TEENS)})"
_BELOW_100 = rf"(?:{_TWO_DIGITS}|{_ONE_TO_NINE})"
_WRITTEN = r"[0-9]{1,12}(?:\.[0-9]{1,9})?(?!\S)"
_HUNDREDS = rf"(?:(?:{_BELOW_100}|a|{_WRITTEN}) )?hundred\b"
_GROUP = rf"(?>{_HUNDREDS}(?: (?:and )?{_BELOW_100}(?! hundred))?|{_BELOW_100})"
_FRACTION = rf"(?: point(?: {_TWO_DIGITS}|(?: {_DIGIT})+)|(?<!ion)(?<!sand) and a half\b)"
_AMOUNT = rf"(?>{_GROUP}{_FRACTION}?|zero\b{_FRACTION}?|[0-9]{{1,12}}{_FRACTION}|{_WRITTEN})"


def _cardinal(scales: list[str], larger: list[str]) -> str:
    """Return the pattern of a spoken number whose scales come in this order."""
    if not scales:
        return _GROUP
    scale, *smaller = scales
    lower = _cardinal(smaller, [*larger, scale])
    # In "two thousand and three thousand", the three belongs to the second number.
    rest = rf" (?:and )?{lower}(?! {_any_of([*larger, scale])})"
    return rf"(?>(?:{_AMOUNT}|a) {scale}\b(?:{rest})?|{lower})"


@cache
def _number(*scales: str) -> re.Pattern[str]:
    """Each scale doubles the pattern, and its time to compile, so give only those of the text."""
    cardinal = _cardinal([*scales], [])
    return re.compile(
        rf"(?<!\S)(?:(?P<digits>(?!oh? oh?\b){_DIGIT}(?: {_DIGIT}){{2,}}){_NOT_AN_AMOUNT}"
        rf"|(?P<century>nineteen|twenty) (?P<year>{_TWO_DIGITS}|oh? {_ONE_TO_NINE}){_NOT_AN_AMOUNT}"
        rf"|(?P<cardinal>(?:{cardinal}|zero\b){_FRACTION}?|[0-9]{{1,12}}{_FRACTION}))"
    )


_NOT_AN_AMOUNT = rf"(?! {_any_of([*_SCALES, 'hundred', 'point', 'percent'])}| \^th)"
_ENDING = re.compile(r"(\S+) \^(th|s)")
_PRICE = re.compile(rf"([{''.join(CURRENCIES)}]) ([0-9]+)(?:\.([0-9]+))?(?!\S)( \w+)?")
_UNIT = re.compile(rf"(?<=[0-9] ){_any_of(list(_UNITS))}")
_ONE_UNIT = re.compile(r"(?<!\S)1 ([a-z]+)s\b")
_AND_CENTS = re.compile(r"(?<=[0-9]) (dollars|euros|pounds) and (?=[0-9]{1,2} (?:cents|pence))")


def with_digits(words: list[str]) -> Iterator[str]:
    """Rewrite the numbers among lower-case words, as in "$ 1.5 million" to "1500000 dollars"."""
    runs = groupby(words, _may_be_in_a_number)
    return chain.from_iterable(_rewritten(tuple(run)) if numeric else run for numeric, run in runs)


@memoised
def _may_be_in_a_number(word: str) -> bool:
    return word in _VOCABULARY or word[0].isdigit()


@lru_cache(maxsize=50_000)
def _rewritten(words: tuple[str, ...]) -> list[str]:
    text = " ".join(_WITH_ENDING.get(word, word) for word in words)
    number = _number(*(scale for scale in reversed(_SCALES) if scale in text))
    text = _ENDING.sub(_with_ending, number.sub(_digits, text))
    text = _UNIT.sub(lambda unit: _UNITS[unit[0]], _PRICE.sub(_price, text))
    text = _ONE_UNIT.sub(r"1 \1", _AND_CENTS.sub(r" \1 ", text))
    return [_SHOWN_AS_WORDS.get(word, word) for word in text.split()]


def _digits(number: re.Match[str]) -> str:
    if number["digits"]:
        return "".join(str(_VALUES[word]) for word in number["digits"].split())
    if number["century"]:
        return f"{_VALUES[number['century']]}{_value(number['year'].split()):02}"
    text = re.sub(rf" point((?: {_BELOW_100}| {_DIGIT})+)", _decimals, number["cardinal"])
    return f"{_value(text.replace('and a half', '.5').split()):f}"


def _decimals(spoken: re.Match[str]) -> str:
    words = spoken[1].split()
    digits = [_value(words)] if words[0] in _TENS else map(_VALUES.get, words)
    return " ." + "".join(map(str, digits))


def _value(words: list[str]) -> Decimal:
    total = group = Decimal(0)
    for word in words:
        if word in _SCALES:
            total, group = (total + group * _SCALES[word]).normalize(), Decimal(0)
        elif word == "hundred":
            group = ((group or Decimal(1)) * 100).normalize()
        elif word != "and":
            group += Decimal(_VALUES.get(word, word))
    return total + group


def _with_ending(number: re.Match[str]) -> str:
    digits, ending = number.groups()
    if ending == "th" and digits[-2:-1] != "1":
        ending = {"1": "st", "2": "nd", "3": "rd"}.get(digits[-1], "th")
    return digits + ending


def _price(price: re.Match[str]) -> str:
    sign, whole, decimals, following = price.groups("")
    name, hundredths = CURRENCIES[sign]
    following = "" if _UNITS.get(following.strip()) == name else following  # "$5 dollars"
    if len(decimals) != 2:
        amount = f"{whole}.{decimals}" if decimals else whole
        return f"{amount} {name}{following}"
    if decimals == "00":
        return f"{whole} {name}{following}"
    change = f"{int(decimals)} {hundredths}{following}"
    return f"{whole} {name} {change}" if whole.strip("0") else change
