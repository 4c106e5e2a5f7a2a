"""BERT, the encoder of SBERT and of many other sentence-transformers models."""

from pathlib import Path

import numpy as np

from talkprint.pretrained.networks import WEIGHTS, agrees, read_settings
from talkprint.pretrained.networks.graph import Graph, Network, load_weights


def can_run(folder: Path) -> bool:
    config = read_settings(folder / "config.json")
    usual = agrees(config, hidden_act="gelu", position_embedding_type="absolute", is_decoder=False)
    return config.get("model_type") == "bert" and usual and (folder / WEIGHTS).exists()


def build(folder: Path, int8: bool) -> Network:
    """The network takes `ids`, texts by tokens with no padding, and returns each token's state."""
    config, graph = read_settings(folder / "config.json"), Graph(load_weights(folder, "bert"), int8)
    epsilon = config.get("layer_norm_eps", 1e-12)
    ids = graph.input("ids", np.int32, "texts", "tokens")
    shape = graph.op("Concat", graph.op("Shape", ids), [-1], axis=0)

    words, positions, types = (
        graph.weight(f"embeddings.{kind}_embeddings.weight")
        for kind in ("word", "position", "token_type")
    )
    placed = graph.op("Slice", positions + types[0], [0], graph.op("Shape", ids, start=1))
    x = graph.op("Flatten", graph.op("Add", graph.op("Gather", words, ids), placed), axis=2)
    x = graph.layer_norm(x, "embeddings.LayerNorm", epsilon)

    def add_and_norm(x: str, update: str, name: str) -> str:
        total = graph.op("Add", graph.linear(update, f"{name}.dense"), x)
        return graph.layer_norm(total, f"{name}.LayerNorm", epsilon)

    for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
        parts = [graph.linear(x, f"{layer}.attention.self.{p}") for p in ("query", "key", "value")]
        mixed = graph.attention(parts, shape, config["num_attention_heads"])
        x = add_and_norm(x, mixed, f"{layer}.attention.output")
        wide = graph.gelu(graph.linear(x, f"{layer}.intermediate.dense"))
        x = add_and_norm(x, wide, f"{layer}.output")
    return graph.compile(graph.op("Reshape", x, shape))
