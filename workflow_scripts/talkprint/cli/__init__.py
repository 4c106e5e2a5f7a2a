"""The `talkprint` command. Each subcommand is a module with `add_arguments` and `main`."""

import argparse
import importlib
import os
import re
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import NoReturn

from talkprint import __version__
from talkprint.errors import UserError, full_disk
from talkprint.launch import choose_polars, collect_garbage_rarely

COMMANDS = {
    "run": "run a study",
    "check": "list a study's problems, and say what a run would do",
    "init": "look at a corpus, and print a config for it",
    "transcribe": "write transcripts with speakers from recordings",
    "wer": "score a file or folder of transcripts, or rank several",
    "der": "score who spoke when: the diarization error rate",
    "consensus": "combine and rank several systems' transcripts, with no reference",
    "anonymize": "write a copy of transcripts that is safer to share",
    "compare": "weigh whether two transcripts have one speaker",
    "quality": "judge a transcript that has no reference",
}
# What may come first when `run` is left out: one of its flags, or a target.
MEANS_RUN = re.compile(r"(?!(-h|--help|--version)$)-.*|fetch|transcripts|results/.*")


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "talkprint",
        description="Score speech recognisers on recorded calls, tell speakers apart by their "
        "words, and judge transcripts that have no reference. With no command, it runs the demo.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"talkprint {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if name == arguments[0]:  # the others' libraries would slow its start
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(main=module.main)
    options, others = parser.parse_known_args(arguments)
    if "others" in options:
        options.others = others
    elif options.command == "wer" and not any(other.startswith("-") for other in others):
        options.hypotheses += map(Path, others)  # argparse leaves those that follow a flag
    elif options.command == "transcribe" and not any(other.startswith("-") for other in others):
        options.audio += map(Path, others)
    elif options.command == "consensus" and not any(other.startswith("-") for other in others):
        options.systems += map(Path, others)
    elif others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    return options


def main() -> NoReturn:
    arguments = sys.argv[1:]
    if not arguments or MEANS_RUN.fullmatch(arguments[0]):
        arguments = ["run", *arguments]
    choose_polars()
    collect_garbage_rarely()
    try:
        options = _parse(arguments)
        # Progress must not end up in a config, or in JSON.
        with nullcontext() if options.command == "run" else redirect_stdout(sys.stderr):
            answer = options.main(options)
        if answer is not None:
            sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
            print(answer, flush=True)
    except UserError as error:
        sys.exit(f"talkprint: {error}")
    except BrokenPipeError:  # as under `head`
        os._exit(141)
    except OSError as error:
        sys.exit(f"talkprint: {full_disk(error) or error}")
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)
