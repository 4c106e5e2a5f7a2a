"""The closed classes of English words that the rules refer to."""

from functools import cache

from talkprint.text.english.word_classes import FILLER, NEGATING_WORDS


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOUNDS_OF_YES = words("yeah yep yup yea yah uh-huh um-hum mm-hmm mm-hm mhm mmhmm")
SOUNDS_OF_NO = words("nope nah huh-uh uh-uh hum-um mm-mm")
NEGATIONS = NEGATING_WORDS | SOUNDS_OF_NO | {"n't"}
INTERJECTIONS = (SOUNDS_OF_YES | SOUNDS_OF_NO) | words("""
    hi hello hey bye goodbye bye-bye thanks thank please sorry yes okay ok alright
    oh ohh ooh aw wow whoa huh gosh gee jeez geez god lord cheers welcome congrats oops whoops yay
    uh-oh sir madam ma'am ha haha
""")
FUNCTION_WORDS = (NEGATIONS | INTERJECTIONS) | words("""
    a an the this that these those some any all both each every another other such i me my mine
    myself you your yours we us our ours he him his she her hers it its they them their theirs who
    whom whose what which when where why how there here and or but so because if as than though
    although while since until of in on at to for from with by about into over under after before
    up down out off through between again also just very too then now well like am is are was were
    be been being do does did have has had can ca could would should shall might must wo ai 's 'm
    're 've 'll 'd today tomorrow yesterday everyone everybody anyone anybody someone something
    anything everything actually anyway however maybe gonna wanna gotta let
""")
HONORIFICS = words("mr mister mrs missus ms")  # they count as part of a name
TITLES = words("mr mister mrs missus ms miss dr doctor prof professor nurse officer uncle aunt")
MONTHS = tuple(
    "january february march april may june july august september october november december".split()
)
SHORT_MONTHS = words("jan feb mar apr jun jul aug sep sept oct nov dec")
WEEKDAYS = words("monday tuesday wednesday thursday friday saturday sunday")
# These are capitalised, but name no person, place or organisation.
NOT_NAMES = (WEEKDAYS | {f"{day}s" for day in WEEKDAYS}) | words("""
    christmas xmas easter thanksgiving halloween ramadan hanukkah bible internet covid coronavirus
    english american americans british french german spanish italian chinese japanese mexican indian
    european asian african russian democrat democrats republican republicans catholic protestant
    jewish muslim tv tvs pc pcs cd cds dvd vcr usb lcd led gps pdf sms atm pin id am pm ac diy faq
    ceo cfo coo cto vp hr it pr gp mri ct ecg hiv aids dna iq phd gaap ebitda ebit eps ipo gdp vat
    r&d q&a m&a sg&a a&e asap
""")
# The endings of generic medicines' names, which are too rare for the lexicon.
DRUGS = tuple(
    "olol pril sartan statin mycin cillin cycline oxacin azole dipine semide oxetine oprim".split()
)

DIGITS = tuple("zero one two three four five six seven eight nine".split())
TEENS = tuple(
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
)
TENS = tuple("twenty thirty forty fifty sixty seventy eighty ninety".split())
NUMBER_WORDS = {word: str(value) for value, word in enumerate(DIGITS + TEENS)} | {
    word: f"{value}0" for value, word in enumerate(TENS, start=2)
}
SCALES = words("hundred thousand million billion trillion")
ORDINALS = tuple(
    """
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth
    """.split()
)


@cache
def is_filler(word: str) -> bool:
    """Unlike the scorer, take "mhm" for a word, since it can answer a question."""
    return bool(FILLER.fullmatch(word)) and word not in SOUNDS_OF_YES


def is_number(word: str) -> bool:
    return word[:1].isdecimal() or word in NUMBER_WORDS or word in SCALES or word in ORDINALS
