"""The surprisal (negative log probability) of each word under a causal language model."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from talkprint.errors import UserError
from talkprint.pretrained.batches import padded_batches
from talkprint.pretrained.networks import llama, read_settings
from talkprint.progress import progress
from talkprint.quality.features.textual import Surprisal

WORDS_PER_PIECE = 64  # a longer turn is scored in pieces
MAX_WORD_TOKENS = 12  # the rest is not scored, so that a piece fits any model's context
TOKENS_IN_BATCH = 512  # with padding
Piece = tuple[str, ...]
# Takes texts, and returns the log probabilities of what follows each of their tokens.
Network = Callable[[list[list[int]]], Sequence[Sequence[np.ndarray]]]
# The network, what splits each of some words into tokens, and the token that starts a text.
Loaded = tuple[Network, Callable[[list[str]], list[list[int]]], int]


def _without_torch(folder: Path) -> Loaded | None:
    settings = read_settings(folder / "tokenizer_config.json")
    # transformers changes how a SentencePiece tokenizer, such as Llama's own, treats spaces.
    is_plain = settings.get("tokenizer_class") in ("GPT2Tokenizer", "PreTrainedTokenizerFast")
    is_plain &= isinstance(settings.get("bos_token"), str)
    if not (is_plain and llama.can_run(folder) and (folder / "tokenizer.json").exists()):
        return None
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # as any other text

    def split(words: list[str]) -> list[list[int]]:
        return [word.ids for word in tokenizer.encode_batch_fast(words, add_special_tokens=False)]

    return llama.Llama(folder), split, tokenizer.token_to_id(settings["bos_token"])


def _with_torch(name: str, folder: Path) -> Loaded:
    import torch
    import transformers

    try:
        model = transformers.AutoModelForCausalLM.from_pretrained(folder).float().eval()
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    except (OSError, ValueError) as error:
        raise UserError(
            f"config, quality.language_model: {name} did not load ({str(error)[:200]}). "
            "Use a causal language model, such as HuggingFaceTB/SmolLM2-135M."
        ) from None

    @torch.inference_mode()
    def network(texts: list[list[int]]) -> list[list[np.ndarray]]:
        """No token sees those after it, so padding at the end needs no mask."""
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, texts)), batch_first=True)
        return list(map(list, model(ids, use_cache=False).logits.log_softmax(-1).numpy()))

    def split(words: list[str]) -> list[list[int]]:
        return tokenizer(words, add_special_tokens=False, split_special_tokens=True)["input_ids"]

    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    return network, split, start


class LanguageModel:
    def __init__(self, name: str, folder: Path) -> None:
        loaded = _without_torch(folder) or _with_torch(name, folder)
        self._network, self._split, self._start = loaded
        self._endings = [tokens[-1] for tokens in self._split(["a.", "a?", "a!"])]

    def score(self, turns: list[list[str]], label: str) -> list[Surprisal]:
        by_turn = [
            [tuple(words[n : n + WORDS_PER_PIECE]) for n in range(0, len(words), WORDS_PER_PIECE)]
            for words in turns
        ]
        pieces = sorted({*chain(*by_turn)})  # so that a batch's pieces tend to start alike
        tokens = [[t[:MAX_WORD_TOKENS] for t in self._split(_written_form(p))] for p in pieces]
        lengths = np.array([1 + sum(map(len, words)) for words in tokens], int)
        scored: dict[Piece, Surprisal] = {}
        for batch in progress(list(padded_batches(lengths, TOKENS_IN_BATCH)), label, "batches"):
            surprisals = self._score_batch([tokens[n] for n in batch])
            scored |= zip((pieces[n] for n in batch), surprisals, strict=True)
        return [
            Surprisal([x for p in own for x in scored[p].words], scored[own[-1]].end if own else 0)
            for own in by_turn
        ]

    def _score_batch(self, pieces: list[list[list[int]]]) -> Iterator[Surprisal]:
        texts = [list(chain(*piece)) for piece in pieces]
        predictions = self._network([[self._start, *text] for text in texts])
        for piece, text, predicted in zip(pieces, texts, predictions, strict=True):
            word_of_token = np.repeat(range(len(piece)), [len(word) for word in piece])
            surprisals = [-predicted[position][token] for position, token in enumerate(text)]
            words = np.bincount(word_of_token, surprisals, len(piece))
            end = -np.logaddexp.reduce(predicted[len(text)][self._endings])
            # Rounding hides the last digits, which differ with the size of the batch.
            yield Surprisal(words.round(2).tolist(), round(float(end), 2))


def _written_form(words: Piece) -> list[str]:
    """Restore the capitals and spaces that the model saw in training."""
    first, *rest = (re.sub(r"^i(?=$|')", "I", word) for word in words)
    return [first[0].upper() + first[1:], *(f" {word}" for word in rest)]
