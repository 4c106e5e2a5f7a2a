"""`talkprint run`: run a study."""

import argparse
import sys
from pathlib import Path

from talkprint.engine import runner
from talkprint.home import redirect_caches


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.description = (
        "Run a study on all cores. Any other argument goes to Snakemake, such as --dry-run, "
        "--cores 4, --profile slurm, or the targets fetch and transcripts."
    )
    command.allow_abbrev = False
    command.set_defaults(others=[])
    add = command.add_argument
    text = "the study's settings (default: the demo's)"
    add("--configfile", "--configfiles", type=Path, action="append", metavar="FILE", help=text)
    text = "where results go, and where relative paths in the config start"
    add("--directory", "-d", type=Path, default=Path(), metavar="DIR", help=text)
    text = "override a setting"
    add("--config", "-C", nargs="+", action="extend", metavar="KEY=VALUE", help=text)


def request_of(options: argparse.Namespace) -> runner.Request:
    redirect_caches()
    return runner.Request.of(options.configfile or [], options.directory, options.config or [])


def main(options: argparse.Namespace) -> None:
    sys.exit(runner.run(request_of(options), options.others))
