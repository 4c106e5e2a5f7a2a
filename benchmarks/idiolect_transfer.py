"""Test idiolect within and across SwDA and AMI, with and without adaptation.

python benchmarks/idiolect_transfer.py /path/to/swda.zip /path/to/ami FOLDER

The AMI folder has reference.csv and asr.csv, as for config/ami.yaml. FOLDER keeps the fitted
models, so empty it after changing how they are fitted.
"""

import random
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score
from talkprint.asr.backends.simulated import corrupt
from talkprint.attribution.idiolect.assessment import cllr_costs
from talkprint.attribution.idiolect.domain_check import deviations, trust_in_pair
from talkprint.attribution.idiolect.fitting import fit, training_set
from talkprint.attribution.idiolect.linkage import look_up
from talkprint.attribution.idiolect.model import Idiolect, speech_by_side
from talkprint.attribution.idiolect.scoring import Scorer
from talkprint.attribution.idiolect.speech import tokenize
from talkprint.attribution.idiolect.split_sides import split_side_rates
from talkprint.attribution.trials import all_pairs, eligible_sides, numbered
from talkprint.config import TrialSettings
from talkprint.corpus.importers import swda
from talkprint.stats import Resampling
from talkprint.storage.tables import DIFFICULTIES, SIDE, TEXT
from talkprint.text.english.standard import FILLER

RULES, PAIRS = TrialSettings(), 4000
PAIRINGS = [
    ("SwDA odd", "SwDA even"),
    ("SwDA even", "SwDA odd"),
    ("AMI train", "AMI test"),
    ("AMI train, recognised", "AMI test, recognised"),
    ("AMI train", "AMI test, recognised"),
    ("AMI train, with real errors", "AMI test, recognised"),
    ("SwDA odd", "AMI test"),
    ("SwDA odd", "AMI test, recognised"),
    ("AMI train", "SwDA even"),
    ("AMI train, recognised", "SwDA even"),
    ("SwDA odd", "SwDA even, no fillers"),
    ("SwDA odd", "SwDA even, simulated crosstalk"),
]
SPLIT_SIDES = [("SwDA odd", "SwDA even"), ("AMI train", "AMI test")]


class Set(NamedTuple):
    turns: pl.DataFrame
    sides: pl.DataFrame
    paired: pl.DataFrame | None = None


def without_fillers(text: str) -> str:
    return " ".join(word for word in tokenize(text) if not FILLER.fullmatch(word))


def with_crosstalk(turns: pl.DataFrame) -> Iterator[tuple[str, str, int, str]]:
    """Make 15% errors. On most sides, also add misheard parts of some of the partner's turns."""
    rng = random.Random(0)
    for call in turns.sort("call", "position").partition_by("call"):
        leaks = {side: rng.choice([0, 0, 0.1, 0.3, 0.6]) for side in "AB"}
        for name, side, position, text in call.select(TEXT).iter_rows():
            yield name, side, 2 * position, corrupt(text, 0.15, rng)
            if rng.random() < leaks[side] and (words := text.split()):
                size = round(len(words) * rng.uniform(0.4, 1)) or 1
                start = rng.randint(0, len(words) - size)
                echo = corrupt(" ".join(words[start : start + size]), 0.3, rng)
                yield name, "AB"[side == "A"], 2 * position + 1, echo


def read_sets(swda_path: Path, ami: Path) -> dict[str, Set]:
    def sides(calls: pl.DataFrame, turns: pl.DataFrame) -> pl.DataFrame:
        return numbered(eligible_sides(calls.with_columns(split=pl.lit("test")), turns, RULES))

    corpus, sets = swda.read(swda_path), {}
    for half, remainder in (("odd", 1), ("even", 0)):
        calls = corpus.calls.filter(pl.col("speaker").cast(int) % 2 == remainder)
        sets[f"SwDA {half}"] = even = Set(corpus.turns.select(TEXT), sides(calls, corpus.turns))
    turns = even.turns.join(even.sides, on="call", how="semi")
    text = pl.Series(map(without_fillers, turns["text"]))
    sets["SwDA even, no fillers"] = even._replace(turns=turns.with_columns(text=text))
    leaky = pl.DataFrame(with_crosstalk(turns), TEXT, orient="row")
    sets["SwDA even, simulated crosstalk"] = even._replace(turns=leaky)

    human, heard = (
        pl.read_csv(ami / f"{name}.csv", infer_schema=False).with_columns(
            pl.col("text").fill_null(""), side="speaker", position=pl.int_range(pl.len())
        )
        for name in ("reference", "asr")
    )
    for split in ("train", "test"):
        own = sides(human.filter(split=split).unique(SIDE), human)
        sets[f"AMI {split}"] = Set(human.select(TEXT), own)
        sets[f"AMI {split}, recognised"] = Set(heard.select(TEXT), own, human.select(TEXT))
        sets[f"AMI {split}, with real errors"] = Set(human.select(TEXT), own, heard.select(TEXT))
    return sets


