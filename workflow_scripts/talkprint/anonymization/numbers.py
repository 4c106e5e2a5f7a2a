"""Find phone, card and account numbers, and codes, as they are dictated. Amounts stay."""

import re
from collections.abc import Callable, Iterator, Sequence

from talkprint.anonymization.tokens import Kind, Token, adjoins, mark, suspect
from talkprint.anonymization.word_lists import NUMBER_WORDS, SCALES, TENS, words

Stream = Sequence[Token]
Cued = Callable[[Token, frozenset[str]], bool]  # whether one of these words came shortly before
ZEROS = words("oh o nought")
REPEATS = {"double": 2, "triple": 3, "treble": 3}
# These count only between digits. Recognisers write some digits as the words that sound like them.
SEPARATORS = words("dash hyphen slash then")
HOMOPHONES = {"to": "2", "too": "2", "for": "4", "won": "1", "ate": "8"}
UNITS = words("""
    dollar dollars buck bucks cent cents pound pounds pence quid euro euros percent per point points
    million billion trillion second seconds minute minutes hour hours day days week weeks month
    months year years time times mile miles feet foot inches people shares units degrees calories
    grams milligrams mg kilos o'clock am pm basis
""")
CUES = words("""
    number phone telephone mobile cell fax extension card pin code zip zipcode postcode ending ends
    digits security passcode password reference confirmation routing id licence license passport
    policy birth born birthday dial
""")
AMOUNT_CUES = words("balance amount total pay owe cost costs price worth")
DIGITS_ANYWHERE, DIGITS_ONE_BY_ONE, DIGITS_AFTER_A_CUE, TURNS_APART = 5, 4, 3, 4
WRITTEN = re.compile(r"\d+|\d{3}\.\d{3}\.\d{4}|\d(?:[.,]\d){3,}")
YEAR = re.compile(r"(?:19|20)\d\d")
MEASURE = re.compile(r"\d+(?:[.,:]\d+)*(?:st|nd|rd|th|s|[kmbg]|mg|ml|kg|km|mm|cm|[ap]m|bps|x|mph)")
POSTCODE_START, POSTCODE_END = re.compile(r"[a-z]{1,2}\d[a-z\d]?"), re.compile(r"\d[a-z]{2}")
DOMAINS = words("com org net edu gov co io uk")
IN_AN_EMAIL_ADDRESS = words("dot at underscore dash hyphen")


def _is_digits(token: Token) -> bool:
    return not token.kind and (token.word in NUMBER_WORDS or bool(WRITTEN.fullmatch(token.word)))


def runs_of_digits(stream: Stream) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each number, which may go on in the speaker's next turn."""

    def goes_on(index: int) -> bool:
        turns = [token.turn for token in stream[index - 1 : index + 1]]
        return index < len(stream) and turns[1] - turns[0] <= TURNS_APART

    def digit_at(index: int) -> bool:
        return goes_on(index) and _is_digits(stream[index])

    end = 0
    for start, token in enumerate(stream):
        leads = token.word in REPEATS or (token.word in ZEROS and not token.gap.strip())
        if start < end or not (_is_digits(token) or (leads and digit_at(start + 1))):
            continue
        end = start + 1
        while goes_on(end):
            word, previous = stream[end].word, stream[end - 1]
            dictated = end - start > 1 and digit_at(end + 1)
            if not (
                digit_at(end)
                or (word in ZEROS and (digit_at(end + 1) or adjoins(previous, stream[end])))
                or (word in SCALES and adjoins(previous, stream[end]))
                or (word in REPEATS and end + 1 < len(stream))
                or (word == "and" and previous.word in SCALES and digit_at(end + 1))
                or (dictated and word in SEPARATORS)
                or (dictated and word in HOMOPHONES and _one_by_one(stream[end - 2 : end]))
            ):
                break
            end += 1
        yield start, end


def _one_by_one(run: Stream) -> bool:
    digits = (NUMBER_WORDS.get(t.word) or HOMOPHONES.get(t.word, t.word) for t in run)
    return all(len(digit) == 1 or digit in ZEROS for digit in digits)


