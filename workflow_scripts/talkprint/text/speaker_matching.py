"""Match a system's speakers to the corpus's sides."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, count, permutations
from operator import getitem
from typing import TYPE_CHECKING

from rapidfuzz.distance import Levenshtein

from talkprint.storage.names import MIXED, OTHER, Row
from talkprint.text.normalize import words
from talkprint.text.normalizers import Normalize, normalizer_for
from talkprint.text.word_alignment import words_as_letters

if TYPE_CHECKING:
    import polars as pl

WordIds = list[list[int]]  # for each speaker
Sides = dict[str, list[Row]]
FEW_SPEAKERS = 5  # up to which trying every assignment is quicker than loading SciPy


def sides_in(turns: Iterable[Row]) -> Sides:
    sides = defaultdict(list)
    for turn in turns:
        sides[turn["side"]].append(turn)
    return dict(sides)


def by_side(turns: "pl.DataFrame") -> Sides:
    return sides_in(turns.iter_rows(named=True))


def words_as_ids(*texts: Iterable[str]) -> WordIds:
    """Give each distinct word a number. Small ones keep rapidfuzz on its fastest path."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    return [list(map(numbers.__getitem__, text)) for text in texts]


def pad_speakers(
    reference: Sequence[Iterable[str]], hypothesis: Sequence[Iterable[str]]
) -> tuple[list[str], list[str]]:
    """Turn words into letters, and add silent speakers until both transcripts have as many."""
    texts = words_as_letters(*reference, *hypothesis)
    rows, columns = texts[: len(reference)], texts[len(reference) :]
    return rows + [""] * (len(columns) - len(rows)), columns + [""] * (len(rows) - len(columns))


def best_assignment(
    rows: Sequence[Sequence[Hashable]],
    columns: Sequence[Sequence[Hashable]],
    free: Sequence[int] = (),
) -> list[tuple[int, int]]:
    """Pair speakers for the fewest word errors, as cpWER does. The rows in `free` cost nothing."""
    if len(rows) == len(columns) == 1:
        return [(0, 0)]
    return cheapest_assignment(
        [
            [0 if number in free else Levenshtein.distance(row, column) for column in columns]
            for number, row in enumerate(rows)
        ]
    )


