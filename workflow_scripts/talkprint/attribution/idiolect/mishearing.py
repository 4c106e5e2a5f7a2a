"""Simulate recognition errors in whole sides at once, in the mix of the `simulated` backend."""

from collections.abc import Sequence

import numpy as np

from talkprint.asr.backends.simulated import DELETIONS, SUBSTITUTIONS, VOCABULARY
from talkprint.attribution.idiolect.speech import LEXICON, Speech

ERROR_RATE = 0.25
ZIPF = 1 / (np.arange(len(VOCABULARY)) + 10)


def with_errors(sides: Sequence[Speech], seed: int, rate: float = ERROR_RATE) -> list[Speech]:
    rng, wrong = np.random.default_rng(seed), np.array([LEXICON[word] for word in VOCABULARY])
    limits = rate * np.array([SUBSTITUTIONS, SUBSTITUTIONS + DELETIONS, 1])
    misheard = []
    for side in sides:
        fate = np.searchsorted(limits, rng.random(side.words), side="right")
        copies = np.array([1, 0, 2, 1])[fate]  # substituted, deleted, followed by another, or right
        ids = np.repeat(side.ids, copies)
        replaced = copies.cumsum()[(fate == 0) | (fate == 2)] - 1
        ids[replaced] = rng.choice(wrong, len(replaced), p=ZIPF / ZIPF.sum())
        misheard.append(Speech.in_turns(ids, np.repeat(side.turn_of_each_word, copies)))
    return misheard
