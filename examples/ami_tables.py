"""Make the two tables of config/ami.yaml from the AMI meetings in github.com/bearblog/CoreRank.

python examples/ami_tables.py CoreRank/data/meeting/ami data/ami

That folder has each meeting's dialogue acts, as people transcribed them (.da) and as a recogniser
heard them (.da-asr). A line is an act: its id, start, end, letter, role, three labels, and words.
"""

import csv
import re
import sys
from pathlib import Path

TEST_TEAMS = """
ES2003 ES2007 ES2009 ES2010 ES2012 ES2014 ES2016 IS1000 IS1002 IS1004 IS1005 IS1009
TS3003 TS3005 TS3007 TS3009 TS3011
""".split()
MARK_UP = re.compile(r'\{\w+\}|"| (?=[.,?!])')  # tags, quotes, and the space before punctuation
PAUSE_SECONDS = 1.0  # a longer pause ends a turn


def repeated(turn: list[str], act: list[str]) -> int:
    """The recogniser's acts overlap: return how many of an act's words end the turn so far."""
    return max(n for n in range(len(act) + 1) if turn[len(turn) - n :] == act[:n])


def turns_of(file: Path) -> list[dict]:
    acts = [line.split("\t") for line in file.read_text().splitlines() if line.strip()]
    team, turns, latest = file.stem[:-1], [], {}
    for _, start, end, _, role, *_, text in sorted(acts, key=lambda act: float(act[1])):
        if not (words := MARK_UP.sub("", text).split()):
            continue
        turn = latest.get(role)
        if turn and float(start) - float(turn["end"]) <= PAUSE_SECONDS:
            overlap = repeated(turn["text"], words) if file.suffix == ".da-asr" else 0
            turn |= {"end": end, "text": turn["text"] + words[overlap:]}
        else:  # a team's members keep their roles, so a role names a speaker
            latest[role] = {"speaker": f"{team}-{role}", "start": start, "end": end, "text": words}
            turns.append(latest[role])
    split = "test" if team in TEST_TEAMS else "train"
    meeting = {"call": file.stem, "topic": file.stem[-1], "split": split}
    return [meeting | turn | {"text": " ".join(turn["text"])} for turn in turns]


def main(source: Path, out: Path) -> None:
    meetings = [
        file for file in sorted(source.glob("*.da-asr")) if file.with_suffix(".da").exists()
    ]
    if not meetings:
        sys.exit(f"{source} has no pair of .da and .da-asr files. Give CoreRank/data/meeting/ami.")
    out.mkdir(parents=True, exist_ok=True)
    for name, suffix, labels in (("reference", ".da", ["topic", "split"]), ("asr", ".da-asr", [])):
        with (out / f"{name}.csv").open("w", newline="") as table:
            columns = ["call", "speaker", "start", "end", "text", *labels]
            writer = csv.DictWriter(table, columns, extrasaction="ignore")
            writer.writeheader()
            for file in meetings:
                writer.writerows(turns_of(file.with_suffix(suffix)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
