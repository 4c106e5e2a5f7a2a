"""Pair the turns of two sets of files, a call at a time, as `paired_turns` does a study's tables.

It needs no Polars, which takes longer to load than most files take to score.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any

from talkprint.errors import UserError
from talkprint.formats.transcripts.calls import turn_rows
from talkprint.formats.transcripts.parsed_turn import ParsedTurn, use_reference_texts
from talkprint.storage.names import MIXED, OTHER, Row
from talkprint.text.languages import SAMPLED_TEXTS, script_note
from talkprint.text.normalizers import Normalize, normalizer_for
from talkprint.text.speaker_matching import match_sides, sides_in, silent_turns
from talkprint.wer.call import Call, Columns
from talkprint.wer.ignored_spans import texts_without_ignored_words
from talkprint.wer.transcript_files import note_on_filled_in, pair_names

_ABSENT: Row = {"text": ""} | dict.fromkeys(("start", "end", "words", "marked_text"))
_VALUES = itemgetter(*_ABSENT)
_COLUMNS = {  # what `paired_turns` calls those values; the hypothesis's marks do not count
    role: [role, f"{role}_start", f"{role}_end", f"{role}_words", marks]
    for role, marks in (("reference", "marked_text"), ("hypothesis", "unused"))
}


class Transcripts:
    """The calls of a file or folder, and what has been seen in them so far."""

    def __init__(self, path: Path, calls: Mapping[str, list[ParsedTurn]]) -> None:
        self.path, self.calls = path, calls
        self.filled_in, self.has_text, self.has_labels, self.has_marks = 0, False, False, False

    def see(self, turns: list[ParsedTurn]) -> None:
        self.filled_in += sum([turn.filled_in for turn in turns])
        self.has_text = self.has_text or any(turn.text is not None for turn in turns)
        self.has_labels = self.has_labels or any(turn.speaker is not None for turn in turns)
        self.has_marks = self.has_marks or any(map(attrgetter("marked_text"), turns))


class PairedFiles:
    """A reference and a hypothesis. `notes` is complete once `calls` has been gone through."""

    def __init__(
        self,
        reference: Transcripts,
        hypothesis: Transcripts,
        skip_missing: bool,
        language: str | None,
    ) -> None:
        self.reference, self._hypothesis, self._language = reference, hypothesis, language
        self._names, self._unscored = pair_names(
            reference.path, reference.calls, hypothesis.path, hypothesis.calls, skip_missing
        )
        self._sample: list[str] = []
        self._untimed = 0  # calls whose ignored spans cannot be honoured

    def calls(self, normalizer: str) -> Iterator[tuple[Call, list[Row]]]:
        """Yield each call that can be scored, with the reference's turns."""
        normalize = normalizer_for(normalizer, self._language)
        for name in sorted(self.reference.calls):
            use_reference_texts(said := self.reference.calls[name])
            self.reference.see(said)
            if len(self._sample) < SAMPLED_TEXTS:
                self._sample += [turn.text or "" for turn in said]
            if name not in self._names:
                continue
            self._hypothesis.see(heard := self._hypothesis.calls[self._names[name]])
            reference = turn_rows(name, said)
            paper = normalizer_for("paper", self._language)
            if len(said) > 1:  # matching the speakers needs the same words as scoring
                paper = cache(paper)
            if columns := self._paired(reference, turn_rows(name, heard), paper):
                yield Call(name, columns, paper if normalizer == "paper" else normalize), reference
        for name in self._hypothesis.calls.keys() - self._names.values():
            self._hypothesis.filled_in += sum(t.filled_in for t in self._hypothesis.calls[name])
        for files in (self.reference, self._hypothesis):
            if not files.has_text:
                raise UserError(
                    f"{files.path} tells who spoke when, but has no words. Give a transcript."
                )

    def _paired(self, reference: list[Row], hypothesis: list[Row], paper: Normalize) -> Columns:
        sides = sides_in(reference)
        names = match_sides(sides, sides_in(hypothesis), paper)
        for turn in hypothesis:
            turn["side"], turn["text"] = names[turn["side"]], turn["text"] or ""
        hypothesis += [_ABSENT | turn for turn in silent_turns(sides, names, hypothesis)]
        if any(map(itemgetter("ignored_spans"), reference)):
            self._untimed += any(turn["start"] is None and turn["text"] for turn in hypothesis)
            texts = texts_without_ignored_words(reference, hypothesis)
            hypothesis = [t | {"text": text} for t, text in zip(hypothesis, texts, strict=True)]
        return paired_columns(reference, hypothesis)

    def notes(self) -> Iterator[str]:
        yield from self._unscored
        yield from note_on_filled_in(self.reference.filled_in + self._hypothesis.filled_in)
        if self._untimed:
            yield (
                f"In {self._untimed:,} call(s) the hypothesis has no times, so its words in the "
                "reference's ignored spans were scored."
            )
        if self._hypothesis.has_marks:
            yield (
                "NIST's marks count only in the reference. The hypothesis was scored on its first "
                "alternatives, and its words in parentheses were not optional."
            )
        if note := script_note(self._sample, self._language):
            yield note


def paired_columns(reference: list[Row], hypothesis: list[Row]) -> Columns:
    """Return one call's columns of `paired_turns`, or none if no side is in both transcripts."""
    said = {(t["position"], t["side"]): t for t in reference if t["text"] is not None}
    heard = {(t["position"], t["side"]): t for t in hypothesis}
    transcribed, recognised = ({side for _, side in turns} for turns in (said, heard))
    if MIXED in (covered := transcribed | recognised):
        # Words with no speaker may be anybody's, so every side then needs a reference.
        covered = covered if transcribed == {turn["side"] for turn in reference} else set()
    else:
        covered = (transcribed & recognised) | {s for s in recognised if s.startswith(OTHER)}
    keys = sorted([key for key in said | heard if key[1] in covered])
    if not (keys and said):
        return {}
    columns: dict[str, Sequence[Any]] = {}
    columns["position"], columns["side"] = zip(*keys, strict=True)
    for role, turns in (("reference", said), ("hypothesis", heard)):
        values = zip(*[_VALUES(turns.get(key, _ABSENT)) for key in keys], strict=True)
        columns.update(zip(_COLUMNS[role], values, strict=True))
        columns[f"in_{role}"] = [key in turns for key in keys]
    return columns