def cheapest_assignment(costs: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """Return the rows and columns that SciPy's `linear_sum_assignment` pairs, ties included."""
    if not costs:
        return []
    if len(costs) == len(costs[0]) <= FEW_SPEAKERS:
        (least, _, best), *others = sorted(
            (sum(map(getitem, costs, order)), costs[0][order[0]], order)
            for order in permutations(range(len(costs)))
        )
        # Of two speakers, SciPy breaks a tie in favour of the first. With more, ask it.
        if len(costs) <= 2 or least < others[0][0]:
            return list(enumerate(best))
    from scipy.optimize import linear_sum_assignment

    return [(int(r), int(c)) for r, c in zip(*linear_sum_assignment(costs), strict=True)]


def cheapest_from_bounds(
    costs: list[list[int]], true_cost: Callable[[int, int], int]
) -> list[tuple[int, int]]:
    """As `cheapest_assignment`, where a pair's cost is slow to work out.

    `costs` start as lower bounds. Each is corrected only once the best assignment takes its pair.
    """
    known: set[tuple[int, int]] = set()
    while unknown := set(pairs := cheapest_assignment(costs)) - known:
        for row, column in unknown:
            costs[row][column] = true_cost(row, column)
        known |= unknown
    return pairs


def match_sides(reference: Sides, hypothesis: Sides, paper: Normalize = words) -> dict[str, str]:
    """Return the reference's name for each side of the hypothesis. Extra sides become `other-N`.

    `paper` is the normaliser of that name for their language.
    """
    if MIXED in hypothesis or (MIXED in reference and len(hypothesis) == 1):
        return {next(iter(hypothesis)): next(iter(reference)) if len(reference) == 1 else MIXED}
    if len(reference) == len(hypothesis) == 1:
        return dict(zip(hypothesis, reference, strict=True))
    if MIXED in reference:
        matched = {}
    elif any(map(_is_transcribed, reference.values())):
        matched = _match_by_words(reference, hypothesis, paper)
    else:
        matched = _match_by_metadata(reference, hypothesis)
    unmatched = (side for side in hypothesis if side not in matched)
    return matched | {side: f"{OTHER}{number}" for number, side in enumerate(unmatched, start=1)}


def _is_transcribed(turns: list[Row]) -> bool:
    return any(turn["text"] is not None for turn in turns)


def _match_by_words(reference: Sides, hypothesis: Sides, paper: Normalize) -> dict[str, str]:
    """Use cpWER's assignment. A side that nobody transcribed matches any speaker at no cost."""

    def spoken(sides: Sides) -> list[Iterable[str]]:
        return [chain(*[paper(t["text"] or "") for t in turns]) for turns in sides.values()]

    free = [number for number, turns in enumerate(reference.values()) if not _is_transcribed(turns)]
    return {
        [*hypothesis][column]: [*reference][row]
        for row, column in best_assignment(
            *pad_speakers(spoken(reference), spoken(hypothesis)), free
        )
        if row < len(reference) and column < len(hypothesis)
    }


def _match_by_metadata(reference: Sides, hypothesis: Sides) -> dict[str, str]:
    """Match by speaker id, label, channel or side letter; failing those, by who spoke first."""
    labels = {side: turns[0].get("speaker") for side, turns in hypothesis.items()}
    keys_by_column = {  # a column of the reference, and each hypothesis side's value to seek in it
        "speaker": labels,
        "label": labels,
        "channel": {side: turns[0].get("channel") for side, turns in hypothesis.items()},
        "side": {side: (label or "").upper() for side, label in labels.items()},
    }
    for column, keys in keys_by_column.items():
        sides = {turns[0].get(column): side for side, turns in reference.items()}
        matched = {side: sides.get(key, "") for side, key in keys.items()}
        one_to_one = len(sides) == len(reference) and len(set(matched.values())) == len(hypothesis)
        if one_to_one and None not in sides and all(matched.values()):
            return matched
    in_order = (sorted(s, key=lambda side: s[side][0]["position"]) for s in (hypothesis, reference))
    return dict(zip(*in_order, strict=False))


def silent_turns(reference: Sides, names: dict[str, str], hypothesis: list[Row]) -> list[Row]:
    """Return an empty turn, after all others, for each side that `names` gives to nobody."""
    if MIXED in (*reference, *names.values()) or not (missing := reference.keys() - names.values()):
        return []
    starts = [turn["start"] for turn in hypothesis]
    at = None if None in starts else max(starts)
    empty = {"call": hypothesis[0]["call"], "text": "", "start": at, "end": at}
    places = enumerate(sorted(missing), start=len(hypothesis))
    return [empty | {"side": side, "position": position} for position, side in places]


def assign_to_sides(
    corpus: "pl.DataFrame", hypothesis: "pl.DataFrame", language: str | None = None
) -> "pl.DataFrame":
    """Rename the hypothesis's sides to the corpus's. A side that it lacks gets one empty turn."""
    import polars as pl

    from talkprint.storage.tables import TURNS

    compared = pl.col("^(call|side|position|start|text|speaker|label|channel)$")
    shared = corpus.select(compared).join(hypothesis, on="call", how="semi")
    calls = shared.partition_by("call", as_dict=True)
    has_marks = "marked_text" in hypothesis and hypothesis["marked_text"].count()
    columns = [*TURNS, "marked_text"] if has_marks else [*TURNS]
    tables, paper = [pl.DataFrame(schema=TURNS)], normalizer_for("paper", language)
    heard = hypothesis.select(compared).partition_by("call", as_dict=True)
    for call, turns in hypothesis.select(columns).partition_by("call", as_dict=True).items():
        reference, rows = by_side(calls[call]), heard[call].to_dicts()
        names = match_sides(reference, sides_in(rows), paper)
        sides = pl.Series("side", [names[row["side"]] for row in rows], pl.String)
        tables.append(turns.replace_column(columns.index("side"), sides))
        if silent := silent_turns(reference, names, rows):
            tables.append(pl.DataFrame(silent, schema=TURNS))
    return pl.concat(tables, how="diagonal", rechunk=True)
