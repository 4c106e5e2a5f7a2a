"""Convert a Hugging Face Whisper model for CTranslate2, whose own converter needs torch."""

import json
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from ctranslate2.specs import WhisperSpec

from talkprint.asr.whisper_timing import SECONDS_PER_STEP
from talkprint.pretrained.weights import Weights, read_weights

SIZES = ("encoder_layers", "encoder_attention_heads", "decoder_layers", "decoder_attention_heads")


def convert(original: Path, into: Path) -> None:
    """Raise a ValueError or an OSError if `original` holds no whole Whisper model."""
    config = json.loads((original / "config.json").read_bytes())
    if (kind := config.get("model_type")) != "whisper":
        raise ValueError(f"it is a {kind} model")
    tokenizer = _tokenizer(original)
    try:
        spec = WhisperSpec(*(config[size] for size in SIZES))
        _set_weights(spec, read_weights(original))
        spec.register_vocabulary(_vocabulary(tokenizer, config["vocab_size"]))
    except KeyError as error:
        raise ValueError(f"it has no {error.args[0]}") from None
    _set_generation(spec.config, original, config)
    spec.validate()
    spec.optimize("float16")  # Whisper was published in half precision, so this loses nothing
    into.mkdir()
    spec.save(str(into))
    tokenizer.save(str(into / "tokenizer.json"))


def _set_weights(spec: Any, weights: Weights) -> None:
    weights = {name.removeprefix("model."): values for name, values in weights.items()}

    def linear(part: Any, *names: str) -> None:
        """CTranslate2 fuses projections of the same input. Whisper's keys have no bias."""
        matrices = {name: weights[f"{name}.weight"] for name in names}
        biases = [weights.get(f"{n}.bias", np.zeros(len(m), m.dtype)) for n, m in matrices.items()]
        part.weight, part.bias = np.concatenate([*matrices.values()]), np.concatenate(biases)

    def norm(part: Any, name: str) -> None:
        part.layer_norm.gamma = weights[f"{name}layer_norm.weight"]
        part.layer_norm.beta = weights[f"{name}layer_norm.bias"]

    def attention(part: Any, name: str, *fused: str) -> None:
        norm(part, f"{name}_")
        for projection, letters in zip(part.linear, [*fused, ["out"]], strict=True):
            linear(projection, *(f"{name}.{letter}_proj" for letter in letters))

    for side, stack in ("encoder", spec.encoder), ("decoder", spec.decoder):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack, f"{side}.")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            norm(layer.ffn, f"{name}.final_")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = embeddings = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.get("proj_out.weight", embeddings)


def _tokenizer(folder: Path) -> tokenizers.Tokenizer:
    if (whole := folder / "tokenizer.json").exists():
        return tokenizers.Tokenizer.from_file(str(whole))
    # Most fine-tuned models were saved with the older tokenizer, in three files.
    pieces, merges, added = (folder / n for n in ("vocab.json", "merges.txt", "added_tokens.json"))
    if not all(map(Path.exists, (pieces, merges, added))):
        raise ValueError("it has no tokenizer.json; copy that of the model that it was tuned from")
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE.from_file(str(pieces), str(merges)))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    ids = json.loads(added.read_bytes())
    tokenizer.add_special_tokens(sorted(ids, key=ids.get))
    return tokenizer


def _vocabulary(tokenizer: tokenizers.Tokenizer, size: int) -> list[str]:
    """Older tokenizers leave out the timestamps, which come last."""
    ids = tokenizer.get_vocab()
    times = (f"<|{step * SECONDS_PER_STEP:.2f}|>" for step in range(size - len(ids)))
    return [*sorted(ids, key=ids.get), *times][:size]


def _set_generation(settings: Any, folder: Path, config: dict[str, Any]) -> None:
    file = folder / "generation_config.json"
    generation = json.loads(file.read_bytes()) if file.exists() else config
    settings.suppress_ids = generation.get("suppress_tokens") or []
    settings.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    settings.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    # Fine-tuned models often name no heads; Whisper then uses the upper half of the decoder.
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    upper_half = list(product(range(layers // 2, layers), range(heads)))
    settings.alignment_heads = generation.get("alignment_heads") or upper_half
