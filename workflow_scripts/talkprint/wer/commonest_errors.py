"""A system's most frequent errors, with formatting kept apart from mishearing."""

from collections.abc import Iterator

import polars as pl
from rapidfuzz.distance import Levenshtein

from talkprint.text.same_speech import same_speech
from talkprint.text.word_alignment import edits_between
from talkprint.wer.call import NO_EXAMPLE, TurnPair
from talkprint.wer.scorers import EDIT_KINDS, Words

FORMATTING = "formatting"
SUBSTITUTION, DELETION, INSERTION = EDIT_KINDS.values()
Error = tuple[str, str | None, str | None]  # its kind, the reference's words and the hypothesis's


class CommonestErrors:
    def __init__(self, language: str | None = None) -> None:
        self._language, self._counts = language, dict[Error, int]()
        self._examples: dict[Error, tuple[object, ...]] = {}  # the columns of NO_EXAMPLE

    def add(self, call: str, scored: list[TurnPair], standard: list[TurnPair]) -> None:
        """Count formatting in the turns as scored, and mishearing under the standard normaliser."""
        by_place = {turn[:2]: turn for turn in scored}
        standard = [_spelling_of(by_place.get(turn[:2], turn), turn) for turn in standard]
        found = {id(turn): self._errors_in(turn) for turn in scored}
        for turn in scored:
            if formatting := found[id(turn)][0]:
                self._record(call, turn, formatting)
        for turn in standard:
            if mishearings := (found.get(id(turn)) or self._errors_in(turn))[1]:
                self._record(call, turn, mishearings)

    def _record(self, call: str, turn: TurnPair, errors: list[Error]) -> None:
        place = call, turn.side, turn.position, turn.reference_start, turn.reference_end
        for error in errors:
            self._counts[error] = count = self._counts.get(error, 0) + 1
            if count == 1:
                self._examples[error] = place

    def _errors_in(self, turn: TurnPair) -> tuple[list[Error], list[Error]]:
        """Return a turn's errors of formatting, and its mishearings."""
        formatting, mishearings = list[Error](), list[Error]()
        for said, heard in _wrong_runs(turn.reference, turn.hypothesis):
            if same_speech(said, heard, self._language):
                formatting.append((FORMATTING, " ".join(said) or None, " ".join(heard) or None))
            elif not said:
                mishearings += [(INSERTION, None, word) for word in heard]
            elif not heard:
                mishearings += [(DELETION, word, None) for word in said]
            elif len(said) == len(heard) == 1:
                mishearings.append((SUBSTITUTION, said[0], heard[0]))
            else:
                for tag, one, other in edits_between(said, heard):
                    reference = None if tag == "insert" else said[one]
                    hypothesis = None if tag == "delete" else heard[other]
                    mishearings.append((EDIT_KINDS[tag], reference, hypothesis))
        return formatting, mishearings

    def table(self, top: int, examples: bool) -> pl.DataFrame:
        schema = dict.fromkeys(("kind", "reference", "hypothesis"), pl.String) | {"count": pl.Int64}
        table = pl.DataFrame([(*e, n) for e, n in self._counts.items()], schema, orient="row")
        ranked = table.sort(-pl.col("count"), "reference", "hypothesis")
        ranked = ranked.group_by("kind").head(top).sort("kind", maintain_order=True)
        if not examples:
            return ranked
        places = [self._examples[error[:3]] for error in ranked.iter_rows()]
        return ranked.hstack(pl.DataFrame(places, schema=list(NO_EXAMPLE), orient="row"))


def _spelling_of(scored: TurnPair, standard: TurnPair) -> TurnPair:
    """A turn with no errors of formatting keeps the spellings in which it was scored."""
    return scored if scored == standard or scored.errors == standard.errors else standard


def _wrong_runs(said: Words, heard: Words) -> Iterator[tuple[Words, Words]]:
    """Yield both transcripts' words between one stretch of equal words and the next."""
    if said == heard:
        return
    first = its_first = 0
    for tag, last, after, its_last, its_after in Levenshtein.opcodes(said, heard).as_list():
        if tag == "equal":
            if last or its_last:
                yield said[first:last], heard[its_first:its_last]
            first, its_first = after, its_after
    if first < len(said) or its_first < len(heard):
        yield said[first:], heard[its_first:]
