"""Any Hugging Face CTC model, through torch."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from talkprint.asr.backends.transformers.ctc_words import GreedyCtc, Symbols
from talkprint.audio import Samples


def has_bfloat16() -> bool:
    return torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


class Ctc(GreedyCtc):
    def __init__(self, model: Any, extractor: Any, tokenizer: Any) -> None:
        self._model, self._extractor, config = model, extractor, model.config
        self.rate = extractor.sampling_rate
        names = {number: name for name, number in tokenizer.get_vocab().items()}
        delimiter = getattr(tokenizer, "word_delimiter_token", None) or "|"
        self.symbols = Symbols(names, config.vocab_size, config.pad_token_id, delimiter)
        # Group normalisation takes in the padding, so there a batch would change the words.
        self._can_batch = getattr(config, "feat_extract_norm", None) == "layer"
        # A turn is too short to keep several threads busy, so on a CPU each takes its own.
        self._threads = ThreadPoolExecutor(
            torch.get_num_threads(), initializer=torch.set_num_threads, initargs=(1,)
        )

    def logits(self, clips: list[Samples]) -> list[np.ndarray]:
        on_cpu = self._model.device.type == "cpu"
        batches = [clips] if self._can_batch and not on_cpu else [[clip] for clip in clips]
        each: Any = self._threads.map if on_cpu and len(clips) > 1 else map
        return [frames for batch in each(self.batch_logits, batches) for frames in batch]

    @torch.inference_mode()
    def batch_logits(self, clips: list[Samples]) -> list[np.ndarray]:
        """Return each clip's frames, without those of the padding."""
        masking = {"padding": True, "return_attention_mask": True} if len(clips) > 1 else {}
        inputs = self._extractor(clips, sampling_rate=self.rate, return_tensors="pt", **masking)
        logits = self._model(**inputs.to(self._model.device, self._model.dtype)).logits
        logits = logits.float().cpu().numpy()
        if len(clips) == 1:
            return [logits[0]]
        lengths = self._model._get_feat_extract_output_lengths(inputs["attention_mask"].sum(1))
        return [frames[:length] for frames, length in zip(logits, lengths.tolist(), strict=True)]
