"""Sequence-to-sequence models and audio language models. They give a text, with no word times."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from talkprint.asr.backends.transformers import TransformersSystem
from talkprint.asr.recogniser import Word, padded
from talkprint.asr.timed_text import words_of
from talkprint.audio import Samples, may_hold_speech
from talkprint.errors import UserError

DEFAULT_PROMPT = "Transcribe the speech word for word. Reply with the transcript alone."
# A model that loops is stopped at a length that the fastest speech does not reach.
SPARE_TOKENS, TOKENS_A_SECOND, LETTERS_A_SECOND, LARGEST_ALPHABET = 48, 13, 25, 256
# Processors differ in what they call these options, and each takes only some.
ONLY_THE_TRANSCRIPT = {"return_format": "transcription_only", "strip_prefix": True}


def accepted(function: Callable[..., Any], **options: Any) -> dict[str, Any]:
    """Return those of the options that a function names."""
    names = inspect.signature(function).parameters
    return {name: value for name, value in options.items() if name in names}


class Generating:
    """Decodes a window at a time, as padding changes the words of some of these models."""

    fixed_window = False

    def __init__(self, model: Any, processor: Any, rate: int, system: TransformersSystem) -> None:
        self._model, self._processor, self._system, self.rate = model, processor, system, rate
        self._options: dict[str, Any] = {"num_beams": system.beam_size, "do_sample": False}
        if languages := getattr(model.generation_config, "text_decoder_lang_to_code_id", None):
            if system.language not in languages:  # SeamlessM4T, whose codes have three letters
                raise UserError(
                    f'{system.model} does not know the language "{system.language}". '
                    f"Set this system's language to one of {', '.join(languages)}."
                )
            self._options["tgt_lang"] = system.language
        self._inputs(np.zeros(rate, np.float32))  # an unknown language then fails as it loads

    def decode(self, windows: list[Samples]) -> list[list[Word]]:
        return [words_of(self._text(window), [], len(window) / self.rate) for window in windows]

    @torch.inference_mode()
    def _text(self, window: Samples) -> str:
        if not may_hold_speech(window, self.rate):  # these models invent words for silence
            return ""
        model, decode = self._model, self._processor.decode
        inputs = self._inputs(padded(window, self.rate)).to(model.device, model.dtype)
        output = model.generate(**inputs, **self._options, **self._length(len(window) / self.rate))
        [tokens] = getattr(output, "sequences", output)
        if "input_ids" in inputs:  # a language model's output starts with its prompt
            tokens = tokens[inputs["input_ids"].shape[1] :]
        return decode(tokens, skip_special_tokens=True, **accepted(decode, **ONLY_THE_TRANSCRIPT))

    def _inputs(self, clip: Samples) -> Any:
        processor, system = self._processor, self._system
        # Omnilingual's names for languages include the script, so it is left to find them.
        language = None if self._model.config.model_type == "omniasr" else system.language
        if request := getattr(processor, "apply_transcription_request", None):
            options: dict[str, Any] = {"language": language, "source_language": language}
            options |= {"model_id": system.model, "sampling_rate": self.rate, "format": "wav"}
            return request([clip], **accepted(request, prompt=system.prompt, **options))
        if self._model.config.is_encoder_decoder or not getattr(processor, "audio_token", None):
            spoken = accepted(processor.__call__, language=language)
            return processor(audio=clip, sampling_rate=self.rate, return_tensors="pt", **spoken)
        return processor(text=self._chat(), audio=[clip], return_tensors="pt")

    def _chat(self) -> str:
        """Ask a general model to transcribe. Granite's template takes text, and no other parts."""
        processor, prompt = self._processor, self._system.prompt or DEFAULT_PROMPT
        template = processor if processor.chat_template else processor.tokenizer
        content: Any = processor.audio_token + prompt
        if "audio" in str(template.chat_template):
            content = [{"type": "audio"}, {"type": "text", "text": prompt}]
        chat = [{"role": "user", "content": content}]
        return template.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)

    def _length(self, seconds: float) -> dict[str, int]:
        config = self._model.config
        if config.model_type in ("kyutai_speech_to_text", "voxtral_realtime"):
            return {}  # they write one token for each frame of audio
        spells = len(self._processor.tokenizer) <= LARGEST_ALPHABET
        limit = SPARE_TOKENS + round(seconds * (LETTERS_A_SECOND if spells else TOKENS_A_SECOND))
        for name in ("max_text_positions", "max_target_positions"):
            limit = min(limit, getattr(config, name, limit + 1) - 1)
        return {"max_new_tokens": limit}
