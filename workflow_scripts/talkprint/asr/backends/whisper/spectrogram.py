"""Whisper's log-mel spectrogram, with the same bits on any number of threads."""

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.lib.stride_tricks import sliding_window_view

from talkprint.audio import Samples

RATE, FRAME, HOP = 16_000, 400, 160
DECADES = 8  # of power that are kept, below the loudest cell
# NumPy stays in single precision, which is thrice as quick, only in a transform that it scales.
UNSCALING_TAPER = (FRAME * np.hanning(FRAME + 1)[:-1]).astype(np.float32)


class LogMel:
    """BLAS would round the filters' product by its threads, so each band sums its own few bins."""

    def __init__(self, bands: int) -> None:
        filters = FeatureExtractor.get_mel_filters(RATE, FRAME, bands).astype(np.float32)
        self._bands = [(row.nonzero()[0][0], np.trim_zeros(row)) for row in filters]

    def __call__(self, samples: Samples, frames: int) -> np.ndarray:
        """Return so many frames, by band and frame. Those after the samples are silence."""
        followed = np.pad(samples, (0, 2 * FRAME))
        cut = sliding_window_view(np.pad(followed, FRAME // 2, "reflect"), FRAME)[::HOP]
        spectra = np.fft.rfft(cut * UNSCALING_TAPER, norm="forward")
        power = np.ascontiguousarray(np.abs(spectra).T) ** 2
        mel = [np.einsum("b,bf->f", w, power[first : first + len(w)]) for first, w in self._bands]
        levels = np.log10(np.maximum(mel, 1e-10))
        scaled = (np.maximum(levels, levels.max() - DECADES)[:, :frames] + 4) / 4
        return np.pad(scaled, ((0, 0), (0, frames - scaled.shape[1])), "edge")
