"""Measure `talkprint anonymize` against what the corpora themselves list, and time it.

python benchmarks/anonymize.py harper-valley FOLDER [results/STUDY/transcripts/SYSTEM.parquet ...]
python benchmarks/anonymize.py earnings21 earnings21.zip
python benchmarks/anonymize.py speed swda.zip

benchmarks/anonymize_swda.yaml measures the level `style`.
"""

import json
import re
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import polars as pl
from talkprint.corpus.importers import harper_valley, swda
from talkprint.text.english.numbers import with_digits

BANK = {"harper", "valley", "national", "bank"}
KINDS_OF_STREET = {"street", "avenue", "road"}
NEAR = 0.8  # a misheard name that is spelt so nearly alike still counts as the name


def words(text: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", text.lower())


def anonymized(turns: pl.DataFrame, *options: str) -> list[str]:
    with TemporaryDirectory() as scratch:
        original, copy = Path(scratch, "original.parquet"), Path(scratch, "copy.parquet")
        turns.select("call", "speaker", "text").write_parquet(original)
        command = [Path(sys.executable).with_name("talkprint"), "anonymize", original]
        subprocess.run([*command, "--output", copy, *options], check=True, capture_output=True)
        return pl.read_parquet(copy)["text"].to_list()


def changed(before: list[str], after: list[str]) -> set[int]:
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return set(range(len(before))) - {n for a, _, size in blocks for n in range(a, a + size)}


def listed(metadata: dict) -> Iterator[tuple[str, str]]:
    for role in harper_valley.SIDES:
        yield from (("name", name) for name in metadata[role]["metadata"].values())
    for task in metadata["tasks"]:
        yield from (
            (key.split()[-1], str(v)) for key, v in task.items() if re.search("phone|address", key)
        )


def traces(kind: str, value: str, texts: list[str]) -> list[str]:
    """Return the parts of an identifier that the texts hold. Any 4 digits in a row are a part."""
    said = words(" ".join(texts))
    digits = "".join(w if w.isdecimal() else " " for w in words(" ".join(with_digits(said))))
    numbers = ["".join(words(value))] if kind == "phone" else re.findall(r"\d+", value)
    parts = [number[n : n + 4] for number in numbers for n in range(max(1, len(number) - 3))]
    names = [w for w in words(value) if w.isalpha() and w not in KINDS_OF_STREET]
    return [part for part in parts if part in digits] + [
        word
        for word in said
        if any(SequenceMatcher(None, word, name).ratio() > NEAR for name in names)
    ]


def measure_harper_valley(folder: str, *systems: str) -> None:
    references = harper_valley.read(Path(folder)).turns
    metadata = {
        f.stem: json.loads(f.read_bytes()) for f in sorted(Path(folder).glob("**/metadata/*.json"))
    }
    transcripts = {"reference": references} | {Path(s).stem: pl.read_parquet(s) for s in systems}
    for name, turns in transcripts.items():
        turns = turns.sort("call", "position").with_columns(
            pl.col("text").fill_null(""), speaker="side"
        )
        turns, counts = turns.with_columns(copy=pl.Series(anonymized(turns))), Counter[str]()
        for call, about in metadata.items():
            own, found = turns.filter(call=call).sort("side", "position"), Counter[str]()
            for kind, value in listed(about):
                if traces(kind, value, own["text"].to_list()):
                    left = traces(kind, value, own["copy"].to_list())
                    found.update({f"{kind} said": 1, f"{kind} gone": not left})
                    if left:
                        print(f"  {call}: {left} of {value!r} is left")
            values = [
                *(v for _, v in listed(about)),
                *(t.get("company name", "") for t in about["tasks"]),
            ]
            named = BANK.union(*map(words, values))
            for text, copy in own.select("text", "copy").iter_rows():
                before = words(re.sub(r"\[.*?\]|<.*?>", "", text))
                numbers = {
                    w for w in before if w == "one" or re.search(r"\d", "".join(with_digits([w])))
                }
                other = {n for n, word in enumerate(before) if word not in named | numbers}
                lost = other & changed(before, words(copy))
                found.update({"other words": len(other), "other words changed": len(lost)})
            counts.update(found)
        print(name, dict(sorted(counts.items())))


def measure_earnings(path: str) -> None:
    archive, rows = ZipFile(path), []
    for name in sorted(n for n in archive.namelist() if "nlp_references/" in n):
        call = Path(name).stem
        tags = json.loads(archive.read(f"transcripts/wer_tags/{call}.wer_tag.json"))
        for line in archive.read(name).decode().splitlines()[1:]:
            token, speaker, _, _, mark, _, _, ids = line.split("|")
            kinds = {tags[n]["entity_type"] for n in re.findall(r"\d+", ids)}
            rows.append(
                (call, speaker, token + mark, "PERSON" in kinds, not kinds - {"CONTRACTION"})
            )
    tokens = pl.DataFrame(rows, ["call", "speaker", "text", "person", "plain"], orient="row")
    turn = pl.struct("call", "speaker").rle_id().alias("turn")
    turns = tokens.group_by("call", "speaker", turn, maintain_order=True).agg(
        "person", "plain", tokens="text", text=pl.col("text").str.join(" ")
    )
    counts: dict[str, Counter[str]] = {}
    for row, copy in zip(turns.iter_rows(named=True), anonymized(turns), strict=True):
        flags = zip(row["tokens"], row["person"], row["plain"], strict=True)
        # The "s" of "Pam's" is no part of the name.
        said = [
            (w, person and w != "s", plain) for text, person, plain in flags for w in words(text)
        ]
        gone, found = (
            changed([word for word, *_ in said], words(copy)),
            counts.setdefault(row["call"], Counter()),
        )
        for n, (_, person, plain) in enumerate(said):
            found.update({"PERSON": person, "PERSON gone": person and n in gone})
            found.update({"untagged": plain, "untagged changed": plain and n in gone})
    print(dict(sum(counts.values(), Counter())))


def measure_speed(path: str) -> None:
    turns = swda.read(Path(path)).turns.with_columns(speaker="side")
    turns = turns.filter(pl.col("text").str.count_matches(r"\S+").cum_sum() <= 100_000)
    for level in ("identifiers", "style"):
        started, used = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        anonymized(turns, "--level", level)
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
        print(
            f"{level}: 100,000 words in {time.monotonic() - started:.0f} s, {used:.0f} CPU-seconds"
        )


if __name__ == "__main__":
    measures = {
        "harper-valley": measure_harper_valley,
        "earnings21": measure_earnings,
        "speed": measure_speed,
    }
    measures[sys.argv[1]](*sys.argv[2:])
