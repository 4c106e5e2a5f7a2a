"""Published corpora, in their own layouts. Each function returns the content of every file."""

import gzip
import json
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import polars as pl

from talkprint.anonymization.pseudonyms import SPEAKER_PREFIX
from talkprint.anonymization.writers.fields import as_json
from talkprint.corpus.importers import harper_valley, swda
from talkprint.formats.transcripts.writers import milliseconds, one_line
from talkprint.storage.tables import Row


def _harper_valley(turns: pl.DataFrame) -> dict[str, str]:
    roles, files = {side: role for role, side in harper_valley.SIDES.items()}, {}
    for (call,), own in turns.partition_by("call", as_dict=True).items():
        segments = [
            {"index": index, "speaker_role": roles.get(turn["side"], "caller")}
            | {"start_ms": milliseconds(turn["start"])}
            | {"duration_ms": milliseconds(turn["end"]) - milliseconds(turn["start"])}
            | {"human_transcript": turn["text"] or ""}
            for index, turn in enumerate(own.iter_rows(named=True), start=1)
        ]
        ids = dict(own.select("side", "label").iter_rows())
        speakers = {role: {"speaker_id": int(ids.get(side) or 0)} for side, role in roles.items()}
        tasks = [{"task_type": topic} for topic in own["topic"].drop_nulls().head(1)]
        files[f"data/transcript/{call}.json"] = json.dumps(segments, indent=1)
        files[f"data/metadata/{call}.json"] = json.dumps(speakers | {"sid": call, "tasks": tasks})
    return files


def _swda(turns: pl.DataFrame) -> dict[str, str]:
    files, calls = {}, []
    for (call,), own in turns.partition_by("call", as_dict=True).items():
        columns = {"conversation_no": "call", "utterance_index": "position", "caller": "side"}
        files[f"swda/sw00utt/sw_0000_{call}.utt.csv"] = own.select(
            **columns, text="text"
        ).write_csv()
        calls.append({"conversation_no": call, "topic_description": own["topic"][0]})
        for side, caller in swda.CALLERS.items():
            known = own.filter(side=side).select(pl.first("label", "sex")).row(0)
            calls[-1] |= dict(zip((caller, f"{caller}_sex"), known, strict=True))
    metadata = pl.DataFrame(calls, infer_schema_length=None).sort("conversation_no").write_csv()
    return dict(sorted(files.items())) | {f"swda/{swda.METADATA}": metadata}


def _fisher(turns: pl.DataFrame) -> dict[str, str]:
    files, calls, sides = {}, [], list[Row]()
    for (call,), own in turns.partition_by("call", as_dict=True).items():
        timed = not own["start"].has_nulls()  # BBN's encoding has no times, and other markers
        lines = (
            f"{t['start']:.2f} {t['end']:.2f} {t['side']}: {one_line(t['text'] or '')}\n"
            if timed
            else f"{'R' if t['side'] == 'B' else 'L'}: {one_line(t['text'] or '')}\n"
            for t in own.iter_rows(named=True)
        )
        name = "trans/{}/fe_03_{}.txt" if timed else "bbn_orig/{}/originals/fe_03_{}.txo"
        files["data/" + name.format(str(call)[:3], call)] = "\n".join(lines)
        speakers = own.unique("side", keep="first", maintain_order=True)
        pins = dict(speakers.select("side", "label").iter_rows())
        about = {"CALL_ID": call, "TOPICID": own["topic"][0]}
        calls.append(about | {f"{side}PIN": pins.get(side) for side in "AB"})
        for side, pin, sex in speakers.select("side", "label", "sex").iter_rows():
            sides.append({"PIN": pin, "S_SEX": sex, "SIDE_DATA": f"{call}_{side}/{sex or ''}"})
    by_pin = pl.DataFrame(sides, infer_schema_length=None).sort("PIN", "SIDE_DATA").group_by("PIN")
    tables = {
        "p1_calldata": pl.DataFrame(calls, infer_schema_length=None).sort("CALL_ID"),
        "pindata": by_pin.agg(pl.first("S_SEX"), pl.col("SIDE_DATA").str.join(";")).sort("PIN"),
    }
    return files | {f"doc/fe_03_{n}.tbl": t.write_csv(null_value="NA") for n, t in tables.items()}


