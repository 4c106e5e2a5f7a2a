"""Synthetic speech in which a word is a tone. A wrong rate, channel or offset changes the words."""

import numpy as np

PITCHES = {"red": 500, "green": 1000, "blue": 1700, "grey": 2600}
STEP_SECONDS, TONE_SECONDS = 0.4, 0.24  # a word starts 0.08 s into its step


def say(text, rate):
    words = [word for word in text.split() if word in PITCHES]
    time = np.arange(round(TONE_SECONDS * rate)) / rate
    envelope = np.minimum(1, np.minimum(time, time[::-1]) / 0.02)
    margin = round((STEP_SECONDS - TONE_SECONDS) / 2 * rate)
    tones = (0.3 * envelope * np.sin(2 * np.pi * PITCHES[word] * time) for word in words)
    return np.concatenate([[], *(np.pad(tone, margin) for tone in tones)]).astype(np.float32)


def hear(samples, rate):
    """Return each word with its start and end in seconds."""
    size = rate // 100
    loud = np.abs(samples[: len(samples) // size * size].reshape(-1, size)).max(axis=1) > 0.1
    edges = np.flatnonzero(np.diff(loud, prepend=False, append=False)).reshape(-1, 2)
    words = []
    for first, after in edges:
        tone = samples[first * size : after * size]
        pitch = np.abs(np.fft.rfft(tone)).argmax() * rate / len(tone)
        name = next((name for name, known in PITCHES.items() if abs(pitch - known) < 60), "noise")
        words.append((name, first / 100, after / 100))
    return words
