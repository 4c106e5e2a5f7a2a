"""Transducers such as Parakeet, with word times and confidences."""

from typing import Any

import torch
from transformers import LogitsProcessor, LogitsProcessorList

from talkprint.asr.backends.transformers.generating import accepted
from talkprint.asr.pieces import Piece
from talkprint.asr.recogniser import Word, padded
from talkprint.asr.timed_text import words_of
from talkprint.audio import Samples


class _BestProbabilities(LogitsProcessor):
    """Notes each step's best probability, as a transducer's `generate` returns no scores."""

    def __init__(self, vocabulary: int) -> None:
        self._vocabulary, self.steps = vocabulary, list[torch.Tensor]()

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        self.steps.append(scores[:, : self._vocabulary].softmax(-1).amax(-1))  # durations follow
        return scores


class Transducer:
    fixed_window = False

    def __init__(self, model: Any, processor: Any, rate: int, language: str) -> None:
        self._model, self._processor, self.rate = model, processor, rate
        self._options = accepted(processor.__call__, language=language)
        hop = processor.feature_extractor.hop_length
        self._frame_seconds = hop * model.config.encoder_config.subsampling_factor / rate

    @torch.inference_mode()
    def decode(self, windows: list[Samples]) -> list[list[Word]]:
        model, clips = self._model, [padded(window, self.rate) for window in windows]
        inputs = self._processor(clips, sampling_rate=self.rate, **self._options)
        best = _BestProbabilities(model.config.vocab_size)
        frames = 2 + int(max(map(len, clips)) / self.rate / self._frame_seconds)
        output = model.generate(
            **inputs.to(model.device, model.dtype),
            logits_processor=LogitsProcessorList([best]),
            max_new_tokens=frames * model.config.max_symbols_per_step,
        )
        steps = output.sequences[:, 1:], output.durations[:, 1:], torch.stack(best.steps, 1)
        return [
            self._words(len(clip) / self.rate, *(values.tolist() for values in row))
            for clip, *row in zip(clips, *steps, strict=True)
        ]

    def _words(
        self, seconds: float, tokens: list[int], durations: list[int], probabilities: list[float]
    ) -> list[Word]:
        """A step's duration is the number of frames by which it moves on."""
        tokenizer, said, pieces, start = self._processor.tokenizer, [], [], 0.0
        silent = {self._model.config.blank_token_id, *tokenizer.all_special_ids}
        for token, frames, probability in zip(tokens, durations, probabilities, strict=True):
            if token not in silent and start <= seconds:  # in a batch, it goes on past its end
                said.append(token)
                end = start + max(frames, 1) * self._frame_seconds
                piece = tokenizer.convert_ids_to_tokens(token)
                pieces.append(Piece(piece, start, end, [probability]))
            start += frames * self._frame_seconds
        return words_of(tokenizer.decode(said, group_tokens=False), pieces, seconds)
