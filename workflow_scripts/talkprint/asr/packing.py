"""Fill a recogniser's windows with the turns of one side, and return each word to its turn."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from talkprint.asr.recogniser import WINDOW_SECONDS, Word
from talkprint.audio import Samples

GAP_SECONDS = 0.4  # silence between turns, wider than the usual error in a word's time
LAST_SOUND_SECONDS = 0.1
RETRY_SECONDS = 3  # less is often a click or a breath, on which Whisper invents words
FEWEST_WORDS_A_SECOND = 1  # people say about three


@dataclass(frozen=True)
class Clip:
    """A turn's audio, or one piece of a turn that is longer than a window."""

    turn: int
    start: float  # seconds into the recording
    samples: Samples


@dataclass(frozen=True)
class Window:
    clips: list[Clip]
    rate: int

    @property
    def samples(self) -> Samples:
        gap = np.zeros(round(GAP_SECONDS * self.rate), dtype=np.float32)
        return np.concatenate([part for clip in self.clips for part in (gap, clip.samples)][1:])

    @property
    def seconds(self) -> float:
        """The length of the clips, without the gaps."""
        return sum(len(clip.samples) for clip in self.clips) / self.rate

    @cached_property
    def _bounds(self) -> NDArray[np.float64]:
        """The second at which each clip starts in the window, and that at which it ends."""
        lengths = np.array([len(clip.samples) / self.rate for clip in self.clips])
        ends = np.cumsum(lengths + GAP_SECONDS) - GAP_SECONDS
        return np.stack([ends - lengths, ends])

    def _clips_of(self, words: list[Word]) -> NDArray[np.intp]:
        """Find the clip nearest each word's last sound.

        Its start says little: Whisper's alignment gives a word the whole pause or noise before it.
        """
        starts, ends = self._bounds
        moments = np.array([max(w.start, w.end - LAST_SOUND_SECONDS) for w in words])[:, None]
        return np.maximum(starts - moments, moments - ends).argmin(axis=1)

    def unpack(self, words: list[Word]) -> Iterator[tuple[int, Word]]:
        """Yield each word with its turn, timed from the start of the recording."""
        own = self._clips_of(words)
        first, last = self._bounds[:, own]
        inside = np.clip([[w.start for w in words], [w.end for w in words]], first, last) - first
        times = (inside + [self.clips[index].start for index in own]).round(3).tolist()
        for word, index, start, end in zip(words, own, *times, strict=True):
            yield self.clips[index].turn, replace(word, start=start, end=end)

    def halves_if_sparse(self, words: list[Word]) -> list["Window"]:
        """Return the two halves, if a few words were stretched over all of this speech.

        Whisper sometimes gives a stock phrase for a whole window, yet decodes its halves well.
        """
        seconds = self.seconds
        sparse = seconds >= RETRY_SECONDS and 0 < len(words) < FEWEST_WORDS_A_SECOND * seconds
        if not sparse or len(self.clips) == 1 or self.undecoded_tail(words):
            return []
        middle = len(self.clips) // 2
        return [Window(half, self.rate) for half in (self.clips[:middle], self.clips[middle:])]

    def undecoded_tail(self, words: list[Word]) -> list["Window"]:
        """Return a window of the clips after the last word, if decoding stopped early."""
        rest = Window(self.clips[self._clips_of(words).max(initial=0) + 1 :], self.rate)
        return [rest] if rest.seconds >= RETRY_SECONDS else []


def pack(clips: list[Clip], rate: int) -> list[Window]:
    """Fill windows with one side's clips, in order."""
    windows: list[Window] = []
    room = 0
    for clip in clips:
        if len(clip.samples) > room or not windows:
            windows.append(Window([], rate))
            room = WINDOW_SECONDS * rate
        windows[-1].clips.append(clip)
        room -= len(clip.samples) + round(GAP_SECONDS * rate)
    return windows
