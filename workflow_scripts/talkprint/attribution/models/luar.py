"""The LUAR authorship model, built from its weights because its own loader runs remote code."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from transformers import AutoTokenizer, RobertaConfig, RobertaModel

from talkprint.attribution.models.batching import Rows, TorchEncoder
from talkprint.config import Device
from talkprint.errors import UserError
from talkprint.pretrained.devices import require_for_torch

HEAD_WIDTH = 64  # as in RoBERTa; the only size that cannot be read from the weights' shapes
UNUSED_WEIGHTS = ("transformer.pooler.", "transformer.embeddings.position_ids")


class Network(torch.nn.Module):
    def __init__(self, weights: dict[str, torch.Tensor]) -> None:
        super().__init__()
        shapes = {name.removeprefix("transformer."): w.shape for name, w in weights.items()}
        vocabulary, width = shapes["embeddings.word_embeddings.weight"]
        config = RobertaConfig(
            vocab_size=vocabulary,
            hidden_size=width,
            num_attention_heads=width // HEAD_WIDTH,
            num_hidden_layers=sum(name.endswith("query.weight") for name in shapes),
            intermediate_size=shapes["encoder.layer.0.intermediate.dense.weight"][0],
            max_position_embeddings=shapes["embeddings.position_embeddings.weight"][0],
            type_vocab_size=1,
            layer_norm_eps=1e-5,
        )
        self.transformer = RobertaModel(config, add_pooling_layer=False)
        self.linear = torch.nn.Linear(width, shapes["linear.weight"][0])
        self.load_state_dict({n: w for n, w in weights.items() if not n.startswith(UNUSED_WEIGHTS)})


class Luar(TorchEncoder):
    """Encodes all of a side's utterances as one "episode", LUAR's term for an author's texts."""

    def __init__(self, network: Network, tokenizer: Any, device: Device) -> None:
        limit = network.transformer.config.max_position_embeddings - 2
        super().__init__(tokenizer, limit, network.linear.out_features, device)
        self._network = network.to(device).eval()

    @torch.inference_mode()
    def encode(self, texts: list[str]) -> Rows:
        batch = self._tokenizer(
            texts, padding=True, truncation=True, max_length=self._limit, return_tensors="pt"
        ).to(self._device)
        states = self._network.transformer(batch.input_ids, batch.attention_mask).last_hidden_state
        mask = batch.attention_mask[..., None]
        return ((states * mask).sum(1) / mask.sum(1)).cpu().numpy()

    @torch.inference_mode()
    def pool(self, utterances: Rows) -> Rows:
        episode = torch.from_numpy(utterances).to(self._device)
        attention = (episode @ episode.T / episode.shape[1] ** 0.5).softmax(-1)
        return self._network.linear((attention @ episode).amax(0)).cpu().numpy()


def load(folder: Path, device: Device) -> Luar:
    require_for_torch(device)
    try:
        if json.loads((folder / "config.json").read_bytes()).get("use_memory_efficient_attention"):
            raise ValueError("use_memory_efficient_attention is on, which changes the attention")
        if (folder / "model.safetensors").exists():
            weights = load_file(folder / "model.safetensors")
        else:
            weights = torch.load(folder / "pytorch_model.bin", "cpu", weights_only=True)
        # With a config given, transformers does not ask to run the folder's own code.
        tokenizer = AutoTokenizer.from_pretrained(folder, config=RobertaConfig())
        return Luar(Network(weights), tokenizer, device)
    except (OSError, KeyError, ValueError, RuntimeError) as error:
        raise UserError(
            f"{folder} did not load as LUAR ({type(error).__name__}: {error}). "
            "Give a model shaped like rrivera1849/LUAR-MUD."
        ) from None
