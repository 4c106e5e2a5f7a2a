"""A sentence-transformers model that averages a BERT's states, through ONNX Runtime on a CPU."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from talkprint.attribution.models.batching import Lengths, Rows, UtteranceEncoder, chunks
from talkprint.pretrained.batches import equal_batches
from talkprint.pretrained.networks import agrees, bert, read_settings
from talkprint.progress import progress

TOKENS_PER_BATCH = 384
MEAN_POOLING = ({"pooling_mode_mean_tokens": True}, {"pooling_mode": "mean"})


@dataclass(frozen=True)
class Layout:
    limit: int  # tokens
    size: int
    normalises: bool
    mask: str


def read_layout(folder: Path) -> Layout | None:
    """Return None if the model has anything that only the library itself can run."""
    modules = read_settings(folder / "modules.json")
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    if kinds not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        return None
    pooling = read_settings(folder / modules[1]["path"] / "config.json")
    modes = {key: value for key, value in pooling.items() if value and "pooling_mode" in key}
    config, sentence, library, tokenizer = (
        read_settings(folder / f"{name}.json")
        for name in (
            "config",
            "sentence_bert_config",
            "config_sentence_transformers",
            "tokenizer_config",
        )
    )
    is_plain = (
        modes in MEAN_POOLING
        and agrees(sentence, do_lower_case=False)
        and agrees(library, default_prompt_name=None, truncate_dim=None)
        and isinstance(mask := tokenizer.get("mask_token"), str)
    )
    if not (is_plain and bert.can_run(folder) and (folder / "tokenizer.json").exists()):
        return None
    positions = config["max_position_embeddings"]
    limit = sentence.get("max_seq_length") or tokenizer.get("model_max_length") or positions
    return Layout(int(min(limit, positions)), config["hidden_size"], "Normalize" in kinds, mask)


class MeanOfUtterances(UtteranceEncoder):
    def __init__(self, folder: Path, layout: Layout, int8: bool) -> None:
        super().__init__(layout.mask, layout.limit, layout.size)
        self._network, self._normalises = bert.build(folder, int8), layout.normalises
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()  # what is cut off must be counted

    def encode_all(self, texts: list[str], label: str) -> tuple[Rows, Lengths]:
        # Texts that differ only in case or spacing have the same tokens, and are encoded once.
        distinct: dict[bytes, int] = {}
        numbers, lengths = [], []
        room = self._limit - self._tokenizer.num_special_tokens_to_add(is_pair=False)
        for chunk in chunks(texts):
            for tokens in self._tokenizer.encode_batch_fast(chunk, add_special_tokens=False):
                lengths.append(len(tokens) + self._limit - room)
                tokens.truncate(room)
                ids = np.array(self._tokenizer.post_process(tokens).ids, np.int32)
                numbers.append(distinct.setdefault(ids.tobytes(), len(distinct)))
        sequences = [np.frombuffer(ids, np.int32) for ids in distinct]
        rows = np.empty((len(sequences), self._size), np.float32)
        for batch in progress(equal_batches(sequences, TOKENS_PER_BATCH), label, "batches"):
            rows[batch] = self._network(ids=np.array([sequences[n] for n in batch])).mean(axis=1)
        if self._normalises:
            rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-12)[:, None]
        return rows[numbers], np.array(lengths, np.int64)

    def pool(self, utterances: Rows) -> Rows:
        return utterances.mean(axis=0)
