"""The aligner: a CTC (connectionist temporal classification) model that emits letters."""

import time
from pathlib import Path

import numpy as np

from talkprint.asr import backend_of
from talkprint.asr.backends.transformers import TransformersSystem
from talkprint.asr.backends.transformers.ctc_words import GreedyCtc
from talkprint.asr.decoding import cut_call, decode_call
from talkprint.asr.recogniser import Word
from talkprint.audio import Samples
from talkprint.config import Device
from talkprint.errors import UserError
from talkprint.quality import signal
from talkprint.quality.acoustics import Alphabet, Floats, pack_emissions
from talkprint.storage.tables import Row
from talkprint.storage.transcript_cache import Transcript

MAX_SYMBOLS = 256  # a larger vocabulary holds word pieces, which cannot be aligned to letters


class Aligner:
    """A recogniser that also keeps its emissions: each frame's log probabilities."""

    fixed_window = False

    def __init__(self, system: TransformersSystem, folder: Path, device: Device) -> None:
        ctc = backend_of(system).load(system, folder, device)
        if not isinstance(ctc, GreedyCtc) or ctc.symbols.size > MAX_SYMBOLS:
            raise UserError(
                f"config, quality.aligner: {system.model} is not a character-level CTC model. "
                "Use one such as facebook/wav2vec2-base-960h."
            )
        self._ctc, self._device, self.rate = ctc, device, ctc.rate
        self._emissions: dict[bytes, Floats] = {}  # by the samples, as a batch is reordered

    @property
    def alphabet(self) -> Alphabet:
        symbols = self._ctc.symbols
        letters = {
            " " if symbol == symbols.delimiter else symbol.lower(): number
            for number, symbol in symbols.names.items()
            if len(symbol) == 1
        }
        return Alphabet(letters, symbols.blank, symbols.size)

    def decode(self, windows: list[Samples]) -> list[list[Word]]:
        words, emissions = zip(*self._ctc.decode_with_emissions(windows), strict=True)
        self._emissions |= zip((window.tobytes() for window in windows), emissions, strict=True)
        return list(words)

    def analyse_call(self, turns: list[Row]) -> tuple[list[Row], Transcript, float]:
        """Return a call's rows of `ACOUSTICS`, the aligner's transcript, and the CPU seconds."""
        started = time.process_time()
        self._emissions = {}
        clips = cut_call(turns, self.rate)
        batch_size = self._ctc.cpu_batch if self._device == "cpu" else 1
        transcript = decode_call(turns, self, False, batch_size, self._device, clips)
        clips_by_turn: list[list[Samples]] = [[] for _ in turns]
        for clip in clips:
            clips_by_turn[clip.turn].append(clip.samples)
        rows = []
        for turn, hypothesis, pieces in zip(turns, transcript.turns, clips_by_turn, strict=True):
            audio = np.concatenate([np.zeros(0, np.float32), *pieces])
            row = {name: x.tolist() for name, x in signal.analyse(audio, self.rate).items()}
            row["duration"] = len(audio) / self.rate
            row["emissions"] = b"".join(
                pack_emissions(self._emissions[p.tobytes()]) for p in pieces
            )
            row["heard"] = hypothesis["text"]
            rows.append(turn | row)
        return rows, transcript, time.process_time() - started
