"""Greedy search on a CPU. It keeps the attention that times the words, so it needs one pass."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from talkprint.asr.backends.whisper import networks
from talkprint.asr.backends.whisper.search import Hypothesis, Rules, Spectrogram
from talkprint.asr.whisper_timing import token_starts
from talkprint.asr.whisper_words import MAX_TOKENS
from talkprint.pretrained.onnx_sessions import job_threads
from talkprint.pretrained.weights import Weights


@dataclass
class _Row:
    """One window's progress."""

    steps: int  # how many of the encoder's are sound
    tokens: list[int] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)
    scores: list[np.ndarray] = field(default_factory=list)


class GreedySearch:
    """A window's result does not depend on its batch, which only shares the reading of weights."""

    batch_invariant = True

    def __init__(
        self, weights: Weights, rules: Rules, alignment_heads: Sequence[Sequence[int]]
    ) -> None:
        self._rules, self.workers = rules, job_threads()
        self._encode = networks.encoder(weights)
        self._step = networks.decoder(weights, alignment_heads)

    def __call__(self, windows: list[Spectrogram]) -> list[Hypothesis]:
        rows = [_Row(window.frames // 2) for window in windows]
        self._decode(rows, self._heard(windows))
        return list(map(self._timed, rows))

    def _heard(self, windows: list[Spectrogram]) -> list[np.ndarray]:
        batch: list[np.ndarray] = []
        for number, window in enumerate(windows):
            parts = self._encode(mel=window.mel)
            batch = batch or [np.empty((len(windows), *part.shape), np.float32) for part in parts]
            for whole, part in zip(batch, parts, strict=True):
                whole[number] = part
        return batch

    def _decode(self, rows: list[_Row], heard: list[np.ndarray]) -> None:
        rows, prompt = rows.copy(), [*self._rules.start, self._rules.no_timestamps]
        said = [heard[1][:, :, :0]] * len(heard)  # shaped like the values, but empty
        for position in range(len(prompt) + MAX_TOKENS):
            latest = [row.tokens[-1] if row.tokens else prompt[position] for row in rows]
            logits, scores, *said = self._step(
                tokens=np.array(latest),
                position=np.array([position]),
                **{f"heard_{n}": part[: len(rows)] for n, part in enumerate(heard)},
                **{f"said_{n}": part[: len(rows)] for n, part in enumerate(said)},
            )
            for number in reversed(range(len(rows))):
                row = rows[number]
                row.scores.append(scores[number, :, : row.steps])
                if position >= len(prompt) - 1 and not self._extend(row, logits[number]):
                    last = len(rows) - 1  # it takes the finished row's place, so that little moves
                    for part in *heard, *said:
                        part[number] = part[last]
                    rows[number] = rows[last]
                    rows.pop()
            if not rows:
                return

    def _extend(self, row: _Row, logits: np.ndarray) -> bool:
        """Add the best token to the row, unless its text ends here."""
        rules, allowed = self._rules, logits.copy()
        allowed[rules.suppressed] = -np.inf
        if not row.tokens:
            allowed[rules.suppressed_first] = -np.inf
        token = int(allowed[: rules.end + 1].argmax())
        if token == rules.end or len(row.tokens) == MAX_TOKENS:
            return False
        odds = np.exp(logits[: rules.end] - logits[: rules.end].max())
        row.tokens.append(token)
        row.probabilities.append(float(odds[token] / odds.sum()))
        return True

    def _timed(self, row: _Row) -> Hypothesis:
        bounds = token_starts(np.stack(row.scores), skipped=len(self._rules.start))
        return Hypothesis(row.tokens, bounds.tolist(), row.probabilities)
