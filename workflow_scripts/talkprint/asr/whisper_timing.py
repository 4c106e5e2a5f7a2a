"""Time Whisper's tokens from where its decoder looked in the audio, as OpenAI's code does."""

import numpy as np
from numpy.typing import NDArray

SECONDS_PER_STEP = 0.02  # of the encoder, which takes two frames of the spectrogram at a step
SMOOTHED_STEPS = 7


def token_starts(scores: NDArray[np.float32], skipped: int) -> NDArray[np.floating]:
    """Return the second at which each token starts, but for the first `skipped`.

    `scores` are those of cross-attention before its softmax, by token, alignment head and step.
    """
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    standard = (weights[skipped:] - weights.mean(axis=0)) / (weights.std(axis=0) + 1e-20)
    return first_steps(running_median(standard).mean(axis=1)) * SECONDS_PER_STEP


def running_median(values: NDArray[np.float32], width: int = SMOOTHED_STEPS) -> NDArray[np.float32]:
    """Smooth the last axis. Sorting by exchanges of whole arrays is far quicker than np.median."""
    margins = [(0, 0)] * (values.ndim - 1) + [(width // 2, width // 2)]
    padded = np.pad(values, margins, "reflect")
    rows = [padded[..., shift : shift + values.shape[-1]] for shift in range(width)]
    for sweep in range(width):
        for n in range(sweep % 2, width - 1, 2):
            pair = rows[n : n + 2]
            rows[n : n + 2] = np.minimum(*pair), np.maximum(*pair)
    return rows[width // 2]


def first_steps(match: NDArray[np.float32]) -> NDArray[np.intp]:
    """Find the column at which the best path from corner to corner enters each row.

    This is dynamic time warping, a row at a time: the best sum up to a cell is the row's own
    running sum, plus the best gain of entering the row at any column so far.
    """
    through = np.cumsum(match, axis=1, dtype=np.float64)
    before = through - match
    best, gains, rows = through[0], [], [through[0]]
    for row in range(1, len(match)):
        gains.append(np.maximum(best, np.r_[-np.inf, best[:-1]]) - before[row])
        best = through[row] + np.maximum.accumulate(gains[-1])
        rows.append(best)
    firsts, last = np.zeros(len(match), np.intp), match.shape[1] - 1
    for row in range(len(match) - 1, 0, -1):
        firsts[row] = first = int(gains[row - 1][: last + 1].argmax())
        above = rows[row - 1]
        last = first - 1 if first and above[first - 1] > above[first] else first
    return firsts
