"""Ask a language model to tidy sentences. `rewrites` decides which of its answers to take."""

from collections.abc import Iterator

import torch
import transformers

from talkprint.config import Device
from talkprint.errors import UserError
from talkprint.pretrained.devices import require_for_torch
from talkprint.pretrained.records import FetchedModel
from talkprint.progress import progress

INSTRUCTION = "Fix the grammar and punctuation: "
EXAMPLES = {  # for chat models, which otherwise talk about the sentence
    "We went to the we went to store.": "We went to the store.",
    "When it rains I do not walk I take bus.": "When it rains, I do not walk. I take the bus.",
}
SENTENCES_PER_BATCH, SPARE_TOKENS = 16, 8


class Rewriter:
    """Runs an encoder-decoder such as Flan-T5, or a chat model."""

    def __init__(self, model: FetchedModel, device: Device) -> None:
        require_for_torch(device)
        try:
            self._chats = not transformers.AutoConfig.from_pretrained(model.path).is_encoder_decoder
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model.path)
            if self._chats and not self._tokenizer.chat_template:
                raise ValueError("it has no chat template")
            kind = "AutoModelForCausalLM" if self._chats else "AutoModelForSeq2SeqLM"
            precision = "auto" if device == "cuda" else torch.float32
            loaded = getattr(transformers, kind).from_pretrained(model.path, dtype=precision)
        except (OSError, ValueError) as error:
            raise UserError(
                f"The rewriter {model.id} did not load ({str(error)[:200]}). Name a model that "
                "follows instructions, such as google/flan-t5-small."
            ) from None
        self._model = loaded.to(device).eval()
        if self._chats:
            self._tokenizer.padding_side = "left"
            self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token

    def _prompt(self, sentence: str) -> str:
        if not self._chats:
            return INSTRUCTION + sentence
        messages = []
        for asked, answer in [*EXAMPLES.items(), (sentence, "")]:
            messages.append({"role": "user", "content": INSTRUCTION + asked})
            messages.append({"role": "assistant", "content": answer})
        chat = self._tokenizer.apply_chat_template
        return str(chat(messages[:-1], tokenize=False, add_generation_prompt=True))

    @torch.inference_mode()
    def _answers(self, sentences: list[str]) -> list[str]:
        prompts = self._tokenizer(
            list(map(self._prompt, sentences)),
            add_special_tokens=not self._chats,
            padding=True,
            return_tensors="pt",
        ).to(self._model.device)
        longest = max(map(len, self._tokenizer(sentences)["input_ids"])) + SPARE_TOKENS
        tokens = self._model.generate(**prompts, do_sample=False, max_new_tokens=longest)
        start = prompts["input_ids"].shape[1] if self._chats else 0
        return list(self._tokenizer.batch_decode(tokens[:, start:], skip_special_tokens=True))

    def rewrite(self, sentences: list[str]) -> Iterator[tuple[str, str]]:
        ordered = sorted(sentences, key=len)
        for first in progress(range(0, len(ordered), SENTENCES_PER_BATCH), "rewriting", "batches"):
            batch = ordered[first : first + SENTENCES_PER_BATCH]
            yield from zip(batch, self._answers(batch), strict=True)
