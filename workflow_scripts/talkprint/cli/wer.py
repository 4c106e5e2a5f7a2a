"""`talkprint wer`: score transcripts against references, with no study."""

import argparse
from pathlib import Path

from talkprint.api import rank, score
from talkprint.text.normalizers import NORMALIZERS


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.description = (
        "Score transcripts against references, with no set-up. Several hypotheses are ranked by "
        "their word errors. It reads the files of most recognisers, subtitle editors and "
        "annotation tools, tables of turns, and plain text."
    )
    either = "a file, a folder, or a pattern in quotes such as 'calls/*.stm'"
    command.add_argument("reference", type=Path, metavar="REFERENCE", help=either)
    command.add_argument(
        "hypotheses",
        type=Path,
        nargs="+",
        metavar="HYPOTHESIS",
        help="the same, one for each system; calls are paired by name",
    )
    command.add_argument(
        "--normalizer",
        "--normaliser",
        type=str.lower,
        choices=NORMALIZERS,
        default="paper",
        help="paper (the default) drops case, punctuation and tags; standard, for everyday use, "
        "also unifies spellings, numbers, contractions and compounds; whisper is Whisper's own "
        "normaliser; none takes the text as written",
    )
    command.add_argument(
        "--language",
        metavar="CODE",
        help="such as de or zh; it chooses the normaliser's rules, and scores characters (CER) "
        "where words have no spaces between them. The default is the rules for English",
    )
    command.add_argument(
        "--collar",
        type=float,
        metavar="SECONDS",
        help="add the time-constrained rate (tcpWER), in which a word is right only within this "
        "many seconds of the reference's; 5 is usual",
    )
    command.add_argument(
        "--terms",
        type=Path,
        metavar="FILE",
        help="count how often these words and phrases were missed or wrongly written: a text file "
        "with one on each line, or a spreadsheet with the columns term and class",
    )
    command.add_argument(
        "--diff", action="store_true", help="show each wrong turn, as [-missed-]{+invented+}"
    )
    command.add_argument(
        "--skip-missing", action="store_true", help="leave out the calls that the hypothesis lacks"
    )
    command.add_argument("--json", action="store_true", help="print JSON and nothing else")


def main(options: argparse.Namespace) -> str:
    first, *others = options.hypotheses
    settings = {
        "normalizer": options.normalizer,
        "skip_missing": options.skip_missing,
        "differences": options.diff,
        "language": options.language,
        "collar": options.collar,
        "terms": options.terms,
    }
    found = (
        rank(options.reference, options.hypotheses, **settings)
        if others
        else score(options.reference, first, **settings)
    )
    return found.as_json() if options.json else found.as_text()
