"""Let a speaker keep a few common hedges, which carry some meaning, in some calls only.

If a phrase stays in half of the calls, half of its uses are kept, but only a quarter of the pairs
of calls can be matched by it. No attacker can undo that, even one who knows the method.
"""

import random
from collections import Counter

from talkprint.anonymization.style.editing import phrases

WORDS_PER_USE = 100
# The more a phrase says about its speaker, the lower is its chance of staying in a call.
_CHANCES = {
    1.0: """
        pretty, fairly, definitely, absolutely, completely, totally, a little bit, lots of, gotten,
        let us see, pretty much
    """,
    0.85: "kind of, real, of course",
    0.55: "i guess, actually, basically, in fact",
}
CHANCES = {phrase: chance for chance, group in _CHANCES.items() for phrase in phrases(group)}


class Ration:
    """The uses of each phrase that one speaker has left in one call."""

    def __init__(self, words: int, rng: random.Random) -> None:
        kept = (phrase for phrase, chance in CHANCES.items() if rng.random() < chance)
        self._left = Counter(dict.fromkeys(kept, words // WORDS_PER_USE))

    def allows(self, phrase: str) -> bool:
        self._left[phrase] -= 1
        return self._left[phrase] >= 0
