"""What a run of a study would take: trials, uploads, jobs, downloads and disk space."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from talkprint import audio
from talkprint.asr.backends.service import ServiceSystem
from talkprint.asr.packing import GAP_SECONDS
from talkprint.attribution.protocol import sides_and_trials
from talkprint.corpus.audio_commands import OUTPUTS
from talkprint.corpus.listing import unpaired
from talkprint.corpus.loading import load
from talkprint.corpus.model import Corpus
from talkprint.corpus.scope import needed_by, study_scope
from talkprint.home import home
from talkprint.planning.plan import Plan
from talkprint.planning.voices import PROPOSAL, wants_links
from talkprint.storage.tables import DIFFICULTIES, SIDE, SPLITS
from talkprint.text.languages import unit_of

Line = tuple[str, str]  # a heading, or "" to continue the one above, and its text
# Megabytes on Linux; k2's are estimates. Other backends give those of their own.
ENVIRONMENT_MB = {"whisper": 1000, "piper": 900, "spacy": 900, "torch": 3500, "torch-cuda": 8500}
ENVIRONMENT_MB |= {"k2": 1700, "k2-cuda": 8000, "diarization": 900, "diarization-cuda": 4000}
ENVIRONMENT_MB |= {"meeteval": 700}
MODEL_MB = {
    "openai/whisper-tiny": 230,
    "openai/whisper-base": 440,
    "openai/whisper-small": 1450,
    "openai/whisper-large-v3-turbo": 3250,
    "facebook/wav2vec2-base-960h": 380,
    "nvidia/parakeet-ctc-0.6b": 2440,
    "sentence-transformers/all-MiniLM-L12-v2": 135,
    "HuggingFaceTB/SmolLM2-135M": 275,
    "onnx-community/pyannote-segmentation-3.0": 6,
    "rhasspy/piper-voices": 130,
}
DECODING_RULES = ("transcribe", "transcribe_on_cpu", "run_command", "upload")
WAV_MB_AN_HOUR = 115.2  # 16 bits at 16 kHz
RESULTS_MB_PER_TRANSCRIPT = 0.15  # a ten-minute call, with its cache entry, views and vectors


def forecast(plan: Plan, jobs: dict[str, int], new_environments: list[str]) -> Iterator[Line]:
    hours = sum(call.speech_seconds for call in plan.calls) / 3600
    yield "Corpus", f"{len(plan.calls):,} calls" + (" (synthetic)" if plan.is_demo else "")
    yield from (("", warning) for warning in unpaired(plan.calls))
    yield "Audio", f"{hours:.2f} hours of speech, at most, for each system that decodes"
    if plan.segment_shards:
        unsettled = sum(call.unsettled or plan.settings.segments != "auto" for call in plan.calls)
        yield "Turns", f"the turns or channels of {unsettled:,} calls will be found in the audio"
    if diarized := plan.runs_diarizer and sum(map(plan.may_diarize, plan.calls)):
        yield "", f"up to {diarized:,} of them will be diarized, to tell their speakers apart"
    if plan.voice_shards:
        yield "Voices", f"a run proposes who recurs, for you to confirm: {plan.results / PROPOSAL}"
    elif wants_links(plan.settings, plan.calls):
        yield "Voices", "no speakers are named; link_voices: true proposes them from the audio"
    if language := plan.settings.language:
        yield "Language", f"{language}, scored by the {unit_of(language)}"
    yield "Systems", ", ".join(plan.settings.systems) or "none"
    yield "Device", plan.device
    yield "Experiments", ", ".join(plan.experiments) or "none"
    for name, why in [*plan.obstacles.items(), *plan.left_out.items()]:
        yield "Left out", f"{name}, as {why}"
    if plan.splits_sides:
        yield "Split sides", "idiolect estimates how identifiable the corpus is, without labels"
    yield from _from_the_whole_corpus(plan)
    if limit := plan.settings.limit_calls:
        yield "Pilot", f"the figures above are the whole study's; this run takes {limit} calls"
    if jobs:
        decoding = sum(jobs.get(rule, 0) for rule in DECODING_RULES)
        yield "Jobs", f"{jobs['total']:,}, of which {decoding:,} decode audio"
    else:
        yield "Jobs", "none: the results are up to date"
    yield from _downloads(plan, new_environments)


def _downloads(plan: Plan, environments: list[str]) -> Iterator[Line]:
    fetched = {folder.parent.name for folder in home().glob("models/*/files")}
    models = [s.id for s in plan.sources.values() if not s.folder and s.key not in fetched]
    names = [*(f"the {name} environment" for name in environments), *models]
    if plan.downloads_stanza:
        names.append(f"Stanza's model for {plan.tagger_language}")
    yield "Downloads", ", ".join(names) or "none"
    if models:
        yield "", "(no model id is looked up without --probe)"
    sizes = ENVIRONMENT_MB | MODEL_MB
    for backend in plan.backends.values():
        sizes |= backend.megabytes
    space = _space(sum(sizes.get(name, 0) for name in environments + models), home())
    unsized = ", ".join(name for name in environments + models if name not in sizes)
    yield "Disk", f"{space}, not counting {unsized}" if unsized else space
    transcripts = len(plan.calls) * len(plan.transcripts)
    yield "", _space(5 + RESULTS_MB_PER_TRANSCRIPT * transcripts, plan.results)


def _space(megabytes: float, place: Path) -> str:
    existing = next(p for p in (place.absolute(), *place.absolute().parents) if p.exists())
    free = shutil.disk_usage(existing).free / 1e6
    warning = ": TOO LITTLE" if free < megabytes else ""
    gigabytes = max(megabytes / 1000, 0.01)
    return f"up to {gigabytes:.2f} GB in {place} ({free / 1000:.0f} GB free{warning})"


def _from_the_whole_corpus(plan: Plan) -> Iterator[Line]:
    settings, services = plan.settings, plan.made_by("upload")
    if plan.is_demo:  # its calls do not exist until it runs
        yield from (("Uploads", f"{name}: the demo's synthetic calls") for name in services)
    if plan.is_demo or not (plan.runs("attribution") or services):
        return
    corpus = load(settings.corpus, settings.splits, settings.seed, plan.is_benchmark)
    if corpus.repairs:
        yield "Repairs", f"{len(corpus.repairs):,}, which a run lists in repairs.csv"
    sides, trials = None, None
    if plan.runs("attribution"):
        sides, trials = sides_and_trials(corpus.calls, corpus.turns, settings.trials, settings.seed)
        yield from _trials(plan, corpus.calls, sides, trials)
    for name in services:
        service: Any = settings.systems[name]
        scope, _ = study_scope(corpus.calls, corpus.turns, sides, trials, plan.needs)
        yield from _uploads(name, service, corpus, needed_by(scope, service.splits))


def _uploads(
    name: str, service: ServiceSystem, corpus: Corpus, needed: pl.DataFrame
) -> Iterator[Line]:
    sides = corpus.side_summary().filter("decodable", pl.col("audio") != str(OUTPUTS))
    sides = sides.join(needed, on="call", how="semi")
    calls = f"{sides['call'].n_unique():,} calls"
    if service.sends_whole_calls:
        hours, how = _whole_seconds(sides) / 3600, "each channel counted"
        amount = f"{hours:,.2f} hours of audio ({calls}, {how})"
    else:
        hours = _spoken_seconds(sides, corpus.turns) / 3600
        size = f"{hours * WAV_MB_AN_HOUR:,.0f} MB"
        amount = f"up to {hours:,.2f} hours of audio ({size}, the turns of {calls})"
    yield "Uploads", f"{name} would send {amount} to {service.address}, less what is cached"
    if (price := service.price_per_hour) is None:
        yield "", "give it a price_per_hour to see what that would cost"
    else:
        yield "", f"at {price:g} an hour, that would cost {hours * price:,.2f}"
    if not service.key_source:
        yield "", "no key would be sent; key_variable names one"


def _channels(sides: pl.DataFrame) -> pl.DataFrame:
    channels = sides.unique(["call", "audio", "channel"])
    lengths = [audio.describe(Path(file))[1] for file in channels["audio"]]
    return channels.with_columns(seconds=pl.Series(lengths, dtype=pl.Float64))


def _whole_seconds(sides: pl.DataFrame) -> float:
    """A call's channels are padded to its longest."""
    return _channels(sides).select(pl.col("seconds").max().over("call").sum()).item()


