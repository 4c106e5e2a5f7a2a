"""Time whole studies in this checkout and in an earlier release, one after the other.

python benchmarks/studies.py FOLDER [--released COMMIT] [--only ROW ...] [--swda ZIP] [--lean]

Each version is cloned into FOLDER, with a TALKPRINT_HOME of its own, so only what is committed
counts. Keep the machine otherwise idle. The whole takes about an hour and a half on two cores.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import fisher_shaped
import polars as pl
import yaml
from scale import STUDY as FISHER_STUDY
from talkprint.corpus.importers.demo.script import write_calls
from talkprint.home import WORKFLOW

REPEATS = 5  # of the rows that take seconds
# What the first release did not write, as far as a config can switch it off.
LEAN = {"exports": [], "wer": {"terms": "none"}, "report": {"audio_hours": 0}}


class Cost(NamedTuple):
    wall: float
    cpu: float


class Version:
    def __init__(self, folder: Path, commit: str, settings: dict | None = None) -> None:
        self.folder, self.commit, self.checkout = folder, commit, folder / "checkout"
        self.settings = {"cache": "cache"} | (settings or {})

    def clone(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        subprocess.run(["git", "clone", "--quiet", WORKFLOW, self.checkout], check=True)
        subprocess.run(["git", "checkout", "--quiet", self.commit], cwd=self.checkout, check=True)

    def run(self, *arguments: object) -> Cost:
        """Call ./run. The CPU time is that of all its processes."""
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        variables["TALKPRINT_HOME"] = str(self.folder / "home")
        command = ["./run", *map(str, arguments)]
        before = _clocks()
        with (log := self.folder / "log").open("w") as out:
            if subprocess.call(command, cwd=self.checkout, env=variables, stdout=out, stderr=out):
                sys.exit(log.read_text()[-3000:])
        return Cost(*(end - start for start, end in zip(before, _clocks(), strict=True)))

    def study(self, settings: dict, *arguments: str, afresh: bool = True) -> Cost:
        """Time a study, with its set-up left out. Afresh, it has no results and no cache."""
        place = self.folder / settings["study"]
        if afresh:
            shutil.rmtree(place, ignore_errors=True)
        place.mkdir(exist_ok=True)
        (config := place / "study.yaml").write_text(yaml.safe_dump(settings | self.settings))
        options = "--configfile", config, "--directory", place
        if afresh and "--dry-run" not in arguments:
            self.run("fetch", *options)
        return self.run("run", *options, *arguments)

    def ready_study(self, name: str) -> dict:
        return yaml.safe_load((self.checkout / "config" / f"{name}.yaml").read_text())


def _clocks() -> Cost:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(time.perf_counter(), usage.ru_utime + usage.ru_stime)


def _typical(costs: list[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


Measured = Iterator[tuple[str, Cost]]


def demo(version: Version, options: argparse.Namespace) -> Measured:
    version.clone()
    yield "Fresh clone to the demo's report", version.run()
    yield "The demo again, with nothing to do", _typical([version.run() for _ in range(REPEATS)])


def three_calls(version: Version, options: argparse.Namespace) -> Measured:
    turns = pl.DataFrame(
        {"call": call.name, "speaker": call.speakers[n % 2].name, "text": text}
        for call in write_calls()[:3]
        for n, text in enumerate(call.turns)
    )
    turns.write_csv(reference := options.folder / "reference.csv")
    misheard = turns.with_columns(pl.col("text").str.replace_all("the ", "a "))
    misheard.write_csv(vendor := options.folder / "vendor.csv")
    study = {
        "study": "three",
        "corpus": {"format": "turns", "path": str(reference)},
        "systems": {"vendor": {"backend": "files", "path": str(vendor)}},
        "experiments": ["wer"],
    }
    yield "A wer study of three calls", _typical([version.study(study) for _ in range(REPEATS)])
    again = [version.study(study, afresh=False) for _ in range(REPEATS)]
    yield "The same again, with nothing to do", _typical(again)


def _fisher_corpus(options: argparse.Namespace) -> dict:
    if not (place := options.folder / f"fisher-{options.calls}").exists():
        fisher_shaped.write(place, options.calls, speakers=options.calls)
    return {"corpus": {"format": "fisher", "path": str(place)}}


def dry_run(version: Version, options: argparse.Namespace) -> Measured:
    study = version.ready_study("paper") | _fisher_corpus(options) | {"study": "seven"}
    study["systems"] |= FISHER_STUDY["systems"]
    arguments = "--dry-run", "--profile", "slurm"
    yield f"A first dry run of {options.calls:,} calls", version.study(study, *arguments)
    again = [version.study(study, *arguments, afresh=False) for _ in range(REPEATS)]
    yield "The same again", _typical(again)


def fisher(version: Version, options: argparse.Namespace) -> Measured:
    study = FISHER_STUDY | _fisher_corpus(options)
    yield f"A study of {options.calls:,} calls of Fisher's shape", version.study(study)


def swda(version: Version, options: argparse.Namespace) -> Measured:
    corpus = {"format": "swda", "path": str(options.swda.absolute())}
    yield "The SwDA study", version.study(version.ready_study("swda") | {"corpus": corpus})


ROWS = {row.__name__: row for row in (demo, three_calls, dry_run, fisher, swda)}


def largest_auc_change(versions: list[Version]) -> str:
    keys = ["system", "variant", "model", "difficulty"]
    old, new = (
        pl.read_csv(v.folder / "swda/results/swda/tables/attribution.csv") for v in versions
    )
    both = old.join(new, on=keys)
    change = (both["auc"] - both["auc_right"]).abs().max()
    return f"Its {len(both)} AUCs differ by at most {change:.4f}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).absolute())
    parser.add_argument("--released", default="eee81d6", metavar="COMMIT")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--swda", type=Path, metavar="ZIP")
    parser.add_argument("--calls", type=int, default=fisher_shaped.CALLS)
    parser.add_argument("--lean", action="store_true", help=f"give this version {LEAN}")
    options = parser.parse_args()
    if "swda" in options.only and not options.swda:
        parser.error("give --swda ZIP, or name other rows with --only")
    versions = [
        Version(options.folder / "released", options.released),
        Version(options.folder / "now", "HEAD", LEAN if options.lean else None),
    ]
    for version in versions:
        if "demo" not in options.only and not version.checkout.exists():
            version.clone()
            version.run("--version")
    print(f"{'':44}{'released':>16}{'now':>16}{'times faster':>16}  (each: wall, CPU seconds)")
    for row in (row for row in ROWS if row in options.only):
        before, after = (dict(ROWS[row](version, options)) for version in versions)
        for name in before:
            ratios = (old / new for old, new in zip(before[name], after[name], strict=True))
            figures = "".join(f"{value:8.1f}" for value in (*before[name], *after[name], *ratios))
            print(f"{name:44}{figures}", flush=True)
    if "swda" in options.only:
        print(largest_auc_change(versions))


if __name__ == "__main__":
    main()
