"""A system's most frequent errors, with formatting kept apart from mishearing."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import polars as pl
from rapidfuzz.distance import Levenshtein

from talkprint.storage.tables import Row
from talkprint.text.same_speech import same_speech
from talkprint.wer.call import NO_EXAMPLE, TurnPair
from talkprint.wer.differences import differences
from talkprint.wer.scorers import EDIT_KINDS

FORMATTING = "formatting"
Error = tuple[str, str | None, str | None]  # its kind, the reference's words and the hypothesis's


class CommonestErrors:
    def __init__(self, language: str | None = None) -> None:
        self._language, self._counts = language, Counter[Error]()
        self._examples: dict[Error, Row] = {}

    def add(self, call: str, scored: list[TurnPair], standard: list[TurnPair]) -> None:
        """Count formatting in the turns as scored, and mishearing under the standard normaliser."""
        by_place = {(turn.side, turn.position): turn for turn in scored}
        # A turn with no errors of formatting keeps the spellings in which it was scored.
        own = (by_place.get((turn.side, turn.position), turn) for turn in standard)
        standard = [a if a.errors == b.errors else b for a, b in zip(own, standard, strict=True)]
        for turns, errors_in in ((scored, self._formatting), (standard, self._mishearings)):
            for turn in turns:
                for error in errors_in(turn):
                    self._counts[error] += 1
                    if error not in self._examples:
                        self._examples[error] = turn.location(call)

    def _formatting(self, turn: TurnPair) -> Iterator[Error]:
        for said, heard in differences(turn.reference, turn.hypothesis):
            if said != heard and same_speech([said], [heard], self._language):
                yield FORMATTING, said or None, heard or None

    def _mishearings(self, turn: TurnPair) -> Iterator[Error]:
        edits = Levenshtein.opcodes(turn.reference, turn.hypothesis)
        for equal, group in groupby(edits, lambda edit: edit.tag == "equal"):
            run = list(group)
            said = turn.reference[run[0].src_start : run[-1].src_end]
            heard = turn.hypothesis[run[0].dest_start : run[-1].dest_end]
            if equal or same_speech(said, heard, self._language):
                continue
            for edit in Levenshtein.editops(said, heard):
                reference = None if edit.tag == "insert" else said[edit.src_pos]
                hypothesis = None if edit.tag == "delete" else heard[edit.dest_pos]
                yield EDIT_KINDS[edit.tag], reference, hypothesis

    def table(self, top: int, examples: bool) -> pl.DataFrame:
        schema = dict.fromkeys(("kind", "reference", "hypothesis"), pl.String) | {"count": pl.Int64}
        table = pl.DataFrame([(*e, n) for e, n in self._counts.items()], schema, orient="row")
        ranked = table.sort(-pl.col("count"), "reference", "hypothesis")
        ranked = ranked.group_by("kind").head(top).sort("kind", maintain_order=True)
        if not examples:
            return ranked
        places = [self._examples[error[:3]] for error in ranked.iter_rows()]
        return ranked.hstack(pl.DataFrame(places, schema=list(NO_EXAMPLE)))
