"""The frames of a pause are all alike, so an encoder can let one of them stand for a few."""

import numpy as np
from numpy.typing import NDArray

from talkprint.pretrained.networks.graph import Floats

Numbers = NDArray[np.int64]
# A frame is quiet only if both hold. So neither a soft voice nor speech in noise is a pause.
ABOVE_NOISE_DB, BELOW_SPEECH_DB = 15, 20
NOISE_AND_SPEECH_PERCENTILES = 10, 95
MARGIN_FRAMES = 4  # a pause starts this long after a sound, and ends this long before the next
ONE_IN = 4


def thinned(samples: Floats, frames: int, hop: int) -> tuple[Numbers, Numbers]:
    """Return the frames to keep, and for every frame the place among those of its stand-in."""
    levels = 10 * np.log10(samples[: frames * hop].reshape(frames, hop).var(axis=1) + 1e-12)
    noise, speech = np.percentile(levels, NOISE_AND_SPEECH_PERCENTILES)
    sounds = levels > min(noise + ABOVE_NOISE_DB, speech - BELOW_SPEECH_DB)
    keep = np.convolve(sounds, np.ones(2 * MARGIN_FRAMES + 1))[MARGIN_FRAMES:][:frames] > 0
    keep[::ONE_IN] = True
    kept = np.flatnonzero(keep)
    return kept, np.searchsorted((kept[:-1] + kept[1:]) / 2, np.arange(frames))
