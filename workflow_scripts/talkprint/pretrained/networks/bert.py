"""BERT, the encoder of SBERT and of many other sentence-transformers models."""

from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from talkprint.pretrained.networks import WEIGHTS, agrees, read_settings
from talkprint.pretrained.networks.graph import Floats, Graph, Network, Value, load_weights
from talkprint.pretrained.weights import Weights

# Attention rests on these and on special tokens, so their states can be unlike any others.
COMMON_TOKENS = ". , ? ! ' - the a and of to is it I you that not yes no"
EXAMPLE_BATCHES = (40, 3), (32, 6), (16, 16), (2, 128)  # texts by tokens


def can_run(folder: Path) -> bool:
    config = read_settings(folder / "config.json")
    usual = agrees(config, hidden_act="gelu", position_embedding_type="absolute", is_decoder=False)
    return config.get("model_type") == "bert" and usual and (folder / WEIGHTS).exists()


def build(folder: Path, int8: bool) -> Network:
    """The network takes `ids`, texts by tokens with no padding, and returns each token's state."""
    config, weights = read_settings(folder / "config.json"), load_weights(folder, "bert")
    examples = _example_states(folder, weights, config) if int8 else []
    graph = Graph(weights, int8)
    states, shape = _layers(graph, config, examples)
    return graph.compile(graph.op("Reshape", states[-1], shape))


def _example_states(folder: Path, weights: Weights, config: dict[str, Any]) -> list[Floats]:
    """Return what each layer norm gives for random texts, which shows each channel's range."""
    graph, rng = Graph(weights, int8=True), np.random.default_rng(0)
    network = graph.compile_several(_layers(graph, config, [])[0])
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    first, *common, last = tokenizer.encode(COMMON_TOKENS).ids
    common += [n for n in tokenizer.get_added_tokens_decoder() if n < config["vocab_size"]]
    batches = []
    for texts, tokens in EXAMPLE_BATCHES:
        shape = texts, min(tokens, config["max_position_embeddings"])
        rare = rng.integers(tokenizer.get_vocab_size(with_added_tokens=False), size=shape)
        ids = np.where(rng.random(shape) < 0.5, rng.choice(common, shape), rare).astype(np.int32)
        ids[:, 0], ids[:, -1] = first, last
        batches.append(network(ids=ids))
    return [np.concatenate(states) for states in zip(*batches, strict=True)]


def _layers(
    graph: Graph, config: dict[str, Any], examples: list[Floats]
) -> tuple[list[Value], Value]:
    """Return the result of each layer norm, and the shape that parts their rows into texts."""
    epsilon, states = config.get("layer_norm_eps", 1e-12), list[Value]()

    def norm(x: Value, name: str) -> Value:
        seen = examples[len(states)] if examples else None
        states.append(graph.layer_norm(x, f"{name}.LayerNorm", epsilon, seen))
        return states[-1]

    ids = graph.input("ids", np.int32, "texts", "tokens")
    shape = graph.op("Concat", graph.op("Shape", ids), [-1], axis=0)

    words, positions, types = (
        graph.weight(f"embeddings.{kind}_embeddings.weight")
        for kind in ("word", "position", "token_type")
    )
    placed = graph.op("Slice", positions + types[0], [0], graph.op("Shape", ids, start=1))
    x = graph.op("Flatten", graph.op("Add", graph.op("Gather", words, ids), placed), axis=2)
    x = norm(x, "embeddings")

    def add_and_norm(x: str, update: str, name: str) -> str:
        return norm(graph.op("Add", graph.linear(update, f"{name}.dense"), x), name)

    for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
        parts = [graph.linear(x, f"{layer}.attention.self.{p}") for p in ("query", "key", "value")]
        mixed = graph.attention(parts, shape, config["num_attention_heads"])
        x = add_and_norm(x, mixed, f"{layer}.attention.output")
        wide = graph.gelu(graph.linear(x, f"{layer}.intermediate.dense"))
        x = add_and_norm(x, wide, f"{layer}.output")
    return states, shape
