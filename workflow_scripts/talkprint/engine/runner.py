"""Start Snakemake on the packaged workflow."""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Self

import yaml

from talkprint.config.loading import read_config
from talkprint.config.yaml_text import parse_yaml
from talkprint.engine.lean_start import lean_snakemake
from talkprint.errors import UserError
from talkprint.home import WORKFLOW

DEMO_CONFIG = WORKFLOW / "config" / "config.yaml"


@dataclass(frozen=True)
class Request:
    """The study that a command line asks for."""

    files: list[Path]
    directory: Path
    overrides: list[str]
    values: dict[str, Any]

    @classmethod
    def of(cls, files: list[Path], directory: Path, overrides: list[str]) -> Self:
        from snakemake.utils import update_config

        files = [_locate(file, directory) for file in files]
        values: dict[str, Any] = {}
        for file in files or [DEMO_CONFIG]:
            update_config(values, read_config(file))
        for override in overrides:
            update_config(values, _parse_override(override))
        return cls(files, directory.absolute(), overrides, values)

    @property
    def arguments(self) -> list[str]:
        return [
            *(["--configfile", *map(str, self.files)] if self.files else []),
            *(["--config", *self.overrides] if self.overrides else []),
            *("--snakefile", str(WORKFLOW / "Snakefile"), "--directory", str(self.directory)),
            *("--workflow-profile", str(WORKFLOW / "profiles" / "default")),
        ]


def _locate(file: Path, directory: Path) -> Path:
    """Look where the command was typed, in --directory, then among the ready studies."""
    places = (file.expanduser(), directory / file, WORKFLOW / file)
    return next((place for place in places if place.exists()), file).absolute()


def _parse_override(override: str) -> dict[str, Any]:
    key, equals, value = override.partition("=")
    if not equals:
        raise UserError(f'--config "{override}": write KEY=VALUE. A target goes before --config.')
    if "." in key:
        section, _, inner = key.partition(".")
        raise UserError(f"--config {override}: write '{section}={{{inner}: {value}}}' instead.")
    try:
        return {key: parse_yaml(value, f"--config {key}", yaml.SafeLoader)}
    except yaml.YAMLError:
        raise UserError(
            f"--config {override}: the value is not YAML. Check its brackets."
        ) from None


def run(request: Request, others: list[str]) -> int:
    """Run Snakemake with talkprint's defaults for whatever the user's arguments leave open."""
    others = [
        _packaged_profile(flag, value) for flag, value in zip(["", *others], others, strict=False)
    ]
    with lean_snakemake():
        from snakemake.cli import args_to_api, parse_args

        defaults = [] if others and _chooses_cores(others) else ["--cores", "all"]
        parser, options = parse_args([*defaults, *request.arguments, *others])
        limit = options.max_jobs_per_timespan
        if (limit.max_jobs, limit.timespan) == (100, 1):
            # Under its default rate limit, Snakemake keeps a timer running for every finished job.
            options.max_jobs_per_timespan = None
        if not args_to_api(options, parser):
            return 1
    report = request.directory / "results" / str(request.values["study"]) / "report.html"
    if report.exists() and not options.targets and not options.dryrun:
        announce(report.resolve())
    return 0


def _chooses_cores(arguments: list[str]) -> bool:
    """Also refuse what Snakemake would answer with its whole usage, or with a missing file."""
    from snakemake.cli import get_argument_parser

    parser = get_argument_parser()
    given, unknown = parser.parse_known_args(arguments)
    if flags := [word.partition("=")[0] for word in unknown if word.startswith("-")]:
        close = get_close_matches(flags[0], re.findall(r"--[a-z-]+", parser.format_usage()), n=1)
        fix = f"Did you mean {close[0]}?" if close else "See `snakemake --help`."
        raise UserError(f"{flags[0]} is not a flag of talkprint or Snakemake. {fix}")
    if configs := [name for name in given.targets or () if name.endswith((".yaml", ".yml"))]:
        raise UserError(f"{configs[0]} is a config, not a target. Put --configfile before it.")
    return bool(given.cores or given.jobs or given.profile)


def profile_arguments(profile: str | None) -> list[str]:
    """Return Snakemake's arguments for a profile, in a form that holds in any folder."""
    if not profile:
        return []
    place = Path(_packaged_profile("--profile", profile))
    return ["--profile", str(place.absolute()) if place.exists() else profile]


def read_profile(profile: list[str]) -> tuple[list[str], bool]:
    """Return a profile's KEY=VALUE settings, and whether it gives decoding jobs a GPU."""
    from snakemake.cli import parse_args

    if not profile:
        return [], False
    options = parse_args([*profile, "--workflow-profile", "none"])[1]
    resources = (options.set_resources or {}).get("transcribe", ())
    return options.config or [], "gpu" in resources or "gres" in resources


def count_jobs(request: Request, profile: list[str]) -> dict[str, int]:
    """Return the number of jobs that each rule would run, and their `total`."""
    with tempfile.TemporaryDirectory() as scratch:
        counts = Path(scratch, "counts.json")
        options = ["--dry-run", "--quiet", "rules", "--logger-talkprint-job-counts", str(counts)]
        command = [sys.executable, "-m", "snakemake", *request.arguments, *profile, *options]
        dry_run = subprocess.run(command, capture_output=True, text=True)
        if dry_run.returncode:
            raise UserError(f"Snakemake cannot plan this study:\n{dry_run.stdout}{dry_run.stderr}")
        return json.loads(counts.read_bytes()) if counts.exists() else {}


@cache
def announce(report: Path) -> None:
    """Say once where the report is. The workflow does it, unless it had nothing to do."""
    print(f"The report is {report}")


def _packaged_profile(flag: str, value: str) -> str:
    """Let `--profile slurm` and `--profile profiles/slurm` work from any folder."""
    wanted = flag == "--profile" and value.rstrip("/") in ("slurm", "profiles/slurm")
    return str(WORKFLOW / "profiles" / "slurm") if wanted and not Path(value).is_dir() else value
