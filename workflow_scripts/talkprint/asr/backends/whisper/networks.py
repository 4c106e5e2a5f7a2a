"""Whisper's encoder and one step of its decoder, for ONNX Runtime, from a converted model."""

from collections.abc import Callable, Sequence
from itertools import count, takewhile

import numpy as np

from talkprint.pretrained.networks.graph import Floats, Graph, Value
from talkprint.pretrained.weights import Weights

EPSILON = 1e-5
Network = Callable[..., list[Floats]]


def _layers(graph: Graph, stack: str) -> list[str]:
    names = (f"{stack}.layer_{number}" for number in count())
    return list(takewhile(lambda name: graph.has(f"{name}.ffn.linear_0.weight"), names))


def _heads(graph: Graph, stack: str) -> tuple[int, int]:
    """Return the number of attention heads, and the width of each."""
    heads = int(graph.weight(f"{stack}.num_heads"))
    return heads, len(graph.weight(f"{stack}.layer_norm.weight")) // heads


def _project(graph: Graph, x: Value, block: str) -> Value:
    """Every block starts with a norm and a linear layer."""
    return graph.linear(graph.layer_norm(x, f"{block}.layer_norm", EPSILON), f"{block}.linear_0")


def _unfused(graph: Graph, x: Value, name: str, parts: int) -> list[Value]:
    """Apply each of the projections that the conversion fused, to spare splitting the result."""
    weights, biases = (np.split(graph.weight(f"{name}.{p}"), parts) for p in ("weight", "bias"))
    products = (graph.product(x, weight) for weight in weights)
    return [graph.op("Add", y, b) if b.any() else y for y, b in zip(products, biases, strict=True)]


def _feed_forward(graph: Graph, x: Value, layer: str) -> Value:
    wide = graph.gelu(_project(graph, x, f"{layer}.ffn"))
    return graph.op("Add", x, graph.linear(wide, f"{layer}.ffn.linear_1"))


def encoder(weights: Weights) -> Network:
    """The network takes a spectrogram, `mel`, and returns what each decoder layer attends to.

    That is its keys, by head, width and step, and then its values, by head, step and width.
    """
    graph = Graph(weights, int8=True)
    positions = graph.weight("encoder.position_encodings.encodings")
    heads, head_width = _heads(graph, "encoder")
    x = graph.op("Unsqueeze", graph.input("mel", np.float32, "bands", "frames"), [0])
    for stride in 1, 2:
        kernel = (graph.weight(f"encoder.conv{stride}.{part}") for part in ("weight", "bias"))
        x = graph.gelu(graph.op("Conv", x, *kernel, pads=[1, 1], strides=[stride]))
    x = graph.op("Transpose", graph.op("Squeeze", x, [0]))
    steps = graph.op("Shape", x, end=1)
    x = graph.op("Add", x, graph.op("Slice", positions, [0], steps))
    for layer in _layers(graph, "encoder"):
        normed = graph.layer_norm(x, f"{layer}.self_attention.layer_norm", EPSILON)
        parts = _unfused(graph, normed, f"{layer}.self_attention.linear_0", 3)
        mixed = graph.attention(parts, [1, -1, heads * head_width], heads)
        x = graph.op("Add", x, graph.linear(mixed, f"{layer}.self_attention.linear_1"))
        x = _feed_forward(graph, x, layer)
    x = graph.layer_norm(x, "encoder.layer_norm", EPSILON)
    heard = []
    for layer in _layers(graph, "decoder"):
        parts = _unfused(graph, x, f"{layer}.attention.linear_1", 2)
        for part, order in zip(parts, [(1, 2, 0), (1, 0, 2)], strict=True):
            by_head = graph.op("Reshape", part, [-1, *_heads(graph, "decoder")])
            heard.append(graph.op("Transpose", by_head, perm=order))
    return graph.compile_several(heard, threads=1)


def decoder(weights: Weights, alignment_heads: Sequence[Sequence[int]]) -> Network:
    """The network takes a batch's latest `tokens`, their `position`, `heard_N` and `said_N`.

    `heard` are the encoder's results, and `said` the keys and values of the earlier tokens. It
    returns the logits, the alignment heads' scores for each step of the audio, and the new `said`.
    """
    graph = Graph(weights, int8=True)
    embeddings = graph.weight("decoder.embeddings.weight")
    heads, head_width = _heads(graph, "decoder")
    width, scale = heads * head_width, head_width**-0.5
    tokens, position = (
        graph.input("tokens", np.int64, "batch"),
        graph.input("position", np.int64, 1),
    )
    placed = graph.op("Gather", graph.weight("decoder.position_encodings.encodings"), position)
    x = graph.op("Add", graph.op("Gather", embeddings, tokens), placed)

    def by_head(name: str, *shape: str | int) -> Value:
        return graph.input(name, np.float32, "batch", heads, *shape)

    def attend(x: Value, scores: Value, values: Value, output: str) -> Value:
        mixed = graph.op("MatMul", graph.op("Softmax", scores), values)
        return graph.op("Add", x, graph.linear(graph.op("Reshape", mixed, [-1, width]), output))

    looked, said = [], list[Value]()
    for number, layer in enumerate(_layers(graph, "decoder")):
        fused = _project(graph, x, f"{layer}.self_attention")
        fused = graph.op("Reshape", fused, [-1, 3, heads, 1, head_width])
        query, *latest = (graph.op("Gather", fused, index, axis=1) for index in range(3))
        for part in latest:
            earlier = by_head(f"said_{len(said)}", "earlier", head_width)
            said.append(graph.op("Concat", earlier, part, axis=2))
        keys = graph.op("Transpose", said[-2], perm=[0, 1, 3, 2])
        scores = graph.op("MatMul", graph.op("Mul", query, scale), keys)
        x = attend(x, scores, said[-1], f"{layer}.self_attention.linear_1")

        keys = by_head(f"heard_{2 * number}", head_width, "steps")
        values = by_head(f"heard_{2 * number + 1}", "steps", head_width)
        query = graph.op("Mul", _project(graph, x, f"{layer}.attention"), scale)
        scores = graph.op("MatMul", graph.op("Reshape", query, [-1, heads, 1, head_width]), keys)
        if aligned := [head for at, head in alignment_heads if at == number]:
            looked.append(graph.op("Gather", graph.op("Squeeze", scores, [2]), aligned, axis=1))
        x = _feed_forward(graph, attend(x, scores, values, f"{layer}.attention.linear_2"), layer)
    logits = graph.linear(graph.layer_norm(x, "decoder.layer_norm", EPSILON), "decoder.projection")
    return graph.compile_several([logits, graph.op("Concat", *looked, axis=1), *said], threads=1)
