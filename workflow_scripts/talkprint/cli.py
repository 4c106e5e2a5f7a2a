"""The `talkprint` command."""

import argparse
import os
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NoReturn

from talkprint import __version__, home, runner
from talkprint.errors import UserError

# What may come first when `run` is left out: one of its flags, or a target.
MEANS_RUN = re.compile(r"(?!(-h|--help|--version)$)-.*|fetch|transcripts|results/.*")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "talkprint",
        description="Score speech recognisers on recorded calls, tell speakers apart by their "
        "words, and judge transcripts that have no reference. With no command, it runs the demo.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"talkprint {__version__}")
    commands = parser.add_subparsers(dest="command")
    run = commands.add_parser(
        "run",
        help="run a study",
        description="Run a study on all cores. Any other argument goes to Snakemake, such as "
        "--dry-run, --cores 4, --profile slurm, or the targets fetch and transcripts.",
        allow_abbrev=False,
    )
    check = commands.add_parser(
        "check",
        help="list a study's problems, and say what a run would do",
        description="List a study's problems, and say what a run would do. It downloads nothing.",
        allow_abbrev=False,
    )
    for command in (run, check):
        command.add_argument(
            "--configfile",
            "--configfiles",
            type=Path,
            action="append",
            default=[],
            metavar="FILE",
            help="the study's settings (default: the demo's)",
        )
        command.add_argument(
            "--directory",
            "-d",
            type=Path,
            default=Path(),
            metavar="DIR",
            help="where results go, and relative paths in the config start",
        )
        command.add_argument(
            "--config",
            "-C",
            nargs="+",
            action="extend",
            default=[],
            metavar="KEY=VALUE",
            help="override a setting",
        )
    _add_quality(commands.add_parser("quality", help="judge a transcript with no reference"))
    return parser


def _add_quality(command: argparse.ArgumentParser) -> None:
    command.description = (
        "Say which turns of a transcript are good, worst first, with an estimator that a finished "
        "study saved."
    )
    command.add_argument("audio", type=Path, metavar="AUDIO", help="the recording")
    command.add_argument(
        "transcript",
        type=Path,
        metavar="TRANSCRIPT",
        help="a CSV or TSV table of turns, or plain text with a turn on each line",
    )
    command.add_argument("--study", type=Path, required=True, metavar="DIR", help="results/<study>")
    command.add_argument(
        "--system",
        metavar="NAME",
        help="the study's system that is most like this transcript's (default: the first that is "
        "not the aligner)",
    )
    command.add_argument(
        "--tau", type=float, help="the highest WER that is good (default: the study's first)"
    )
    command.add_argument("--json", action="store_true", help="print JSON and nothing else")


def _quality(options: argparse.Namespace) -> None:
    from talkprint.judging import judge

    with redirect_stdout(sys.stderr):
        found = judge(options.study, options.audio, options.transcript, options.system, options.tau)
    print(found.as_json() if options.json else found.as_text())


def main() -> NoReturn:
    arguments = sys.argv[1:]
    if not arguments or MEANS_RUN.fullmatch(arguments[0]):
        arguments = ["run", *arguments]
    parser = _parser()
    options, others = parser.parse_known_args(arguments)
    try:
        home.redirect_caches()
        if options.command == "quality":
            _quality(parser.parse_args(arguments))
            sys.exit(0)
        request = runner.Request.of(options.configfile, options.directory, options.config)
        if options.command == "run":
            sys.exit(runner.run(request, others))
        if others:
            raise UserError(
                f'check does not take "{" ".join(others)}". Give --configfile FILE, --directory '
                "DIR or --config KEY=VALUE; for a cluster, --config device=cuda."
            )
        from talkprint.check import check

        request.directory.mkdir(parents=True, exist_ok=True)
        os.chdir(request.directory)
        print(check(request))
        sys.exit(0)
    except UserError as error:
        sys.exit(f"talkprint: {error}")
