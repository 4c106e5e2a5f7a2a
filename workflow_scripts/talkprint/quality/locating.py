"""Give times to the turns of a transcript that has none, by aligning all of its words at once."""

import numpy as np

from talkprint.quality.alignment import align
from talkprint.quality.sound import Alphabet, Sound
from talkprint.text.normalize import words

MARGIN_SECONDS = 0.4


def locate(texts: list[str], sound: Sound, alphabet: Alphabet) -> list[tuple[float, float]]:
    """Return each turn's start and end. Neighbours share the pause between them."""
    spoken = [words(text) for text in texts]
    everything = [word for turn in spoken for word in turn]
    spans = align(everything, sound.emissions, alphabet, sound.duration).spans
    halfway = [0, *(spans[:-1, 1] + spans[1:, 0]) / 2, sound.duration]
    times, first = [], 0
    for after in np.cumsum([len(turn) for turn in spoken]):
        start = end = halfway[first]
        if after > first:
            start = max(start, spans[first, 0] - MARGIN_SECONDS)
            end = min(halfway[after], spans[after - 1, 1] + MARGIN_SECONDS)
        times.append((round(float(start), 2), round(float(end), 2)))
        first = after
    return times
