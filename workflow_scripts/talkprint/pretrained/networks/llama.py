"""Llama, the architecture of SmolLM2 and of many other causal language models."""

from pathlib import Path
from typing import Any

import numpy as np

from talkprint.pretrained.networks import WEIGHTS, agrees, read_settings
from talkprint.pretrained.networks.graph import CONTRIB, Floats, Graph, Network, Value, load_weights

MAX_TOKENS = 1024  # in one text


def can_run(folder: Path) -> bool:
    config = read_settings(folder / "config.json")
    usual = agrees(config, hidden_act="silu", rope_scaling=None, quantization_config=None)
    usual &= agrees(config.get("rope_parameters") or {}, rope_type="default")
    return config.get("model_type") == "llama" and usual and (folder / WEIGHTS).exists()


class Llama:
    """It stays in float32: a few huge activations put int8 off by several nats a token."""

    def __init__(self, folder: Path) -> None:
        self._network = _build(folder)

    def __call__(self, texts: list[list[int]]) -> list[list[Floats]]:
        """Return the log probabilities of what follows each token of each text.

        A token sees only those before it, so texts that start alike share that part of the work.
        """
        rows = np.zeros((len(texts), max(map(len, texts))), np.int32)
        known: dict[tuple[int, int], int] = {}  # by the row before it and its token
        ids, places = list[int](), list[int]()
        for number, text in enumerate(texts):
            row = -1
            for position, token in enumerate(text):
                rows[number, position] = row = known.setdefault((row, token), len(ids))
                if row == len(ids):
                    ids.append(token)
                    places.append(number * rows.shape[1] + position)
        predicted = self._network(ids=np.array(ids), places=np.array(places), rows=rows)
        return [[predicted[n] for n in own[: len(t)]] for own, t in zip(rows, texts, strict=True)]


def _build(folder: Path) -> Network:
    """`ids` has a token for each row. Attention lays the `rows` out as texts, at their `places`."""
    config, graph = (
        read_settings(folder / "config.json"),
        Graph(load_weights(folder, "model"), int8=False),
    )
    heads = config["num_attention_heads"]
    shared_heads = config.get("num_key_value_heads") or heads
    ids, places = (graph.input(name, np.int64, "rows") for name in ("ids", "places"))
    rows = graph.input("rows", np.int32, "texts", "tokens")
    length = graph.op("CastLike", graph.op("Squeeze", graph.op("Shape", rows, start=1)), rows)
    lasts = graph.op("Expand", graph.op("Sub", length, np.int32(1)), graph.op("Shape", rows, end=1))
    rotation = [graph.constant(values) for values in _rotation(config)]

    def norm(x: Value, name: str) -> Value:
        gain = graph.weight(f"{name}.weight")
        return graph.op("SimplifiedLayerNormalization", x, gain, epsilon=config["rms_norm_eps"])

    embeddings = graph.weight("embed_tokens.weight")
    x = graph.op("Gather", embeddings, ids)
    for layer in (f"layers.{n}" for n in range(config["num_hidden_layers"])):
        y = norm(x, f"{layer}.input_layernorm")
        parts = (graph.linear(y, f"{layer}.self_attn.{part}_proj") for part in "qkv")
        mixed = graph.op(
            "GroupQueryAttention",
            *(graph.op("Gather", part, rows) for part in parts),
            *("", ""),  # no earlier keys and values
            lasts,
            length,
            *rotation,
            outputs=3,
            num_heads=heads,
            kv_num_heads=shared_heads,
            do_rotary=1,
            domain=CONTRIB,
        )
        mixed = graph.op("Gather", graph.op("Flatten", mixed, axis=2), places)
        x = graph.op("Add", graph.linear(mixed, f"{layer}.self_attn.o_proj"), x)
        y = norm(x, f"{layer}.post_attention_layernorm")
        gate, up = (graph.linear(y, f"{layer}.mlp.{part}_proj") for part in ("gate", "up"))
        wide = graph.op("Mul", graph.op("Mul", gate, graph.op("Sigmoid", gate)), up)
        x = graph.op("Add", graph.linear(wide, f"{layer}.mlp.down_proj"), x)
    head = graph.weight("lm_head.weight") if graph.has("lm_head.weight") else embeddings
    logits = graph.product(norm(x, "norm"), head)
    return graph.compile(graph.op("LogSoftmax", logits))


def _rotation(config: dict[str, Any]) -> list[np.ndarray]:
    """Return the cosines and sines by which each position turns the queries and keys."""
    width = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    base = (config.get("rope_parameters") or config).get("rope_theta", 10_000)
    angles = np.outer(np.arange(MAX_TOKENS), base ** (-np.arange(0, width, 2) / width))
    return [wave(angles).astype(np.float32) for wave in (np.cos, np.sin)]
