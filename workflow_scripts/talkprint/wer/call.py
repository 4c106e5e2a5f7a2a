"""One call's reference and hypothesis, normalised and aligned. Commands and studies score these."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, compress, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from talkprint.storage.names import MIXED, TURN, Row
from talkprint.text.normalizers import Normalize
from talkprint.text.word_alignment import share_by_alignment, word_distance
from talkprint.wer.lattice import Lattice, lattice_of
from talkprint.wer.scorers import SCORERS, Words

if TYPE_CHECKING:  # it needs NumPy, which only a reference with NIST's marks should have to load
    from talkprint.wer.readings import Reading

Columns = Mapping[str, Sequence[Any]]
NO_EXAMPLE: Row = dict.fromkeys((*TURN, "start", "end"))


class TurnPair(NamedTuple):
    """A turn's normalised words and times (in seconds, None if unknown) in both transcripts."""

    side: str
    position: int
    reference: Words
    hypothesis: Words
    reference_start: float | None
    reference_end: float | None
    hypothesis_start: float | None
    hypothesis_end: float | None
    omitted: int = 0  # optional words that `reference` leaves out, and that count as correct

    @property
    def words(self) -> int:
        return len(self.reference) + self.omitted

    @property
    def errors(self) -> int:
        return Levenshtein.distance(self.reference, self.hypothesis)

    def location(self, call: str) -> Row:
        """Return the columns by which a table's row leads to this turn of the reference."""
        values = call, self.side, self.position, self.reference_start, self.reference_end
        return dict(zip(NO_EXAMPLE, values, strict=True))

    def read_as(self, reading: "Reading") -> "TurnPair":
        return self._replace(reference=reading.words, omitted=reading.omitted)