def _spoken_seconds(sides: pl.DataFrame, turns: pl.DataFrame) -> float:
    """Count each turn with the gap after it. A side whose turns are not yet known counts whole."""
    timed = turns.join(sides, on=SIDE, how="semi").drop_nulls("end")
    lengths = timed["end"] - timed["start"].fill_null(0) + GAP_SECONDS
    whole = _channels(sides.join(timed, on=SIDE, how="anti"))["seconds"]
    return float(lengths.sum()) + float(whole.sum())


def _trials(
    plan: Plan, calls: pl.DataFrame, sides: pl.DataFrame, trials: pl.DataFrame
) -> Iterator[Line]:
    settings = plan.settings
    speakers = calls["speaker"].drop_nulls().n_unique()
    usable = (f"{sides.filter(split=name)['speaker'].n_unique():,} in {name}" for name in SPLITS)
    yield "Speakers", f"{speakers:,}; those with enough turns: {', '.join(usable)}"
    if unknown := calls["speaker"].null_count():
        yield "", f"{unknown:,} side(s) have no known speaker, and are in no trial"
    if len(plan.calls) > 1 and len(calls) == speakers * len(plan.calls):
        yield "", "every call has the same speakers; if those are roles, set corpus.speakers: call"
    for title, difficulty in zip(("Test trials", "", ""), DIFFICULTIES, strict=True):
        labels = trials.filter(split="test", difficulty=difficulty)["label"]
        same, different = int((labels == 1).sum()), int((labels == 0).sum())
        few = (
            ": TOO FEW for an AUC" if min(same, different) < settings.statistics.min_trials else ""
        )
        yield title, f"{difficulty}, {same:,} of one speaker and {different:,} of two{few}"
