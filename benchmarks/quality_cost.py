"""Compare the cost and the accuracy of the quality features with those of an earlier release.

python benchmarks/quality_cost.py FORMAT CORPUS FOLDER --released CHECKOUT [--calls N]

Both versions judge the same transcripts, by Whisper tiny, on one core and with an empty cache. The
CPU seconds are those that each records in quality_cost.csv, and leave out loading the models.
"""

import argparse
import importlib
import random
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import yaml
from scale import TALKPRINT
from talkprint.corpus import FORMATS

WHISPER = {"backend": "whisper", "model": "openai/whisper-tiny"}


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


def judge(program: list[object], folder: Path, study: dict) -> tuple[float, pl.DataFrame]:
    """Print the costs. Return their total for a second of audio, and the balanced accuracies."""
    shutil.rmtree(folder, ignore_errors=True)
    names = "quality_cost", "quality"
    results = run(program, folder, study, *(f"results/s/tables/{name}.csv" for name in names))
    costs, scores = (pl.read_csv(results / f"tables/{name}.csv") for name in names)
    seconds = costs["audio_seconds"].item()
    shared, own = (costs[f"{part}_cpu_seconds"].item() / seconds for part in ("shared", "own"))
    print(
        f"{folder.name}: {shared:.4f} CPU s for the aligner and the signal features, and {own:.4f} "
        f"for the system's own, for each of {seconds:,.0f} s of audio"
    )
    stacked = scores.filter(method="stacking").select("tau", "features", "balanced_accuracy")
    return shared + own, stacked.rename({"balanced_accuracy": folder.name})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=["harper-valley", "kaldi"])
    for name in ("corpus", "folder"):
        parser.add_argument(name, type=lambda name: Path(name).absolute())
    parser.add_argument("--released", type=Path, metavar="CHECKOUT", required=True)
    parser.add_argument("--released-home", metavar="DIR", help="its TALKPRINT_HOME, if it has one")
    parser.add_argument("--calls", type=int, help="take a random sample")
    parser.add_argument("--draws", type=int, default=3)
    options = parser.parse_args()

    corpus, export = sampled_corpus(options), "exports/as-written/whisper.seglst.json"
    study = {"corpus": corpus, "systems": {"whisper": WHISPER}, "calls_per_job": 10_000}
    transcribed = run([TALKPRINT], options.folder / "transcripts", study, f"results/s/{export}")
    study |= {
        "systems": {"whisper": {"backend": "files", "path": str(transcribed / export)}},
        "experiments": ["quality"],
        "quality": {"draws": options.draws, "search": 1},
    }
    home = options.released_home or options.folder / "released-home"
    released = options.released.absolute() / ".venv/bin/talkprint"
    old_program = ["env", "-u", "PYTHONPATH", f"TALKPRINT_HOME={home}", released]
    old_cost, old_scores = judge(old_program, options.folder / "released", study)
    cost, scores = judge([TALKPRINT], options.folder / "now", study)
    print(f"{old_cost / cost:.2f} times faster. The balanced accuracy of stacking:")
    print(old_scores.join(scores, on=["tau", "features"]).drop_nulls())


if __name__ == "__main__":
    main()
