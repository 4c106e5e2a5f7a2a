"""Random ids for calls and speakers."""

import random
import re
import string

import polars as pl

from talkprint.anonymization.identifiers import ROLES

LETTERS, LENGTH = "bcdfghjkmnpqrstvwxz", 7  # without vowels, no id spells a word
SPEAKER_PREFIX, SPEAKER_DIGITS, DRAWS = "Speaker_", 9, 200


class _Ids:
    """Draws ids that differ from each other, and hold no original id."""

    def __init__(self, originals: set[str], numeric: bool, rng: random.Random) -> None:
        self._originals, self._drawn, self._rng = {o.lower() for o in originals}, set[str](), rng
        self._alphabet, self._numeric = string.digits[1:] if numeric else LETTERS, numeric

    def draw(self, prefix: str, digits: int) -> str:
        draws = 0
        while True:
            code = "".join(self._rng.choices(self._alphabet, k=digits if self._numeric else LENGTH))
            draws += 1
            # If every short number is an id, each long one must hold some.
            shortest = 3 if draws < DRAWS else len(code)
            parts = {
                code[a:b] for a in range(len(code)) for b in range(a + shortest, len(code) + 1)
            }
            if code not in self._drawn and parts.isdisjoint(self._originals):
                self._drawn.add(code)
                return (
                    code if self._numeric else prefix + (code.upper() if prefix.istitle() else code)
                )


def says_nothing(label: str, numbered_in_file: bool) -> bool:
    """Whether a label is a role, a side's letter, or a number that a diarizer gave out."""
    is_index = numbered_in_file and re.fullmatch(r"\d\d?", label)
    return label.lower() in ROLES or bool(is_index or re.fullmatch("[A-Z]", label))


def pseudonyms(
    turns: pl.DataFrame, link_speakers: bool, call_digits: int, rng: random.Random
) -> pl.DataFrame:
    """Return each call and label with its `new_call` and `new_label`.

    A speaker gets another id in each call, unless `link_speakers` is set: one id would tell the
    recipient what the rewriting is there to hide. With `call_digits`, all ids are numbers.
    """
    numeric = call_digits > 0
    sides = turns.select("call", "label", "numbered").unique(["call", "label"], maintain_order=True)
    ids = _Ids({*sides["call"], *sides["label"].drop_nulls()}, numeric, rng)
    calls = {
        call: ids.draw("call-", call_digits) for call in sides["call"].unique(maintain_order=True)
    }
    labels, new_labels = dict[tuple[str, str], str](), []
    for call, label, numbered in sides.iter_rows():
        if label is None or (says_nothing(label, numbered) and not numeric):
            new_labels.append(label)
            continue
        person = "" if link_speakers else call, label.casefold()
        labels[person] = labels.get(person) or ids.draw(SPEAKER_PREFIX, SPEAKER_DIGITS)
        new_labels.append(labels[person])
    return sides.drop("numbered").with_columns(
        new_call=pl.col("call").replace_strict(calls),
        new_label=pl.Series(new_labels, dtype=pl.String),
    )
