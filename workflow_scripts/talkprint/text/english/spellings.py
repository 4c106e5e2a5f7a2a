"""One spelling for each English word that has several."""

import re
from functools import cache


def _table(entries: str) -> dict[str, str]:
    """Read entries such as "okay: ok okey", which map each variant to the words before it."""
    pairs = (entry.split(":") for entry in entries.split(","))
    return {variant: chosen.strip() for chosen, variants in pairs for variant in variants.split()}


_VARIANTS = _table(
    """okay: ok okey, all right: alright, oh: ohh, yep: yup, till: til, through: thru,
    though: tho, because: cuz coz, a while: awhile, forty: fourty, zero: nought,
    mister: mr, missus: mrs, doctor: dr, professor: prof, junior: jr, versus: vs,
    et cetera: etc etcetera, going to: gonna, want to: wanna, got to: gotta, kind of: kinda,
    sort of: sorta, out of: outta, let me: lemme, give me: gimme, do not know: dunno,
    would have: woulda, could have: coulda, should have: shoulda, you all: y'all,
    you know: y'know, come on: c'mon, let us: let's, can not: cannot can't, will not: won't,
    shall not: shan't, cafe: café, naive: naïve, cliche: cliché, fiance: fiancé,
    fiancee: fiancée, adviser: advisor, advisers: advisors, donut: doughnut,
    donuts: doughnuts, whiskey: whisky, archeology: archaeology, flier: flyer,
    focused: focussed, acknowledgment: acknowledgement"""
)
# Compounds that are written open, hyphenated or closed with one meaning. They are opened, since
# that needs no look at the neighbours. Those such as "everyday" and "maybe" are not among them.
_COMPOUNDS = """
any-more back-ache back-end back-up bed-time break-down break-even build-up care-giver cash-flow
cell-phone check-in check-list check-out check-up child-care clean-up cut-off data-base data-set
day-care day-time decision-making drop-off e-book e-commerce e-mail ear-ache end-point face-mask
feed-back flare-up follow-up front-end front-line full-time good-bye hand-out hay-fever head-ache
head-count health-care heart-beat heart-burn help-line home-page house-work life-style life-time
light-headed line-up lock-down log-in log-on log-out long-standing long-term lunch-time
market-place mid-day mind-set night-time off-line off-site on-going on-line on-site pain-killer
part-time pay-check pay-off pay-out pick-up post-code ramp-up real-time road-map roll-out room-mate
set-up short-term shut-down sign-up slow-down smart-phone stand-alone start-up stomach-ache
take-away take-out time-frame time-line time-out tooth-ache touch-screen trade-off turn-around
user-name voice-mail web-cast web-page web-site week-day week-end well-being wi-fi work-day
work-flow work-force work-load work-out work-place work-up write-down write-off x-ray year-end
zig-zag zip-code
""".split()
_OPENED = {
    compound.replace("-", "") + ending: compound.replace("-", " ") + ending
    for compound in _COMPOUNDS
    for ending in ("", "s", "ed", "ing", "ness")
}
# Whisper's list pairs these with another word, another unit, or a misprint.
_NOT_SPELLINGS = "groyne groynes pummelled pummelling snowploughs tonne tonnes tranquilly".split()
# British patterns, for the words that the list lacks.
_BRITISH = {
    r"(?<=\w{3}(?:al|an|ar|er|et|il|im|it|on|or))is(?=(?:e|es|ed|ers?|ing|ations?)$)": "iz",
    r"(?<=h)ae(?=m)|(?<=\w)ae(?=mi[ac])|(?<=p)ae(?=di)|(?<=rrh)oe|^oe(?=soph|dem|stro)": "e",
}
_MAY_BE_BRITISH = re.compile("is|ae|oe")


@cache
def _american() -> dict[str, str]:
    from whisper_normalizer.english import EnglishSpellingNormalizer

    listed = EnglishSpellingNormalizer().mapping.items()
    return {british: american for british, american in listed if british not in _NOT_SPELLINGS}


def usual_spelling(word: str) -> str:
    """Return the word or words that stand for a lower-case word and all its variants."""
    if word in _VARIANTS:
        return _VARIANTS[word]
    word = _american().get(word, word)
    for pattern, american in _BRITISH.items() if _MAY_BE_BRITISH.search(word) else ():
        word = re.sub(pattern, american, word)
    return _OPENED.get(word, word)
