"""A speaker's words in both transcripts, each with its place in the other one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from rapidfuzz.distance import Indel, Levenshtein

from talkprint.wer.call import TurnPair
from talkprint.wer.scorers import Words

LONGEST_SEARCH = 40  # words, among which the likeliest counterpart of a term is sought
LEAST_LIKENESS = 0.35  # of their letters; below it, the counterpart is taken by position


@dataclass
class Stream:
    """One transcript's words. `partners` has the index of each one's match in the other."""

    words: Words = field(default_factory=list)
    partners: list[int | None] = field(default_factory=list)
    owners: list[TurnPair] = field(default_factory=list)  # the turn of each word
    turns: list[tuple[TurnPair, range]] = field(default_factory=list)

    def add(self, turn: TurnPair, words: Words) -> int:
        first = len(self.words)
        self.words += words
        self.partners += [None] * len(words)
        self.owners += [turn] * len(words)
        self.turns.append((turn, range(first, len(self.words))))
        return first

    def text(self, span: range) -> tuple[str, ...]:
        return tuple(self.words[span.start : span.stop])

    def match(self, span: range) -> int | None:
        """Return where the other transcript has exactly these words, aligned with them."""
        if (first := self.partners[span.start]) is None:
            return None
        in_a_row = self.partners[span.start : span.stop] == [*range(first, first + len(span))]
        return first if in_a_row else None

    def errors(self, span: range) -> int:
        """Count the span's words that were not matched, and the words put between them."""
        found = [(n, partner) for n in span if (partner := self.partners[n]) is not None]
        if not found:
            return len(span)
        (first, its_first), (last, its_last) = found[0], found[-1]
        return len(span) - len(found) + max(0, its_last - its_first - (last - first))

    @cached_property
    def _matches_around(self) -> tuple[list[int], list[int]]:
        """For each gap between words, the nearest matched word before it and the one after it."""
        size = len(self.words)
        before = (-1 if partner is None else n for n, partner in enumerate(self.partners))
        after = (size if self.partners[n] is None else n for n in reversed(range(size)))
        return [*accumulate(before, max, initial=-1)], [*accumulate(after, min, initial=size)][::-1]

    def _stretches(self, span: range, other: "Stream") -> tuple[range, range]:
        """Widen the span over the errors beside it. Return that, and the other's words there."""
        before, after = self._matches_around[0][span.start], self._matches_around[1][span.stop]
        first = 0 if before < 0 else (self.partners[before] or 0) + 1
        last = len(other.words) if after == len(self.words) else self.partners[after] or 0
        return range(before + 1, after), range(first, last)

    def _by_position(self, span: range, other: "Stream") -> range:
        own, opposite = self._stretches(span, other)
        first, last = ((n - own.start) * len(opposite) / len(own) for n in (span.start, span.stop))
        return opposite[round(first) : round(last)]

    def nearby(self, span: range, other: "Stream") -> range:
        """Return the other transcript's words that could stand for these."""
        opposite, margin = self._stretches(span, other)[1], LONGEST_SEARCH // 2
        likely = self._by_position(span, other)
        first, last = likely.start - margin, likely.stop + margin
        return range(max(opposite.start, first), min(opposite.stop, last))

    def counterpart(self, span: range, other: "Stream") -> range:
        """Return what the other transcript has instead: "met foreman" for "metformin"."""
        if (
            self._stretches(span, other)[0] == span
            and len(self.nearby(span, other)) < len(span) + 4
        ):
            return self.nearby(span, other)
        letters, near = "".join(self.text(span)), self.nearby(span, other)
        lengths = range(max(1, len(span) - 3), len(span) + 4)
        choices = [near[n : n + length] for length in lengths for n in range(len(near))]

        def likeness(choice: range) -> float:
            return Indel.normalized_similarity(letters, "".join(other.text(choice)))

        best = max(choices, key=likeness, default=near)
        return best if likeness(best) >= LEAST_LIKENESS else self._by_position(span, other)


def streams_of(turns: list[TurnPair]) -> Iterator[tuple[Stream, Stream]]:
    """Yield each side's reference and hypothesis. A phrase may run on into the side's next turn."""
    sides: dict[str, tuple[Stream, Stream]] = {}
    for turn in turns:
        said, heard = sides.setdefault(turn.side, (Stream(), Stream()))
        first_said, first_heard = said.add(turn, turn.reference), heard.add(turn, turn.hypothesis)
        for tag, a, a_end, b, _ in Levenshtein.opcodes(turn.reference, turn.hypothesis).as_list():
            if tag == "equal":
                one, other, size = first_said + a, first_heard + b, a_end - a
                said.partners[one : one + size] = range(other, other + size)
                heard.partners[other : other + size] = range(one, one + size)
    yield from sides.values()