class Call:
    """One call's columns of `paired_turns`, normalised for scoring.

    `pairs` keeps each transcript's own segmentation and times. `reference` and `hypothesis` hold
    each side's words. `has_speakers` is false if only one transcript has speaker labels.

    Of NIST's alternations, those attributes hold the first alternatives. The counts and
    `aligned_turns` use the reading that is closest to the hypothesis.
    """

    def __init__(
        self, name: str, turns: Columns, normalize: Normalize, scorer: str = "rapidfuzz"
    ) -> None:
        self._scorer = SCORERS[scorer]
        self.name, self.normalize, self._turns = name, normalize, turns
        side, position, said, heard, *times = map(turns.__getitem__, TurnPair._fields[:-1])
        rows = zip(side, position, map(normalize, said), map(normalize, heard), *times, repeat(0))
        self.pairs = list(map(TurnPair._make, rows))
        marked = turns.get("marked_text", ())
        self._lattices = {n: lattice_of(text, normalize) for n, text in enumerate(marked) if text}
        self._in_reference = turns["in_reference"]
        self._same_segmentation = all(self._in_reference) and all(turns["in_hypothesis"])
        self.reference: dict[str, Words] = defaultdict(list)
        self.hypothesis: dict[str, Words] = defaultdict(list)
        for pair in self.pairs:
            self.reference[pair.side] += pair.reference
            self.hypothesis[pair.side] += pair.hypothesis
        speaking = {
            side for side, words in self.reference.items() if words or self.hypothesis[side]
        }
        speaking |= {self.pairs[row].side for row, lattice in self._lattices.items() if lattice}
        self.has_speakers = MIXED not in speaking or len(speaking) == 1

    def word_times(self, role: str) -> Sequence[list[Row] | None]:
        """Return the raw words of each pair's "reference" or "hypothesis", with their times."""
        return self._turns.get(f"{role}_words") or [None] * len(self.pairs)

    def words_in_order(self) -> tuple[Words, Words]:
        """Return all words of the reference, and of the hypothesis, whoever spoke them."""
        return _reference_words(self.pairs), _hypothesis_words(self.pairs)

    def closest_words_in_order(self) -> tuple[Words, Words]:
        """Return `words_in_order`, with the reference read as the speaker-agnostic WER reads it."""
        return _reference_words(self._read_as_one_stream), _hypothesis_words(self.pairs)

    @cached_property
    def edits(self) -> tuple[int, ...]:
        """cpWER's substitutions, deletions and insertions; without speakers, the agnostic WER's."""
        if not self.has_speakers:
            reference, hypothesis = self.closest_words_in_order()
            return self._scorer([reference], [hypothesis])
        if not self._lattices:
            return self._scorer([*self.reference.values()], [*self.hypothesis.values()])
        sides = [
            _reference_words([self.closest_pairs[row] for row in rows])
            for rows in self._rows_by_side.values()
        ]
        return self._scorer(sides, [*self.hypothesis.values()])

    @property
    def words(self) -> int:
        """The length of the reference, in the reading that `edits` counts the errors of."""
        if not self._lattices:
            return sum(map(len, self.reference.values()))
        return sum(pair.words for pair in self.closest_pairs)

    def _lattice(self, row: int) -> Lattice:
        return self._lattices[row] if row in self._lattices else [*self.pairs[row].reference]

    @cached_property
    def _rows_by_side(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, pair in enumerate(self.pairs):
            rows[pair.side].append(row)
        return rows

    @cached_property
    def _read_as_one_stream(self) -> list[TurnPair]:
        if not self._lattices:
            return self.pairs
        from talkprint.wer.readings import closest_readings

        lattices = list(map(self._lattice, range(len(self.pairs))))
        readings = closest_readings(lattices, _hypothesis_words(self.pairs))
        return list(map(TurnPair.read_as, self.pairs, readings))

    @cached_property
    def closest_pairs(self) -> list[TurnPair]:
        """`pairs`, in the reading that gives the lowest cpWER, or without speakers agnostic WER."""
        if not (self._lattices and self.has_speakers):
            return self._read_as_one_stream
        from talkprint.wer.readings import closest_speaker_readings

        sides, pairs = self._rows_by_side.values(), list(self.pairs)
        lattices = [list(map(self._lattice, rows)) for rows in sides]
        readings = closest_speaker_readings(lattices, [*self.hypothesis.values()])
        for row, reading in zip(chain(*sides), chain(*readings), strict=True):
            pairs[row] = pairs[row].read_as(reading)
        return pairs

    @cached_property
    def _aligned(self) -> list[TurnPair]:
        if not self._same_segmentation:
            return self._resegmented(self.closest_pairs, self.has_speakers)
        turns = list(self.pairs)
        for row, lattice in self._lattices.items():
            from talkprint.wer.readings import closest_readings

            turns[row] = turns[row].read_as(*closest_readings([lattice], turns[row].hypothesis))
        return turns

    def aligned_turns(self) -> list[TurnPair]:
        """Return the reference's turns with their hypothesis words, and those of extra speakers.

        If segmentation differs, assign words to reference turns by alignment.
        """
        return self._aligned

    @cached_property
    def turn_errors(self) -> list[int]:
        """The errors in each of `aligned_turns`."""
        return errors_of(self._aligned)

    def closest_turns(self) -> list[TurnPair]:
        """Return `aligned_turns`, unless ignoring the hypothesis's speakers gives fewer errors.

        A word that was heard rightly then counts as right, whoever it was given to.
        """
        if self.has_speakers and self.agnostic_errors < sum(self.turn_errors):
            return self._resegmented(self._read_as_one_stream, by_side=False)
        return self._aligned

    def heard_turns(self) -> list[TurnPair]:
        """Return `closest_turns`, unless the system was given the reference's turns."""
        return self.aligned_turns() if self._same_segmentation else self.closest_turns()

    @cached_property
    def agnostic_errors(self) -> int:
        return word_distance(*self.closest_words_in_order())

    def _resegmented(self, pairs: list[TurnPair], by_side: bool) -> list[TurnPair]:
        streams: dict[str, list[TurnPair]] = defaultdict(list)
        for pair in compress(pairs, self._in_reference):
            streams[pair.side if by_side else MIXED].append(pair)
        for side, turns in streams.items():
            words = self.hypothesis[side] if by_side else _hypothesis_words(self.pairs)
            shares = share_by_alignment([turn.reference for turn in turns], words)
            turns[:] = [
                TurnPair._make((*turn[:3], share, *turn[4:6], None, None, turn.omitted))
                for turn, share in zip(turns, shares, strict=True)
            ]
        aligned = [turn for turns in streams.values() for turn in turns]
        extra = [pair for pair in self.pairs if by_side and pair.side not in streams]
        return sorted(aligned + extra, key=lambda turn: turn.position)


def errors_of(turns: list[TurnPair]) -> list[int]:
    distance = Levenshtein.distance
    return [distance(turn.reference, turn.hypothesis) for turn in turns]


def _reference_words(pairs: list[TurnPair]) -> Words:
    return list(chain(*[pair.reference for pair in pairs]))


def _hypothesis_words(pairs: list[TurnPair]) -> Words:
    return list(chain(*[pair.hypothesis for pair in pairs]))