def read_digits(run: Stream) -> str:
    """Give each token the digits that it stands for, and return them all."""
    for index, token in enumerate(run):
        word, rest = token.word, [other.word for other in run[index + 1 : index + 2]]
        following = NUMBER_WORDS.get(rest[0], "") if rest else ""
        if word in TENS and len(following) == 1 and following != "0":
            token.digits = NUMBER_WORDS[word][0]
        elif word in REPEATS:
            token.digits = (following or "0")[0] * (REPEATS[word] - 1)
        elif word in SCALES:
            has_rest = rest == ["and"] or len(following) == 2
            token.digits = "" if has_rest else "00" if word == "hundred" else "000"
        else:
            spoken = NUMBER_WORDS.get(word) or HOMOPHONES.get(word) or "0" * (word in ZEROS)
            token.digits = spoken or re.sub(r"\D", "", word)
    return "".join(token.digits for token in run)


def is_amount(stream: Stream, start: int, end: int) -> bool:
    last, before = stream[end - 1], stream[start - 1] if start else None
    has_unit = end < len(stream) and stream[end].word in UNITS and adjoins(last, stream[end])
    has_sign = "%" in last.gap or bool(before and re.search("[$£€]$", before.gap))
    is_fraction = bool(before and before.word == "point")
    return has_unit or has_sign or is_fraction


def find_numbers(stream: Stream, cued: Cued) -> None:
    for start, end in list(runs_of_digits(stream)):
        run = stream[start:end]
        digits, scales = read_digits(run), SCALES.intersection(token.word for token in run)
        groups = [token for token in run if token.word not in TENS or len(token.digits) == 2]
        is_cardinal = bool(scales - {"hundred"}) or (bool(scales) and len(digits) < 7)
        are_years = re.fullmatch(f"(?:{YEAR.pattern})+", digits) and len(groups) < len(digits)
        is_long = len(digits) >= 7 and not are_years and not scales - {"hundred"}
        if is_amount(stream, start, end) and not (is_long and len(groups) > 5):
            continue
        has_cue = cued(run[0], CUES) and not (scales and cued(run[0], AMOUNT_CUES))
        if (
            is_long
            or (has_cue and len(digits) >= DIGITS_AFTER_A_CUE)
            or (len(run) >= DIGITS_ONE_BY_ONE and _one_by_one(run))
            or (len(run) == 1 and len(digits) >= DIGITS_ANYWHERE)
        ):
            mark(run, Kind.NUMBER)
        elif len(digits) >= DIGITS_AFTER_A_CUE and len(groups) > 2 and not is_cardinal:
            suspect(run, Kind.NUMBER)


def find_read_back(streams: Sequence[Stream]) -> None:
    """Mark the parts of a hidden number that either speaker says again."""
    hidden = " ".join("".join(t.digits for t in s if t.kind == Kind.NUMBER) for s in streams)
    for stream in streams if hidden.strip() else ():
        for start, end in list(runs_of_digits(stream)):
            digits = read_digits(run := stream[start:end])
            is_part = len(digits) > 2 or (len(run) == 2 and _one_by_one(run))
            is_year = YEAR.fullmatch(digits) and not _one_by_one(run)
            if is_part and not is_year and digits in hidden and not is_amount(stream, start, end):
                mark(run, Kind.NUMBER)


def find_codes(stream: Stream) -> None:
    """Mark email and web addresses, postcodes, and references such as AB12345."""
    for index, token in enumerate(stream):
        word, before = token.word, stream[index - 1] if index else token
        if word.isalpha():
            if word in DOMAINS and before.word == "dot":
                mark(_spoken_address(stream, index), Kind.CODE)
        elif re.search(r"@|://|[a-z]\.[a-z]", word):
            mark([token], Kind.CODE)
        elif POSTCODE_END.fullmatch(word) and POSTCODE_START.fullmatch(before.word):
            mark([] if MEASURE.fullmatch(word) else [before, token], Kind.CODE)
        elif re.search("[a-z]", word) and not MEASURE.fullmatch(word):
            is_period = re.fullmatch(r"(?:fy|[qh]\d|\dq)\d+", word)  # such as FY2020
            if sum(map(str.isdecimal, word)) > 2 and not is_period:
                mark([token], Kind.CODE)


def _spoken_address(stream: Stream, end: int) -> Iterator[Token]:
    """Yield "example", "lee" and "ann" of "ann dot lee at example dot com"."""
    in_domain, wanted = True, True
    for token in reversed(stream[max(0, end - 30) : end - 1]):
        if token.word in IN_AN_EMAIL_ADDRESS and (in_domain or token.word != "at"):
            in_domain, wanted = in_domain and token.word != "at", True
        elif token.could_name or len(token.word) == 1 or _is_digits(token):
            if not wanted and token.tag.startswith("VB"):
                return
            wanted = False
            yield token
        else:
            return
