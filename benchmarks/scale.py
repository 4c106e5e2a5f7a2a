"""Plan and run studies on a synthetic corpus of Fisher's size, and print each step's cost.

python benchmarks/scale.py FOLDER [--calls N] [--only plan run grow report] [--config KEY=VALUE ...]
"""

import argparse
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import fisher_shaped
import psutil
import yaml
from talkprint.home import WORKFLOW
from talkprint.storage.files import files_under

TALKPRINT = Path(sys.executable).with_name("talkprint")
STUDY = {
    "study": "scale",
    "systems": {"noise": {"backend": "simulated", "wer": 0.25}},
    "models": ["pangrams", "idiolect"],
    "experiments": ["wer", "attribution"],
    "cache": "cache",
}


def step_of(process: psutil.Process) -> str:
    """Return the rule whose log the process writes, or one name for all other processes."""
    log = re.search(r"/logs/(\w+)", str(Path(f"/proc/{process.pid}/fd/2").readlink()))
    return log[1] if log else "shells and start-up"


def peak_megabytes(process: psutil.Process) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    match = re.search(r"VmHWM:\s*(\d+)", status)  # a process that has just ended has none
    return int(match[1]) // 1000 if match else 0


def watched(folder: Path, study: dict, *arguments: str) -> tuple[str, Counter, Counter]:
    """Run a study. Return its console output, and each step's CPU seconds and peak megabytes."""
    (config := folder / f"{study['study']}.yaml").write_text(yaml.safe_dump(study))
    command = [TALKPRINT, "run", "--configfile", config, "--directory", folder, *arguments]
    started, peak, cpu_by_process = time.perf_counter(), Counter(), {}
    with (folder / "log").open("w") as log:
        run = psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        while run.poll() is None:
            for process in [run, *run.children(recursive=True)]:
                with suppress(psutil.Error, FileNotFoundError, ProcessLookupError):
                    step = "controller" if process is run else step_of(process)
                    peak[step] = max(peak[step], peak_megabytes(process))
                    cpu_by_process[step, process.pid] = sum(process.cpu_times()[:2])
            time.sleep(0.2)
    output, seconds = (folder / "log").read_text(), Counter()
    if run.returncode:
        sys.exit(output[-3000:])
    for (step, _), spent in cpu_by_process.items():
        seconds[step] += spent
    seconds["wall"] = time.perf_counter() - started
    return output, seconds, peak


def plan(folder: Path, corpus: dict) -> None:
    """Time dry runs. The second one shows the effect of the cached list of calls."""
    paper = yaml.safe_load((WORKFLOW / "config/paper.yaml").read_text()) | {"corpus": corpus}
    seven = paper | {"study": "seven", "systems": paper["systems"] | STUDY["systems"]}
    for name, study in (("seven systems", seven), ("again", seven), ("config/paper.yaml", paper)):
        output, seconds, peak = watched(folder, study, "--dry-run", "--profile", "slurm")
        jobs = re.findall(r"^total +(\d+)", output, re.MULTILINE)[0]
        print(f"Dry run, {name}: {seconds['wall']:.1f} s, {peak['controller']} MB, {jobs} jobs")


def run(folder: Path, study: dict, *arguments: str) -> None:
    _, seconds, peak = watched(folder, study, *arguments)
    print(f"The study took {seconds.pop('wall'):.0f} s.\n{'Step':20}{'CPU s':>8}{'Peak MB':>9}")
    for step, spent in seconds.most_common():
        print(f"{step:20}{spent:8.0f}{peak[step]:9}")
    parts = (len(files_under(folder / name)) for name in ("cache", "results", ".snakemake"))
    print("Files: {:,} in the cache, {:,} results, {:,} of Snakemake's".format(*parts))
    print(f"Report: {(folder / 'results/scale/report.html').stat().st_size / 1e6:.1f} MB")


def grow(folder: Path, study: dict, calls: int) -> None:
    """Add 100 calls to the corpus, and count the calls that the next run decodes."""
    fisher_shaped.write(folder / "fisher", calls + 100, speakers=calls)
    output = watched(folder, study, "results/scale/transcripts/noise.parquet")[0]
    print(
        "With 100 more calls, decoded:", sum(map(int, re.findall(r"(\d+) calls decoded", output)))
    )


def report(folder: Path) -> None:
    """Measure a report's size, with stand-ins for the paper's six systems and five models."""
    study = {
        "study": "wide",
        "corpus": {"format": "fisher", "path": str(fisher_shaped.write(folder / "few", 80, 30))},
        "systems": {f"noise-{n}": {"backend": "simulated", "wer": n / 10} for n in range(1, 7)},
        "models": [{"name": f"pangrams-{n}", "kind": "pangrams"} for n in range(5)],
        "statistics": {"resamples": 100},
        "cache": "few-cache",
    }
    watched(folder, study)
    size = (folder / "results/wide/report.html").stat().st_size
    print(f"Report of six simulated systems and five stand-in models: {size / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).absolute())
    parser.add_argument("--calls", type=int, default=fisher_shaped.CALLS)
    parser.add_argument("--only", nargs="+", default=["plan", "run", "grow", "report"])
    options, others = parser.parse_known_args()
    if not (place := options.folder / "fisher").exists():
        fisher_shaped.write(place, options.calls, speakers=options.calls)
    study = STUDY | {"corpus": {"format": "fisher", "path": str(place)}}
    if "plan" in options.only:
        plan(options.folder, study["corpus"])
    if "run" in options.only:
        run(options.folder, study, *others)
    if "grow" in options.only:
        grow(options.folder, study, options.calls)
    if "report" in options.only:
        report(options.folder)


if __name__ == "__main__":
    main()
