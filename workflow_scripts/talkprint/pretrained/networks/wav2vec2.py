"""wav2vec2 with a CTC head, and HuBERT, which has the same layers."""

import zipfile
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from talkprint.pretrained.networks import WEIGHTS, agrees, read_settings
from talkprint.pretrained.networks.convolutions import BLOCKS, Convolutions
from talkprint.pretrained.networks.graph import Floats, Graph, Network, Value, load_weights
from talkprint.pretrained.networks.pauses import thinned

ARCHITECTURES = (["Wav2Vec2ForCTC"], ["HubertForCTC"])
USUAL = {"hidden_act": "gelu", "feat_extract_activation": "gelu", "conv_pos_batch_norm": False}
NO_ADAPTERS = {"add_adapter": False, "adapter_attn_dim": None}
NEEDED = """
conv_dim conv_kernel conv_stride feat_extract_norm do_stable_layer_norm hidden_size layer_norm_eps
num_attention_heads num_hidden_layers num_conv_pos_embedding_groups pad_token_id vocab_size
""".split()
NEAR_FRAMES = 3  # on each side


def can_run(folder: Path) -> bool:
    config = read_settings(folder / "config.json")
    return (
        config.get("architectures") in ARCHITECTURES
        and agrees(config, **USUAL, **NO_ADAPTERS)
        and all(key in config for key in NEEDED)
        and not any(channels % BLOCKS for channels in config["conv_dim"])
        and ((folder / WEIGHTS).exists() or zipfile.is_zipfile(folder / "pytorch_model.bin"))
    )


class Wav2Vec2:
    """A call uses one thread, and several threads may call it at once."""

    def __init__(self, folder: Path, int8: bool) -> None:
        config = read_settings(folder / "config.json")
        weights = load_weights(folder, config["model_type"])
        front = {name: w for name, w in weights.items() if name.startswith("feature_extractor.")}
        self._front = Convolutions(front, config, int8)
        self._encoder = _encoder(Graph(weights, int8, unbatched=True), config)
        self._thins, self._hop = int8, prod(config["conv_stride"])

    def __call__(self, samples: Floats) -> Floats:
        """Return the logits of each frame."""
        features = self._front(samples)
        kept = stand_ins = np.arange(len(features))
        if self._thins:
            kept, stand_ins = thinned(samples, len(features), self._hop)
        return self._encoder(features=features, kept=kept, stand_ins=stand_ins)[stand_ins]


def _encoder(graph: Graph, config: dict[str, Any]) -> Network:
    """The network returns the logits of the `kept` frames, which attend to all `stand_ins`."""
    epsilon, norms_first = config["layer_norm_eps"], config["do_stable_layer_norm"]
    kept, stand_ins = (graph.input(name, np.int64, name) for name in ("kept", "stand_ins"))

    def attend(x: Value, layer: str) -> Value:
        queries, *others = (graph.linear(x, f"{layer}.attention.{part}_proj") for part in "qkv")
        parts = [queries, *(graph.op("Gather", part, stand_ins) for part in others)]
        shape = [1, -1, config["hidden_size"]]
        mixed = graph.attention(parts, shape, config["num_attention_heads"])
        return graph.linear(mixed, f"{layer}.attention.out_proj")

    def feed_forward(x: Value, layer: str) -> Value:
        wide = graph.gelu(graph.linear(x, f"{layer}.feed_forward.intermediate_dense"))
        return graph.linear(wide, f"{layer}.feed_forward.output_dense")

    x = graph.input("features", np.float32, "frames", config["conv_dim"][-1])
    if graph.has("feature_projection.layer_norm.weight"):
        x = graph.layer_norm(x, "feature_projection.layer_norm", epsilon)
    x = graph.linear(x, "feature_projection.projection", exact=True)
    positions = _positions(graph, x, config["num_conv_pos_embedding_groups"], kept)
    x = graph.op("Add", graph.op("Gather", x, kept), positions)
    if not norms_first:
        x = graph.layer_norm(x, "encoder.layer_norm", epsilon)
    for layer in (f"encoder.layers.{n}" for n in range(config["num_hidden_layers"])):
        for block, norm in (attend, "layer_norm"), (feed_forward, "final_layer_norm"):
            name = f"{layer}.{norm}"
            if norms_first:
                x = graph.op("Add", block(graph.layer_norm(x, name, epsilon), layer), x)
            else:
                x = graph.layer_norm(graph.op("Add", block(x, layer), x), name, epsilon)
    if norms_first:
        x = graph.layer_norm(x, "encoder.layer_norm", epsilon)
    return graph.compile(graph.linear(x, "lm_head", exact=True), threads=1)


def _positions(graph: Graph, x: Value, groups: int, kept: Value) -> Value:
    """A wide convolution over time, whose weights are stored as a length and a direction."""
    name = "encoder.pos_conv_embed.conv"
    stored = ["weight_g", "weight_v"]
    if not graph.has(f"{name}.weight_g"):
        stored = [f"parametrizations.weight.original{n}" for n in (0, 1)]
    length, direction = (graph.weight(f"{name}.{part}") for part in stored)
    weight = direction * (length / np.sqrt(np.square(direction).sum(axis=(0, 1), dtype=float)))
    weight, bias = weight.astype(np.float32), graph.weight(f"{name}.bias")
    middle = weight.shape[-1] // 2
    if not graph.int8 or middle <= NEAR_FRAMES:
        return graph.gelu(
            graph.op("Gather", _exact_convolution(graph, x, weight, bias, groups), kept)
        )
    # The nearest frames have by far the largest weights, so they stay in float32.
    near = weight[..., middle - NEAR_FRAMES : middle + NEAR_FRAMES + 1]
    y = graph.op("Gather", _exact_convolution(graph, x, near.copy(), bias, groups), kept)
    near[:] = 0
    return graph.gelu(graph.op("Add", y, _int8_convolution(graph, x, weight, groups, kept)))


def _exact_convolution(graph: Graph, x: Value, weight: Floats, bias: Floats, groups: int) -> Value:
    kernel = weight.shape[-1]
    x = graph.op("Unsqueeze", graph.op("Transpose", x), [0])
    y = graph.op("Conv", x, weight, bias, group=groups, pads=[kernel // 2, (kernel - 1) // 2])
    return graph.op("Transpose", graph.op("Squeeze", y, [0]))


def _int8_convolution(graph: Graph, x: Value, weight: Floats, groups: int, kept: Value) -> Value:
    _, width, kernel = weight.shape
    padded, parts = graph.op("Pad", x, [kernel // 2, 0, (kernel - 1) // 2, 0]), []
    seen = graph.op("Add", graph.op("Unsqueeze", kept, [1]), np.arange(kernel))
    for number, taps in enumerate(np.split(weight.transpose(0, 2, 1), groups)):
        group = graph.op("Slice", padded, [number * width], [(number + 1) * width], [1])
        frames, step, zero = graph.quantise_whole(group)
        windows = graph.op("Flatten", graph.op("Gather", frames, seen))
        parts.append(graph.whole_product([windows, step, zero], taps.reshape(len(taps), -1)))
    return graph.op("Concat", *parts, axis=1)
