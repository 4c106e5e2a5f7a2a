"""Time the costly steps at two small sizes, and extrapolate linearly to Fisher's size.

python benchmarks/projections.py HARPER_VALLEY FOLDER
"""

import sys
from collections import Counter
from pathlib import Path

import fisher_shaped
from scale import watched
from talkprint import load_tables
from talkprint.config import ProbeSettings
from talkprint.corpus.importers import harper_valley

FISHER_HOURS = 1960
Measured = tuple[dict[str, float], Counter]  # the size in each unit, and each step's CPU seconds
UNIT_OF_STEP = {
    "mask": "calls",
    "embed": "calls",
    "probe": "train trials",
    "listen": "seconds of speech",
    "extract_features": "seconds of speech",
}
FISHER_SIZE = {
    "calls": fisher_shaped.CALLS,
    "train trials": 3 * ProbeSettings().max_trials,  # a probe for each difficulty
    "seconds of speech": 3600 * FISHER_HOURS,
}


def measure_text_steps(folder: Path, calls: int) -> Measured:
    """Run masking, embedding and probing on synthetic calls."""
    corpus = fisher_shaped.write(folder / "fisher", calls, speakers=calls // 5)
    study = {"study": "text", "corpus": {"format": "fisher", "path": str(corpus)}}
    study |= {"models": ["sbert"], "experiments": ["masking", "probing"]}
    seconds = watched(folder, study)[1]
    probes = load_tables(folder / "results/text")["probing"].unique("trained_difficulty")
    return {"calls": calls, "train trials": probes["train_trials"].sum()}, seconds


def measure_audio_steps(folder: Path, path: Path, calls: int) -> Measured:
    """Run quality estimation on the first Harper Valley calls."""
    excluded = [listed.call for listed in harper_valley.read(path).listing()][calls:]
    study = {
        "study": "sound",
        "corpus": {"format": "harper-valley", "path": str(path), "exclude": excluded},
        "systems": {"whisper": {"backend": "whisper", "model": "openai/whisper-tiny"}},
        "experiments": ["quality"],
        "quality": {"draws": 1, "search": 1},
        "cache": "cache",
    }
    seconds = watched(folder, study)[1]
    speech = load_tables(folder / "results/sound")["speed"]["audio_seconds"].item()
    return {"seconds of speech": speech}, seconds


def main(harper_valley_path: str, output: str) -> None:
    corpus, measurements = Path(harper_valley_path).absolute(), []
    for text_calls, spoken_calls in ((20, 3), (60, 12)):
        folder = Path(output, str(text_calls)).absolute()
        folder.mkdir(parents=True)
        text_sizes, text_seconds = measure_text_steps(folder, text_calls)
        audio_sizes, audio_seconds = measure_audio_steps(folder, corpus, spoken_calls)
        measurements.append((text_sizes | audio_sizes, audio_seconds | text_seconds))
    for step, unit in UNIT_OF_STEP.items():
        (x1, y1), (x2, y2) = ((sizes[unit], seconds[step]) for sizes, seconds in measurements)
        projected = y2 + (FISHER_SIZE[unit] - x2) * (y2 - y1) / (x2 - x1)
        print(
            f"{step}: {y1:.1f} and {y2:.1f} CPU s for {x1:,.0f} and {x2:,.0f} {unit}; "
            f"{projected / 3600:,.2f} CPU hours for {FISHER_SIZE[unit]:,}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
