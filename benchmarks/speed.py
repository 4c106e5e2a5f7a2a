"""Time talkprint and its peers one after another, with the same models, beam and threads.

python benchmarks/speed.py HARPER_VALLEY SWDA_ZIP FOLDER [--only NAME ...] [--device cuda]

A peer is the usual other way to do the same work. Times include reading the audio, and exclude
loading the model. Keep the machine otherwise idle.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
import yaml
from long_calls import cpwer, write_long_calls
from talkprint import home
from talkprint.asr.backends.simulated import corrupt
from talkprint.corpus.importers import swda
from talkprint.engine.environments import build_missing, built_environment, environment_file
from talkprint.pretrained.records import ModelSource
from talkprint.storage.tables import read_metadata
from talkprint.text.normalize import words
from talkprint.wer import scorers

TALKPRINT, PEERS = Path(sys.executable).with_name("talkprint"), Path(__file__).with_name("peers")
WAV2VEC2, SBERT = "facebook/wav2vec2-base-960h", "sentence-transformers/all-MiniLM-L12-v2"
# What was compared, talkprint's wall and CPU seconds, the peer's, and a note.
Comparison = tuple[str, list[float], list[float], str]


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.folder = options, options.folder.absolute()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.calls = {"format": "harper-valley", "path": str(options.harper_valley.absolute())}
        self.model = "openai/whisper-" + ("base" if options.device == "cpu" else "large-v3-turbo")

    def run_study(self, name: str, *targets: str, **settings: object) -> Path:
        """Run a study with no earlier results and an empty cache. Return its results folder."""
        shutil.rmtree(results := self.folder / "results" / name, ignore_errors=True)
        settings |= {"study": name, "cache": str(results / "cache"), "device": self.options.device}
        (config := self.folder / f"{name}.yaml").write_text(yaml.safe_dump(settings))
        command = [TALKPRINT, "run", *targets, "--configfile", config, "--directory", self.folder]
        subprocess.run([*command, f"--cores={self.options.threads}"], stdout=sys.stderr, check=True)
        return results

    def run_peer(self, environment: str, script: str, *arguments: object) -> Path:
        """Run a script of peers/ in a conda environment. Return the file that it wrote."""
        variables = {
            "OMP_NUM_THREADS": str(self.options.threads),
            "PYTHONPATH": str(home.PACKAGE.parent),
        }
        environment += "-cuda" if self.options.device == "cuda" else ""
        build_missing([pins := environment_file(environment)])  # the study may not have needed it
        python = built_environment(pins) / "bin/python"
        out = self.folder / "peer"
        command = [python, "-P", PEERS / script, *map(str, arguments), self.options.device, out]
        subprocess.run(command, env=os.environ | variables, stdout=sys.stderr, check=True)
        return out

    def compare_recognisers(
        self, name: str, corpus: dict, system: dict, *peers: str
    ) -> Iterator[Comparison]:
        """Transcribe the corpus with talkprint's system, and then with each peer."""
        targets = "transcripts", f"results/{name}/tables/speed.csv"
        results = self.run_study(
            name, *targets, corpus=corpus, systems={"talkprint": system}, experiments=["wer"]
        )
        speed = pl.read_csv(results / "tables/speed.csv").row(0, named=True)
        reference = results / "transcripts/reference.parquet"
        hypothesis = results / "transcripts/talkprint.parquet"
        real_time = speed["audio_seconds"] / speed["decode_seconds"]

        for peer in peers:
            converted = peer == "faster-whisper"
            model = model_record(results, system["model"], "ctranslate2" if converted else "model")
            peer_hypothesis = self.run_peer(
                "whisper" if converted else "torch", "recognisers.py", peer, results, model
            )
            own, other = (cpwer(reference, file) for file in (hypothesis, peer_hypothesis))
            note = f"cpWER {own:.3f} and {other:.3f}"
            note += f"; talkprint runs at {real_time:.0f} times real time"
            seconds = [speed["decode_seconds"], speed["decode_cpu_seconds"]]
            yield f"{name} against {peer}", seconds, read_metadata(peer_hypothesis)["seconds"], note

    def whisper(self) -> Iterator[Comparison]:
        system = {"backend": "whisper", "model": self.model}
        return self.compare_recognisers("whisper", self.calls, system, "faster-whisper")

    def each_turn(self) -> Iterator[Comparison]:
        """Compare Whisper with a transformers call for each turn, which takes many minutes."""
        system = {"backend": "whisper", "model": self.model}
        return self.compare_recognisers("whisper", self.calls, system, "each-turn")

    def long_sides(self) -> Iterator[Comparison]:
        table = write_long_calls(self.options.harper_valley, self.folder)
        corpus = {"format": "turns", "path": str(table)}
        system = {"backend": "whisper", "model": self.model}
        return self.compare_recognisers("long-sides", corpus, system, "faster-whisper")

    def wav2vec2(self) -> Iterator[Comparison]:
        system = {"backend": "transformers", "model": WAV2VEC2}
        return self.compare_recognisers("wav2vec2", self.calls, system, "each-turn")

    def float32(self) -> Iterator[Comparison]:
        """Compare wav2vec2 in the peer's precision. On a CPU, talkprint's default is int8."""
        system = {"backend": "transformers", "model": WAV2VEC2, "cpu_precision": "float32"}
        return self.compare_recognisers("wav2vec2-float32", self.calls, system, "each-turn")

    def bfloat16(self) -> Iterator[Comparison]:
        """Compare in bfloat16. Only some CPUs support it, so --only must ask for this."""
        system = {"backend": "transformers", "model": WAV2VEC2, "cpu_precision": "bfloat16"}
        return self.compare_recognisers(
            "wav2vec2-bf16", self.calls, system, "each-turn-bf16", "each-turn"
        )

    def cpwer(self) -> Iterator[Comparison]:
        """Time cpWER on calls whose sides are 1,000 words of SwDA, with simulated errors."""
        text = words(" ".join(swda.read(self.options.swda).turns["text"][:40_000]))
        rng = random.Random(0)
        calls = []
        for first in range(0, 200_000, 2000):
            reference = [text[start : start + 1000] for start in (first, first + 1000)]
            hypothesis = [corrupt(" ".join(side), 0.25, rng).split() for side in reference]
            calls.append((reference, hypothesis))
        seconds, errors = time_scorer(scorers.cp_errors, calls)
        peer_seconds, peer_errors = time_scorer(scorers.meeteval_errors, calls)
        same = sum(sum(a) == sum(b) for a, b in zip(errors, peer_errors, strict=True))
        yield (
            "cpWER against MeetEval",
            seconds,
            peer_seconds,
            f"{same} of {len(calls)} counts agree",
        )

    def sbert(self) -> Iterator[Comparison]:
        corpus = {"format": "swda", "path": str(self.options.swda.absolute())}
        settings = {"trials": {"protocol": "benchmark"}, "experiments": ["attribution"]}
        results = self.run_study(
            "sbert", "fetch", "results/sbert/tables/trials.csv", corpus=corpus, **settings
        )
        out = self.run_peer("torch", "sbert.py", results, model_record(results, SBERT, "model"))
        yield "SBERT against each trial", *json.loads(out.read_bytes())


