"""Features of a turn and its transcript. Each is a column named `group.name`."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

Features = dict[str, float]
FeatureSet = Literal["black-box", "all", "agreement", "everything", "alone"]
BLACK_BOX = ("signal", "hybrid", "textual")
DECODER, ALIGNER, PEERS, WORDS = "asr", "fit", "peers", "words"
GROUPS = (*BLACK_BOX, DECODER, "wording", ALIGNER, PEERS, WORDS)
BY_WORD = "word:"  # starts the name of a list that has a value for each word
OF_SPEAKER = "@speaker"  # ends the name of a feature's mean over all of the speaker's turns
PAPER_SETS = ("black-box", "all")
# `alone` is for a transcript that comes with nothing else, and is in no comparison.
COMPARED_SETS: tuple[FeatureSet, ...] = get_args(FeatureSet)[:-1]


def group_of(column: str) -> str | None:
    """A column with no dot, such as the reference's count of `words`, is no feature."""
    group, dot, _ = column.removeprefix(BY_WORD).partition(".")
    return group if dot else None


def members(feature_set: FeatureSet, columns: Iterable[str], by_word: bool = False) -> list[str]:
    """Return the set's features among the columns, or else its cues for each word."""
    groups = {
        "black-box": {*BLACK_BOX},
        "all": {*BLACK_BOX, DECODER},
        "agreement": {*GROUPS} - {DECODER},
        "everything": {*GROUPS},
        "alone": {*GROUPS} - {DECODER, PEERS},
    }[feature_set]
    knows_speaker = feature_set in ("agreement", "everything")
    return [
        name
        for name in columns
        if name.startswith(BY_WORD) == by_word
        if group_of(name) in groups and (knows_speaker or not name.endswith(OF_SPEAKER))
    ]


def grouped(group: str, features: Features) -> Features:
    return {f"{group}.{name}": float(value) for name, value in features.items()}


def share(part: float, whole: float) -> float:
    """Divide. A share of nothing, as in an empty transcript or in silence, is 0."""
    return part / whole if whole else 0


def summary(name: str, values: ArrayLike, statistics: Sequence[str]) -> Features:
    """Return those of sum, mean, std, min and max that are asked for; 0 if there are no values."""
    array = np.asarray(values, float)
    return {f"{name}_{s}": getattr(array, s)() if len(array) else 0 for s in statistics}
