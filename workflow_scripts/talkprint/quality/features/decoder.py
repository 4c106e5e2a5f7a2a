"""The paper's ASR features.

End-to-end recognisers have no language-model score, n-best list or word graph. The stand-ins here
take each word to be right with the chance that the decoder gave it, whatever the other words are.
"""

from typing import Any

import numpy as np

from talkprint.quality.features import DECODER, Features, grouped, share, summary

DOUBTFUL = 0.9
MOST_RIVALS = 20


def confidences(words: list[dict[str, Any]]) -> Features:
    right = np.array([word["confidence"] for word in words], float).clip(1e-4, 1 - 1e-4)
    wrong, score = 1 - right, np.log(right)
    scores = {
        "score": score.sum(),
        "score_by_time": score @ [word["end"] - word["start"] for word in words],
        "score_by_letters": score @ [len(word["text"]) for word in words],
    }
    arcs = np.minimum(1 / right, MOST_RIVALS).sum()
    features = {
        **summary("confidence", right, ("mean", "std", "min", "max")),
        **scores,
        **{f"{name}_per_word": share(total, len(words)) for name, total in scores.items()},
        "log_hypotheses": -(right @ score + wrong @ np.log(wrong)),
        "distance_mean": wrong.sum(),
        "distance_std": np.sqrt(right @ wrong),
        "nodes": (right < DOUBTFUL).sum(),
        "arcs": arcs,
        "arcs_per_word": share(arcs, len(words)),
    }
    return grouped(DECODER, features)