def model_record(results: Path, model: str, kind: str) -> Path:
    return results / "data/models" / ModelSource(id=model).key / f"{kind}.json"


def time_scorer(scorer: Callable, calls: list) -> tuple[list[float], list]:
    scorer(*calls[0])  # a warm-up, so that imports are not timed
    wall, cpu = time.perf_counter(), time.process_time()
    errors = [scorer(*call) for call in calls]
    return [time.perf_counter() - wall, time.process_time() - cpu], errors


def main() -> None:
    benchmarks = ("whisper", "long_sides", "each_turn", "wav2vec2", "float32", "cpwer", "sbert")
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("harper_valley", "swda", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", nargs="+", choices=[*benchmarks, "bfloat16"], default=benchmarks)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--threads", type=int, choices=range(1, 5), default=2)
    options = parser.parse_args()
    bench = Bench(options)
    print(f"{'':36}{'talkprint':>18}{'peer':>18}{'times faster':>16}  (each: wall, CPU)")
    for benchmark in options.only:
        for name, seconds, peer_seconds, note in getattr(bench, benchmark)():
            times = "".join(f"{value:9.2f}" for value in (*seconds, *peer_seconds))
            speedups = "".join(f"{ratio:8.2f}" for ratio in np.divide(peer_seconds, seconds))
            print(f"{name:36}{times}{speedups}  {note}", flush=True)


if __name__ == "__main__":
    main()
