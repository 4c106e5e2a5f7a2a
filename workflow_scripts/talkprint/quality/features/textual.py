"""Features of the words alone: the paper's that need no tags, and more under `wording`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from talkprint.quality.features import Features, grouped, share, summary

SURPRISING = 10  # nats


@dataclass(frozen=True)
class Surprise:
    """Negative log probabilities under the language model."""

    words: Sequence[float]
    end: float  # of a sentence ending here


def textual(words: list[str], surprise: Surprise) -> Features:
    total = sum(surprise.words) + surprise.end if words else 0
    features = {
        "words": len(words),
        "log_probability": -total,
        "log_perplexity": total / (len(words) + 1),
        "odd_tokens": share(sum(bool(re.search("[^a-z]", word)) for word in words), len(words)),
    }
    return grouped("textual", features)


def wording(text: str, words: list[str], surprise: Surprise) -> Features:
    """Recognisers break a sentence up, or write a name, where they did not follow it."""
    each = np.array(surprise.words)
    letters = sum(map(len, words))
    features = {
        **summary("surprise", each, ("std", "max")),
        "surprise_per_letter": share(each.sum(), letters),
        "surprise_at_start": each[:1].sum(),
        "surprise_at_end": surprise.end if words else 0,
        "surprising_words": share((each > SURPRISING).sum(), len(words)),
        "word_length": share(letters, len(words)),
        "repeats": share(len(words) - len(set(words)), len(words)),
        "digits": share(sum(any(map(str.isdigit, word)) for word in words), len(words)),
        "names": share(len(re.findall(r"(?<=[a-z,] )[A-Z][a-z]", text)), len(words)),
        "breaks": share(len(re.findall(r"[,.?!] ", text)), len(words)),
        "finished": bool(re.search(r"(?<!\.)[.?!]\s*$", text)),
    }
    return grouped("wording", features)
