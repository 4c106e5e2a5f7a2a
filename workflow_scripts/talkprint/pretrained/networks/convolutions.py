"""The front end of wav2vec2: convolutions that turn samples into frames, as matrix products.

In 8 bits they would add word errors, since a few channels are ten times louder than the others and
drown them in rounding noise. So the loudest eighth of each layer's channels stays in float32.
After a group norm, the first two layers are cheaper still: see `split_layer`.
"""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkprint.pretrained.networks.graph import Floats, Graph, Value
from talkprint.pretrained.networks.split_layer import SplitLayer, varied_noises
from talkprint.pretrained.weights import Weights

LAYER = "feature_extractor.conv_layers.{}"
FRAMES_PER_CHUNK = 32  # fewer mean more calls, and more would not stay in the CPU's cache
EPSILON = 1e-5  # of the norms here, whatever the config says
BLOCKS = 8  # of channels, of which the first is the loudest
NOISE_SAMPLES = 16_000


class Convolutions:
    def __init__(self, weights: Weights, config: dict[str, Any], int8: bool) -> None:
        self._sizes = list(zip(config["conv_kernel"], config["conv_stride"], strict=True))
        self._by_group = config["feat_extract_norm"] == "group"
        kernels, strides = zip(*self._sizes[1:], strict=True)
        # In outputs of the first layer: from one frame to the next, and what one frame sees.
        self._hop = prod(strides)
        self._reach = 1 + sum((size - 1) * prod(strides[:n]) for n, size in enumerate(kernels))
        self._graph = Graph(weights, int8=False)
        self._split: SplitLayer | None = None
        if int8:
            self._graph = Graph(self._loudest_first(weights), int8=True)
        if int8 and self._by_group:
            second, third = (self._graph.weight(f"{LAYER.format(n)}.conv.weight") for n in (1, 2))
            self._split = SplitLayer(second, third, map(self._first_layer, varied_noises()))
        *_, frames = self._layers()
        self._network = self._graph.compile(frames, threads=1)

    def __call__(self, samples: Floats) -> Floats:
        patches, filters = self._first_layer(samples)
        factors = self._split.factors(filters) if self._split else {"filters": filters}
        step, overlap = FRAMES_PER_CHUNK * self._hop, self._reach - self._hop
        firsts = range(0, len(patches) - self._reach + 1, step)
        chunks = (patches[first : first + step + overlap] for first in firsts)
        return np.concatenate([self._network(patches=chunk, **factors) for chunk in chunks])

    def _first_layer(self, samples: Floats) -> tuple[Floats, Floats]:
        """Return its two factors. A group norm is folded in, as it follows from the samples."""
        kernel, stride = self._sizes[0]
        patches = sliding_window_view(samples, kernel)[::stride]
        filters = self._graph.weight(f"{LAYER.format(0)}.conv.weight")[:, 0].T
        if self._by_group:
            patches = patches - patches.mean(axis=0, dtype=np.float64)
            # Not through BLAS, which would start threads of its own, and round by their number.
            covariance = np.einsum("pi,pj->ij", patches, patches) / len(patches)
            variance = np.einsum("ic,ij,jc->c", filters, covariance, filters)
            gain = self._graph.weight(f"{LAYER.format(0)}.layer_norm.weight")
            shift = self._graph.weight(f"{LAYER.format(0)}.layer_norm.bias")
            filters = np.vstack([filters * gain / np.sqrt(variance + EPSILON), shift])
            patches = np.column_stack([patches, np.ones(len(patches))])
        return patches.astype(np.float32, order="C"), filters.astype(np.float32, order="C")

    def _layers(self) -> Iterator[Value]:
        graph = self._graph
        patches = graph.input("patches", np.float32, "patches", "taps")
        x = graph.op("MatMul", patches, graph.input("filters", np.float32, "taps", "channels"))
        for number, (_, stride) in enumerate(self._sizes):
            layer = LAYER.format(number)
            if self._split and number == 0:
                continue
            if self._split and number == 1:
                x = self._split.convolve(graph, patches, x, stride)
            elif number:
                x = _convolve(graph, x, graph.weight(f"{layer}.conv.weight"), stride)
            if number or not self._by_group:  # centring has removed the first layer's own bias
                x = graph.add_bias(x, f"{layer}.conv")
            if not self._by_group:
                x = graph.layer_norm(x, f"{layer}.layer_norm", EPSILON)
            yield (x := graph.gelu(x))

    def _loudest_first(self, weights: Weights) -> Weights:
        """Return the same model, with its inner channels sorted by their response to noise."""
        graph, (*inner, _) = self._graph, self._layers()
        powers = [graph.op("ReduceSumSquare", x, [0]) for x in inner]
        network = graph.compile_several(powers, threads=1)
        noise = np.random.default_rng(0).standard_normal(NOISE_SAMPLES, np.float32)
        patches, filters = self._first_layer(noise * np.linspace(0, 1.7, len(noise), dtype="f4"))
        weights = dict(weights)
        for number, [power] in enumerate(network(patches=patches, filters=filters)):
            layer, following = LAYER.format(number), f"{LAYER.format(number + 1)}.conv.weight"
            order = np.argsort(-power, kind="stable")
            weights |= {n: w[order] for n, w in weights.items() if n.startswith(f"{layer}.")}
            weights[following] = weights[following][:, order]
        return weights


def _convolve(graph: Graph, x: Value, weight: Floats, stride: int) -> Value:
    outputs, inputs, kernel = weight.shape
    taps = weight.transpose(0, 2, 1).reshape(outputs, kernel, BLOCKS, -1)
    stop = graph.op("Sub", graph.op("Squeeze", graph.op("Shape", x, end=1)), kernel - 1)
    firsts = graph.op("Mul", graph.op("Range", 0, stop, stride), BLOCKS)
    blocks = graph.op("Reshape", x, [-1, inputs // BLOCKS])

    def product(part: slice, exact: bool) -> Value:
        offsets = np.arange(kernel * BLOCKS).reshape(kernel, BLOCKS)[:, part].ravel()
        numbers = graph.op("Add", graph.op("Unsqueeze", firsts, [1]), offsets)
        windows = graph.op("Flatten", graph.op("Gather", blocks, numbers))
        return graph.product(windows, taps[:, :, part].reshape(outputs, -1), exact)

    return graph.op("Add", product(slice(1), exact=True), product(slice(1, None), exact=False))
