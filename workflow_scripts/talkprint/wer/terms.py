"""Count the terms that a system missed or wrongly wrote, and what it had in their place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from talkprint.stats import Estimate, Floats, Resampling, pooled_rate
from talkprint.storage.tables import Row
from talkprint.text.languages import unit_of
from talkprint.text.same_speech import same_speech
from talkprint.wer.call import NO_EXAMPLE, Call, TurnPair
from talkprint.wer.term_finders import ALL_LISTED, Finder, ListedTerms, Phrase
from talkprint.wer.word_pairs import Stream, streams_of

COUNTS = ("occurrences", "missed", "formatting", "false_hits")
MISSED, FALSE_HIT = "missed", "false hit"
EXAMPLES = 3  # of each kind of error, for each term
TAGGED_TERMS = 50  # of each class, those with the most errors are listed
COMMONEST_OUTCOMES = 5


class Key(NamedTuple):
    source: str
    term_class: str
    phrase: Phrase


class Slip(NamedTuple):
    """A miss or a false hit, with the other transcript's words there."""

    key: Key
    kind: str
    turn: TurnPair
    instead: Phrase
    counts: dict[str, int]


@dataclass
class Tally:
    """One term's counts, or one class's. `by_call` has those that get an interval."""

    totals: Counter[str] = field(default_factory=Counter)
    by_call: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    became: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[Row]] = field(default_factory=lambda: {MISSED: [], FALSE_HIT: []})

    def add(self, call: int, **counts: int) -> None:
        self.totals.update(counts)
        self.by_call[call].update(counts)

    def rate(self, numerator: str, denominator: str, draws: Floats) -> Estimate:
        counts = np.array([(c[numerator], c[denominator]) for c in self.by_call.values()], int)
        counts = counts.reshape(-1, 2)
        return pooled_rate(counts[:, 0], counts[:, 1], draws[list(self.by_call)])

    def columns(self, draws: Floats) -> Row:
        recall = self.rate("recalled", "occurrences", draws).columns("recall")
        calls = sum(counts["occurrences"] > 0 for counts in self.by_call.values())
        return {name: self.totals[name] for name in COUNTS} | recall | {"calls": calls}