def cllr(ratios: np.ndarray, same: np.ndarray) -> float:
    costs = cllr_costs(ratios, same)
    return (costs[same].mean() + costs[~same].mean()) / 2


def measure(model: Idiolect, tested: Set) -> Iterator[dict]:
    speech = speech_by_side(tested.turns, tested.sides, RULES.skip_turns)
    trials, texts = all_pairs(tested.sides, RULES.max_negatives, 0), list(speech.values())
    same = trials["label"].to_numpy() == 1
    at = {name: (trials["difficulty"] == name).to_numpy() for name in DIFFICULTIES}
    for adapts in (False, True):
        scorer = Scorer.of(model, texts, adapts)
        scores = scorer.score_trials(speech, trials)
        row = {"adapted": scorer.adapted}
        row |= {name: roc_auc_score(same[rows], scores[rows]) for name, rows in at.items()}
        row["Cllr"] = cllr(scorer.ratios(scores)[at["base"]], same[at["base"]])
        if not adapts:  # `compare` sees two texts alone, so it judges each pair's distance
            bounded = model.calibration.bounded(scores)
            z_scores = deviations(model.usual, model.space, texts)
            row["unshrunk"] = cllr(bounded[at["base"]], same[at["base"]])
            rng, pairs = np.random.default_rng(0), trials.select("first", "second").to_numpy()
            labels = (np.flatnonzero(at["base"] & (same == label)) for label in (True, False))
            rows = np.concatenate([rng.permutation(rows)[:PAIRS] for rows in labels])
            words = model.space.vocabulary.words
            trust = [
                trust_in_pair(ratio, z_scores[[a, b]], [texts[a], texts[b]], words, model.settings)
                for ratio, (a, b) in zip(bounded[rows], pairs[rows], strict=True)
            ]
            row["compare"] = cllr(bounded[rows] * trust, same[rows])
        yield row


def check_split_sides(model: Idiolect, tested: Set) -> Iterator[dict]:
    speech = list(speech_by_side(tested.turns, tested.sides, RULES.skip_turns).values())
    scorer = Scorer.of(model, speech)
    embedded = tested.sides, scorer.embed(speech, pool=False)
    hits = pl.concat(look_up(scorer, embedded, embedded, copies=False))
    yield {"search": "other calls, by their labels"} | hits.select("top1", "top5").mean().row(
        0, named=True
    )
    turns = tested.turns.join(tested.sides, on=SIDE, how="semi")
    rates = split_side_rates(turns, None, True, Resampling(20))
    yield {"search": "split sides, no labels"} | {
        key: rates[key] for key in ("top1", "top5", "auc")
    }


def show(rows: list[dict]) -> None:
    style = {"tbl_hide_column_data_types": True, "fmt_str_lengths": 40, "tbl_width_chars": 160}
    with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=3, **style):
        print(pl.DataFrame(rows), flush=True)


def main(swda_path: str, ami: str, folder: str) -> None:
    sets = read_sets(Path(swda_path), Path(ami))

    @cache
    def model(name: str) -> Idiolect:
        if not (file := Path(folder, f"{name}.json")).exists():
            turns, sides, paired = sets[name]
            fit(training_set(turns, sides, RULES.skip_turns, 0, paired=paired)).write(file)
        return Idiolect.read(file)

    for check, pairings in ((measure, PAIRINGS), (check_split_sides, SPLIT_SIDES)):
        rows = []
        for fitted, tested in pairings:
            print(f"{fitted} to {tested}", file=sys.stderr, flush=True)
            names = {"fitted on": fitted, "tested on": tested}
            rows += [names | row for row in check(model(fitted), sets[tested])]
        show(rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
