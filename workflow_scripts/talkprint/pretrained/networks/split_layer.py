"""wav2vec2's second convolution, which is half of the front end's work, in two cheap parts.

It takes gelu(z) of the first layer's output z, and gelu(z) = z / 2 + even(z). The linear part needs
only the few samples behind z, so it stays exact. Many channels have nearly the same even part, as
their filters are alike but for the sign. So only some are computed, and stand in for the others.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from talkprint.pretrained.networks.graph import SMOOTHING, TINY, Floats, Graph, Value

Doubles = NDArray[np.float64]
UNEXPLAINED = 1e-4  # the share of the even parts' effect that the chosen channels may miss
CHANNEL_STEP = 32  # the matrix products are quickest for a multiple of this
RIDGE = 1e-4  # keeps alike channels from large weights that cancel, and that 8 bits cannot hold
NOISES, SOUNDS_PER_NOISE, SOUND_SAMPLES = 48, 8, 400


def varied_noises() -> Iterator[Floats]:
    """Yield runs of sounds that differ in loudness and spectrum, half of them as on a telephone."""
    rng, bands = np.random.default_rng(0), np.linspace(0, 1, 9)
    frequencies = np.linspace(0, 1, SOUND_SAMPLES // 2 + 1)
    for number in range(NOISES):
        levels = rng.normal(0, 12, (SOUNDS_PER_NOISE, len(bands))) - rng.uniform(0, 60) * bands
        levels -= rng.uniform(0, 40, (SOUNDS_PER_NOISE, 1))
        decibels = np.array([np.interp(frequencies, bands, sound) for sound in levels])
        decibels -= 60 * (number % 2) * (frequencies > rng.uniform(0.42, 0.5))
        white = np.fft.rfft(rng.standard_normal((SOUNDS_PER_NOISE, SOUND_SAMPLES)))
        noise = np.fft.irfft(white * 10 ** (decibels / 20)).ravel()
        yield (noise / noise.std()).astype(np.float32)


class SplitLayer:
    def __init__(
        self, weight: Floats, following: Floats, examples: Iterable[tuple[Floats, Floats]]
    ) -> None:
        """`following` is the next layer's weight. An example is the first layer's two factors."""
        moments = _second_moments(examples)
        effects = np.square(following).sum(axis=(0, 2)) @ np.square(weight).sum(axis=2)
        self._chosen = chosen = telling_channels(moments, effects)
        own = moments[np.ix_(chosen, chosen)]
        stand_ins = np.linalg.solve(own + np.diag(RIDGE * own.diagonal() + TINY), moments[chosen])
        self._taps = np.ascontiguousarray(weight.transpose(2, 1, 0))  # by input, by output
        taps = stand_ins.astype(np.float32) @ self._taps
        # As in SmoothQuant, a loud channel is turned down, and its weights up.
        loudness, strength = own.diagonal() + TINY, np.square(taps).mean(axis=(0, 2)) + TINY
        self._scales = np.sqrt(loudness**SMOOTHING / strength ** (1 - SMOOTHING)).astype(np.float32)
        self._even_weight = (taps * self._scales[:, None]).reshape(-1, len(weight)).T
        graph = Graph({}, int8=False)  # it keeps to one thread, which NumPy's product would not
        filters = graph.input("filters", np.float32, "samples", weight.shape[1])
        self._through_taps = graph.compile(graph.op("MatMul", filters, self._taps / 2), threads=1)

    def factors(self, filters: Floats) -> dict[str, Floats]:
        """Return the network's inputs that depend on a clip's filters."""
        linear = self._through_taps(filters=filters).reshape(-1, self._taps.shape[2])
        return {"filters": filters.take(self._chosen, axis=1) / 2**0.5, "linear": linear}

    def convolve(self, graph: Graph, patches: Value, filtered: Value, stride: int) -> Value:
        kernel, _, outputs = self._taps.shape
        even = graph.op("Mul", _even_part(graph, filtered), 2**-0.5 / self._scales)
        y = graph.unsigned_product(graph.windows(even, kernel, stride), self._even_weight)
        linear = graph.input("linear", np.float32, "samples", outputs)
        return graph.op("Gemm", graph.windows(patches, kernel, stride), linear, y)


def _even_part(graph: Graph, x: Value) -> Value:
    """Take z / √2, and return even(z) * √2."""
    return graph.op("Mul", x, graph.op("Erf", x))


def _second_moments(examples: Iterable[tuple[Floats, Floats]]) -> Doubles:
    graph = Graph({}, int8=False)
    even = _even_part(graph, graph.input("x", np.float32, "patches", "channels"))
    network = graph.compile(graph.op("Gemm", even, even, transA=1), threads=1)
    return np.sum(
        [network(x=patches @ filters / 2**0.5) for patches, filters in examples], 0, float
    )


def telling_channels(moments: Doubles, effects: Floats) -> list[int]:
    """Choose the channel that those so far predict worst, until they predict all well enough.

    This is a Cholesky decomposition with pivoting. `effects` weights each channel's error.
    """
    left, explained = moments.diagonal().copy(), np.zeros_like(moments)
    allowed, chosen = UNEXPLAINED * (left @ effects), list[int]()
    while len(chosen) < len(left) and (left @ effects > allowed or len(chosen) % CHANNEL_STEP):
        errors = left * effects
        errors[chosen] = -1
        worst = int(errors.argmax())
        if left[worst] > 0:
            new = (moments[worst] - explained[:, worst] @ explained) / np.sqrt(left[worst])
            explained[len(chosen)], left = new, np.maximum(left - np.square(new), 0)
        chosen.append(worst)
    return chosen
