"""Measure the hours of speech that Whisper decodes in an hour of a GPU, in talkprint and its peers.

python benchmarks/gpu.py HARPER_VALLEY FOLDER [--model ID] [--calls N] [--only NAME ...]

All get the same model in float16, greedy search, word times and four CPU cores. The calls are
tiled from Harper Valley, and each has 347 s of speech. Times include reading the audio. Those of
the whole process also include starting and loading the model, and for talkprint looking for
crosstalk and writing the cache. No workflow is planned, so this can run on a cluster's node or in
a container.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
from long_calls import cpwer, write_long_calls
from talkprint.corpus.importers import turns
from talkprint.engine.environments import build_missing, built_environment, environment_file
from talkprint.home import PACKAGE, home
from talkprint.pretrained.download import fetch
from talkprint.pretrained.records import ModelSource
from talkprint.storage.tables import read_metadata, write_table

ENVIRONMENTS = {
    "talkprint": "whisper",
    "faster-whisper": "whisper",
    "faster-whisper-threads": "whisper",
    "transformers": "torch",
}
PEERS = Path(__file__).with_name("peers") / "recognisers.py"


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.folder = options, options.folder.absolute()
        self.folder.mkdir(parents=True, exist_ok=True)
        # The peers' script reads the tables where a study keeps them.
        self.calls, self.scope = (self.folder / f"data/{n}.parquet" for n in ("calls", "scope"))
        self.reference = self.folder / "transcripts/reference.parquet"
        self.original, self.converted = self.folder / "model.json", self.folder / "converted.json"

    def prepare(self) -> float:
        """Write the corpus and fetch the model. Return the hours of speech."""
        corpus = turns.read(
            write_long_calls(self.options.harper_valley, self.folder, self.options.calls)
        )
        write_table(corpus.calls, self.calls)
        write_table(corpus.turns, self.reference)
        write_table(corpus.calls.select(pl.col("call").unique(), needed=True), self.scope)
        source = ModelSource(id=self.options.model)
        files = home() / "models" / source.key / "files"
        fetch(source, files).write(self.original)
        folder = files.with_name("ctranslate2")
        self.step(
            "fetch.convert_whisper", model=self.original, folder=folder, record=self.converted
        )
        return (corpus.turns["end"] - corpus.turns["start"]).sum() / 3600

    def python(self, environment: str) -> Path:
        if self.options.python:
            return self.options.python
        pins = environment_file(environment + ("-cuda" if self.options.device == "cuda" else ""))
        build_missing([pins])
        return built_environment(pins) / "bin/python"

    def run(self, *command: object, given: str = "") -> float:
        variables = {
            "OMP_NUM_THREADS": str(self.options.threads),
            "PYTHONPATH": str(PACKAGE.parent),
        }
        started = time.perf_counter()
        subprocess.run(
            list(map(str, command)),
            input=given.encode(),
            env=os.environ | variables,
            stdout=sys.stderr,
            check=True,
        )
        return time.perf_counter() - started

    def step(self, name: str, **arguments: object) -> float:
        command = self.python("whisper"), "-I", PACKAGE / "launch.py", name
        job = json.dumps({"files": {}, "wildcards": {}})
        return self.run(*command, json.dumps(arguments, default=str), given=job)

    def transcribe(self, name: str, out: Path) -> tuple[float, float]:
        """Return the seconds that decoding took, and those of the whole process."""
        device = self.options.device
        if name != "talkprint":
            model = self.converted if ENVIRONMENTS[name] == "whisper" else self.original
            python = self.python(ENVIRONMENTS[name])
            whole = self.run(python, "-P", PEERS, name, self.folder, model, device, out)
            return read_metadata(out)["seconds"][0], whole
        shutil.rmtree(cache := self.folder / "cache", ignore_errors=True)
        whole = self.step(
            "transcribe.main",
            calls=self.calls,
            turns=self.reference,
            scope=self.scope,
            system=name,
            settings={"backend": "whisper", "model": self.options.model, "language": "en"},
            model=self.converted,
            device=device,
            shard=0,
            size=self.options.calls,
            cache=cache,
            out=out,
        )
        return sum(call["decode_seconds"] for call in read_metadata(out)["speeds"]), whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harper_valley", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--calls", type=int, default=12)
    parser.add_argument("--only", nargs="+", choices=ENVIRONMENTS, default=ENVIRONMENTS)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--threads", type=int, default=4)
    parser.add_argument("--python", type=Path, help="run all in this Python, and build nothing")
    bench = Bench(options := parser.parse_args())
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])  # as SLURM would
    print(f"{(hours := bench.prepare()):.2f} hours of speech")
    print(f"{'':24}{'seconds':>10}{'hours an hour':>15}{'cpWER':>8}{'whole process':>15}")
    for name in options.only:
        seconds, whole = bench.transcribe(name, out := bench.folder / f"{name}.parquet")
        rate, errors = 3600 * hours / seconds, cpwer(bench.reference, out)
        print(f"{name:24}{seconds:10.2f}{rate:15.0f}{errors:8.3f}{whole:15.2f}", flush=True)


if __name__ == "__main__":
    main()
