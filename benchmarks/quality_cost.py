"""Compare the cost and the accuracy of the quality features with those of an earlier release.

python benchmarks/quality_cost.py FORMAT CORPUS FOLDER --released CHECKOUT [--calls N]

Both versions extract features for the same transcripts, by Whisper tiny, on one core and with an
empty cache. The CPU seconds are those that each records in quality_cost.csv, and leave out loading
the models. This version then fits estimators to both sets of features, with the same seeds.
"""

import argparse
import importlib
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import yaml
from scale import TALKPRINT
from talkprint.config import QualitySettings
from talkprint.corpus import FORMATS
from talkprint.quality.corpus_wer import SpeakerBootstrap
from talkprint.quality.estimator import Estimator
from talkprint.quality.examples import scored_split
from talkprint.quality.features import FeatureSet
from talkprint.quality.fitting import fit
from talkprint.stats import Resampling, ratio

WHISPER = {"backend": "whisper", "model": "openai/whisper-tiny"}
FITTING = QualitySettings(search=1)


def run(program: list[object], folder: Path, study: dict, *targets: str) -> Path:
    """Return the results folder."""
    folder.mkdir(parents=True, exist_ok=True)
    settings = study | {"study": "s", "cache": "cache", "device": "cpu"}
    (config := folder / "study.yaml").write_text(yaml.safe_dump(settings))
    command = [
        *program,
        "run",
        *targets,
        "--configfile",
        config,
        "--directory",
        folder,
        "--cores=1",
    ]
    subprocess.run(list(map(str, command)), cwd=folder, stdout=sys.stderr, check=True)
    return folder / "results/s"


def sampled_corpus(options: argparse.Namespace) -> dict:
    listed = importlib.import_module(FORMATS[options.format]).read(options.corpus).listing()
    calls = random.Random(0).sample([call.call for call in listed], len(listed))
    excluded = calls[options.calls or len(calls) :]
    return {"format": options.format, "path": str(options.corpus), "exclude": excluded}


def extract(program: list[object], folder: Path, study: dict) -> tuple[float, pl.DataFrame]:
    """Print the costs. Return their total for a second of audio, and the turns' features."""
    results = run(program, folder, study, "results/s/tables/quality_cost.csv")
    costs = pl.read_csv(results / "tables/quality_cost.csv")
    seconds = costs["audio_seconds"].item()
    shared, own = (costs[f"{part}_cpu_seconds"].item() / seconds for part in ("shared", "own"))
    print(
        f"{folder.name}: {shared:.4f} CPU s for the aligner and the signal features, and {own:.4f} "
        f"for the system's own, for each of {seconds:,.0f} s of audio"
    )
    turns = pl.read_parquet(results / "data/quality/examples/whisper.parquet")
    return shared + own, turns.drop_nulls("wer").sort("call", "position")


def called_good(estimators: list[Estimator], test: pl.DataFrame) -> np.ndarray:
    """Return stacking's verdicts, by τ, draw and turn."""
    scores = [estimator.predict(test).scores for estimator in estimators]
    return np.array([[draw[tau]["stacking"] > 0 for draw in scores] for tau in FITTING.tau])


def balanced_accuracy(verdicts: np.ndarray, tau: float, test: pl.DataFrame) -> np.ndarray:
    """Return the draws' mean in percent, on the test speakers and then on each resample of them."""
    good, bootstrap = test["wer"].to_numpy() <= tau, SpeakerBootstrap(test, Resampling())
    correct = (verdicts == good).mean(axis=0)
    return 50 * sum(ratio(*bootstrap.sums(correct * members, members)) for members in (good, ~good))


def compare(old: pl.DataFrame, new: pl.DataFrame, features: FeatureSet, draws: int) -> None:
    old_test, test = (scored_split(turns, "test") for turns in (old, new))
    assert old_test.select("call", "position", "wer").equals(test.select("call", "position", "wer"))
    old_fits, fits = (
        [fit(scored_split(turns, "train"), features, FITTING, seed) for seed in range(draws)]
        for turns in (old, new)
    )
    released = called_good(old_fits, old_test)
    others = {"now": called_good(fits, test), "fitted on released": called_good(old_fits, test)}
    for number, tau in enumerate(FITTING.tau):
        before = balanced_accuracy(released[number], tau, test)
        print(f"{features}, τ = {tau}, {len(test)} test turns: released {before[0]:.1f}%")
        for name, verdicts in others.items():
            change = balanced_accuracy(verdicts[number], tau, test) - before
            low, high = np.nanquantile(change[1:], [0.025, 0.975])
            same = (verdicts[number] == released[number]).mean()
            print(f"  {name}: {change[0]:+.1f} ({low:+.1f} to {high:+.1f}); {same:.1%} agree")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=["harper-valley", "kaldi"])
    for name in ("corpus", "folder"):
        parser.add_argument(name, type=lambda name: Path(name).absolute())
    parser.add_argument("--released", type=Path, metavar="CHECKOUT", required=True)
    parser.add_argument("--released-home", metavar="DIR", help="its TALKPRINT_HOME, if it has one")
    parser.add_argument("--calls", type=int, help="take a random sample")
    parser.add_argument("--draws", type=int, default=5, help="0 compares only the cost")
    parser.add_argument("--again", action="store_true", help="keep FOLDER's released results")
    options = parser.parse_args()

    corpus, export = sampled_corpus(options), "exports/as-written/whisper.seglst.json"
    study = {"corpus": corpus, "systems": {"whisper": WHISPER}, "calls_per_job": 10_000}
    transcribed = run([TALKPRINT], options.folder / "transcripts", study, f"results/s/{export}")
    study |= {
        "systems": {"whisper": {"backend": "files", "path": str(transcribed / export)}},
        "experiments": ["quality"],
    }
    home = options.released_home or options.folder / "released-home"
    released = options.released.absolute() / ".venv/bin/talkprint"
    old_program = ["env", "-u", "PYTHONPATH", f"TALKPRINT_HOME={home}", released]
    for stale in ["now"] if options.again else ["released", "now"]:
        shutil.rmtree(options.folder / stale, ignore_errors=True)
    old_cost, old_turns = extract(old_program, options.folder / "released", study)
    cost, turns = extract([TALKPRINT], options.folder / "now", study)
    print(f"{old_cost / cost:.2f} times faster")
    if options.draws:
        print("Balanced accuracy of stacking, and its change with a 95% interval over speakers:")
        compare(old_turns, turns, "everything", options.draws)
        compare(old_turns, turns, "black-box", options.draws)


if __name__ == "__main__":
    main()
