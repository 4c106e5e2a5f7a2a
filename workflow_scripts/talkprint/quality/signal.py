"""Mel-frequency cepstral coefficients (MFCCs) and energy as in Kaldi, and pitch from Praat."""

from functools import cache

import kaldi_native_fbank as kaldi
import numpy as np
import parselmouth
from numpy.lib.stride_tricks import sliding_window_view

from talkprint.asr.recogniser import padded
from talkprint.audio import Samples
from talkprint.quality.acoustics import FRAME_SHIFT_SECONDS, Floats

FRAME_SECONDS = 0.02
CEPSTRA, BANDS, LIFTER, PRE_EMPHASIS = 12, 23, 22, 0.97  # all but the first are Kaldi's defaults
FRAMES_AT_ONCE = 256
FAINT = 0.02  # of the peak; Praat's silence threshold makes any frame below this unvoiced
PITCH_WINDOW_FRAMES = 4
PITCH_FLOOR, PITCH_CEILING = 75, 500  # Hz
SHORTEST_SECONDS = 0.1  # Praat needs three periods of the lowest pitch


def analyse(samples: Samples, rate: int) -> dict[str, Floats]:
    """Return the mean MFCCs, and each frame's log energy and pitch."""
    samples = padded(samples, rate, SHORTEST_SECONDS)
    mfcc, energy = _mfcc_and_energy(samples, rate)
    centres = np.arange(len(energy)) * FRAME_SHIFT_SECONDS + FRAME_SECONDS / 2
    pitch = parselmouth.Sound(_hushed(samples, rate), rate).to_pitch_ac(
        FRAME_SHIFT_SECONDS, PITCH_FLOOR, pitch_ceiling=PITCH_CEILING
    )
    nearest = np.clip(((centres - pitch.x1) / pitch.dx).round().astype(int), 0, pitch.nx - 1)
    return {
        "mfcc": mfcc,
        "energy": energy,
        "pitch": pitch.selected_array["frequency"][nearest].astype(np.float32),
    }


def _hushed(samples: Samples, rate: int) -> Samples:
    """Silence the faint stretches, where Praat would try many pitches only to reject them all."""
    size, hushed = int(FRAME_SHIFT_SECONDS * rate), samples - samples.mean()
    peaks = np.maximum.reduceat(np.abs(hushed), range(0, len(samples), size))
    near = np.ones(2 * PITCH_WINDOW_FRAMES + 1)
    loud = np.convolve(peaks >= FAINT * peaks.max(), near, "same") > 0
    return hushed * np.repeat(loud, size)[: len(samples)]


def _mfcc_and_energy(samples: Samples, rate: int) -> tuple[Floats, Floats]:
    """Kaldi's own extractor takes one frame at a time, and four times as long."""
    window, banks, cosines = _transforms(rate)
    scaled = samples * np.float32(2**15)  # Kaldi expects 16-bit values
    frames = sliding_window_view(scaled, len(window))[:: int(FRAME_SHIFT_SECONDS * rate)]
    energies, log_bands = [], np.zeros(BANDS)
    for first in range(0, len(frames), FRAMES_AT_ONCE):
        part = frames[first : first + FRAMES_AT_ONCE]
        part = part - part.mean(axis=1, keepdims=True)
        energies.append(np.einsum("ij,ij->i", part, part))
        part[:, 1:] -= PRE_EMPHASIS * part[:, :-1]  # the window is 0 at the first sample
        spectra = np.fft.rfft(part * window, 2 * (len(banks) - 1))
        bands = (np.square(spectra.real) + np.square(spectra.imag)) @ banks
        log_bands += np.log(np.maximum(bands, np.finfo(np.float32).eps)).sum(axis=0, dtype=float)
    energy = np.log(np.maximum(np.concatenate(energies), 1))  # digital silence is 0, not an outlier
    return (log_bands @ cosines / len(frames)).astype(np.float32), energy


@cache
def _transforms(rate: int) -> tuple[Floats, Floats, np.ndarray]:
    """Return a frame's window, and the matrices from its spectrum to bands, and on to cepstra."""
    framing, bands = kaldi.FrameExtractionOptions(), kaldi.MelBanksOptions()
    framing.samp_freq, framing.frame_length_ms, bands.num_bins = rate, 1000 * FRAME_SECONDS, BANDS
    window = np.array(kaldi.FeatureWindowFunction(framing).window, np.float32)
    orders = np.arange(1, 1 + CEPSTRA)
    cosines = np.sqrt(2 / BANDS) * np.cos(np.outer(np.arange(BANDS) + 0.5, orders) * np.pi / BANDS)
    lifter = 1 + LIFTER / 2 * np.sin(np.pi * orders / LIFTER)
    return window, kaldi.MelBanks(bands, framing).get_matrix().T, cosines * lifter