def _utterances(turns: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """Yield each split's name, if it is known, and its turns with their `id` and `speaker`."""
    # These formats' speakers are corpus-wide, which a role or a side's letter is not.
    label = pl.coalesce("label", "side")
    is_person = label.str.starts_with(SPEAKER_PREFIX)
    named = turns.with_columns(
        speaker=pl.when(is_person).then(label).otherwise(pl.format("{}-{}", "call", label)),
        # Both formats keep a call in one split.
        split=pl.when(pl.col("split").n_unique().over("call") == 1).then("split"),
    )
    number = pl.col("position").cast(pl.String).str.zfill(5)
    named = named.with_columns(id=pl.format("{}-{}-{}", "speaker", "call", number)).sort("id")
    if named["split"].has_nulls():
        yield "", named
    else:
        yield from ((own["split"][0], own) for own in named.partition_by("split"))


def _kaldi(turns: pl.DataFrame) -> dict[str, str]:
    """wav.scp names a recording for each call, which only `--audio` puts beside the copy."""
    files = {}
    for split, own in _utterances(turns):
        audio, text = pl.format("{}.wav", "call"), pl.col("text").str.replace_all(r"\s+", " ")
        tables = {
            "text": own.drop_nulls("text").select("id", text),
            "utt2spk": own.select("id", "speaker"),
            "spk2utt": own.group_by("speaker").agg(pl.col("id").str.join(" ")),
            "spk2gender": own.drop_nulls("sex").select("speaker", "sex").unique("speaker"),
        }
        if own["start"].has_nulls():
            tables["wav.scp"] = own.select("id", audio)
            tables["reco2file_and_channel"] = own.select("id", "call", "side")
        else:
            tables["wav.scp"] = own.select("call", audio=audio).unique()
            tables["segments"] = own.select("id", "call", "start", pl.col("end").fill_null(-1))
        for name, table in tables.items():
            if lines := sorted(" ".join(map(str, row)).rstrip() + "\n" for row in table.rows()):
                files[f"{split}/{name}" if split else name] = "".join(lines)
    return files


def _lhotse(turns: pl.DataFrame) -> dict[str, bytes]:
    """Write supervisions alone, since a manifest of recordings describes the original audio."""

    def supervision(turn: Row) -> Row:
        start, custom = turn["start"] or 0, {"topic": turn["topic"]} if turn["topic"] else None
        span = {"start": start, "duration": round((turn["end"] or start) - start, 6)}
        place = {"id": turn["id"], "recording_id": turn["call"], "channel": turn["channel"] or 0}
        said = {"text": turn["text"], "speaker": turn["speaker"], "gender": turn["sex"]}
        return place | span | said | {"custom": custom}

    files = {}
    for split, own in _utterances(turns):
        entries = map(supervision, own.sort("call", "position").iter_rows(named=True))
        text = "".join(as_json(entry, indent=None) for entry in entries)
        name = f"supervisions_{split}" if split else "supervisions"
        files[f"{name}.jsonl.gz"] = gzip.compress(text.encode(), mtime=0)
    return files


class Layout(NamedTuple):
    write: Callable[[pl.DataFrame], Mapping[str, str | bytes]]
    call_digits: int = 0  # if its ids must be numbers


LAYOUTS = {  # by the corpus's format
    "harper-valley": Layout(_harper_valley, 9),
    "swda": Layout(_swda, 9),
    "fisher": Layout(_fisher, 5),
    "kaldi": Layout(_kaldi),
    "lhotse": Layout(_lhotse),
}