class TermErrors:
    """One system's errors on the terms that the finders find.

    A listed term must be right under the calls' normaliser. A tagged one may be in any format.
    """

    def __init__(
        self,
        calls: Iterable[Call],
        finders: Sequence[Finder],
        resampling: Resampling,
        language: str | None = None,
    ) -> None:
        self._language, self._call, self._calls = language, "", 0
        self._terms: dict[Key, Tally] = defaultdict(Tally)
        self._classes: dict[tuple[str, str], Tally] = defaultdict(Tally)
        self._spellings: dict[Phrase, str] = {}
        self._spoken = Counter[Key]()  # how often a term's words were said, tagged or not
        for listed in (finder for finder in finders if isinstance(finder, ListedTerms)):
            self._spellings = listed.spellings
            for phrase, classes in listed.classes.items():  # a term that nobody said gets a row too
                for name in classes:
                    self._tallies(Key(listed.source, name, phrase))
        for call in calls:
            self._call = call.name
            streams = list(streams_of(call.closest_turns()))
            for finder in finders:
                self._settle([slip for pair in streams for slip in self._compare(finder, *pair)])
            self._calls += 1
        self._draws = resampling.counts(self._calls)
        self._drop_stray_tags()

    def _drop_stray_tags(self) -> None:
        """One "the" that is tagged as a name must not make every wrong "the" a false name."""
        for key, tally in self._terms.items():
            if 2 * tally.totals["occurrences"] < self._spoken[key]:
                false_hits = tally.totals.pop("false_hits", 0)
                self._classes[key.source, key.term_class].totals["false_hits"] -= false_hits
                tally.examples[FALSE_HIT].clear()

    def _tallies(self, key: Key) -> tuple[Tally, Tally]:
        return self._terms[key], self._classes[key.source, key.term_class]

    def _count(self, key: Key, **counts: int) -> None:
        for tally in self._tallies(key):
            tally.add(self._calls, **counts)

    def _compare(self, finder: Finder, said: Stream, heard: Stream) -> Iterator[Slip]:
        """Count the terms of one side, and yield those that seem wrong."""
        strict = isinstance(finder, ListedTerms)
        spoken = [
            (Key(finder.source, name, said.text(span)), span)
            for name, span in finder.in_reference(self._call, said)
        ]
        for name, span in () if strict else finder.in_hypothesis(said):
            self._spoken[Key(finder.source, name, said.text(span))] += 1
        taken = {(key, place) for key, span in spoken if (place := said.match(span)) is not None}
        for key, span in spoken:
            self._count(key, occurrences=1, words=len(span))
            if said.match(span) is not None or _take_nearby(key, span, said, heard, taken):
                self._count(key, recalled=1)
                continue
            instead = heard.text(said.counterpart(span, heard))
            formatting = instead != key.phrase and same_speech(key.phrase, instead, self._language)
            if formatting and not strict:
                self._count(key, recalled=1)
                continue
            counts = {"missed": 1, "formatting": formatting, "errors": said.errors(span)}
            yield Slip(key, MISSED, said.owners[span.start], instead, counts)
        for name, span in finder.in_hypothesis(heard):
            key = Key(finder.source, name, heard.text(span))
            if heard.match(span) is not None or (key, span.start) in taken:
                continue
            instead = said.text(heard.counterpart(span, said))
            if strict or not same_speech(key.phrase, instead, self._language):
                yield Slip(key, FALSE_HIT, heard.owners[span.start], instead, {"false_hits": 1})

    def _settle(self, slips: list[Slip]) -> None:
        """Count a call's slips. Where two people talk at once, a term is right in either's turn."""
        false_hits: dict[Key, list[Slip]] = defaultdict(list)
        for slip in (slip for slip in slips if slip.kind == FALSE_HIT):
            false_hits[slip.key].append(slip)
        for miss in (slip for slip in slips if slip.kind == MISSED):
            others = false_hits[miss.key]
            if moved := next((hit for hit in others if _at_once(miss.turn, hit.turn)), None):
                others.remove(moved)
                self._count(miss.key, recalled=1)
            else:
                self._record(miss)
        for slip in chain.from_iterable(false_hits.values()):
            self._record(slip)

    def _record(self, slip: Slip) -> None:
        self._count(slip.key, **slip.counts)
        tally, said, heard = self._terms[slip.key], slip.instead, slip.key.phrase
        if slip.kind == MISSED:
            said, heard = heard, said
            tally.became[self._text(heard)] += 1
        if len(examples := tally.examples[slip.kind]) < EXAMPLES:
            texts = {"reference": self._text(said), "hypothesis": self._text(heard)}
            examples.append({"kind": slip.kind, **texts, **slip.turn.location(self._call)})

    def _text(self, phrase: Phrase) -> str:
        return (" " if unit_of(self._language) == "word" else "").join(phrase)

    def by_class(self) -> Iterator[Row]:
        """Yield each class's counts, with the WER of its terms' words."""
        for (source, name), tally in sorted(self._classes.items(), key=_largest_first):
            words = {name: tally.totals[name] for name in ("errors", "words")}
            wer = tally.rate("errors", "words", self._draws).columns("wer")
            yield {"source": source, "class": name} | tally.columns(self._draws) | words | wer

    def by_term(self) -> Iterator[Row]:
        """Yield every listed term, and the tagged ones with the most errors, worst first."""
        for names, tally in self._shown_terms():
            became = tally.became.most_common(COMMONEST_OUTCOMES)
            example = next(iter(tally.examples[MISSED] + tally.examples[FALSE_HIT]), NO_EXAMPLE)
            yield {
                **names,
                **tally.columns(self._draws),
                "became": "; ".join(f"{text or '(nothing)'} ({n:,})" for text, n in became) or None,
                **{column: example[column] for column in NO_EXAMPLE},
            }

    def examples(self) -> Iterator[Row]:
        for names, tally in self._shown_terms():
            yield from (names | example for kind in tally.examples.values() for example in kind)

    def _shown_terms(self) -> Iterator[tuple[Row, Tally]]:
        classed = {
            k.phrase for k in self._terms if k.source == "list" and k.term_class != ALL_LISTED
        }
        shown = Counter[tuple[str, str]]()
        for (source, name, phrase), tally in sorted(self._terms.items(), key=_worst_first):
            shown[source, name] += 1
            names = {"source": source, "class": name, "term": self._text(phrase)}
            if source != ListedTerms.source:
                if shown[source, name] <= TAGGED_TERMS and any(tally.examples.values()):
                    yield names, tally
            elif name != ALL_LISTED or phrase not in classed:
                own_class = None if name == ALL_LISTED else name
                yield names | {"class": own_class, "term": self._spellings[phrase]}, tally


def _take_nearby(
    key: Key, span: range, said: Stream, heard: Stream, taken: set[tuple[Key, int]]
) -> bool:
    """Claim the term among the errors beside it, where an equally good alignment would match it."""
    near = said.nearby(span, heard)
    for first in range(near.start, near.stop - len(span) + 1):
        if (key, first) not in taken and heard.text(range(first, first + len(span))) == key.phrase:
            taken.add((key, first))
            return True
    return False


def _at_once(one: TurnPair, other: TurnPair) -> bool:
    starts = [t.reference_start for t in (one, other) if t.reference_start is not None]
    ends = [t.reference_end for t in (one, other) if t.reference_end is not None]
    return one.side != other.side and len(starts + ends) == 4 and max(starts) < min(ends)


def _largest_first(item: tuple[tuple[str, str], Tally]) -> tuple[object, ...]:
    (source, name), tally = item
    return source, name != ALL_LISTED, -tally.totals["occurrences"], name


def _worst_first(item: tuple[Key, Tally]) -> tuple[object, ...]:
    key, tally = item
    return *(-tally.totals[name] for name in ("missed", "false_hits", "occurrences")), key
