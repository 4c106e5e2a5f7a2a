"""Transcribe a study's calls with a peer of talkprint, and record how long that takes.

speed.py and gpu.py run this in a conda environment: recognisers.py PEER RESULTS MODEL DEVICE OUT
"""

import os
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from talkprint.audio import Samples, read_channel
from talkprint.pretrained.records import FetchedModel
from talkprint.storage.tables import SIDE, read_table, write_table

RATE, GPU_BATCH_SIZE, WARM_UP_TURNS = 16_000, 32, 5
MIN_SAMPLES = 400  # one wav2vec2 frame; shorter turns are skipped
THREADS = int(os.environ["OMP_NUM_THREADS"])
Peer = Callable[[list[pl.DataFrame]], Iterable[str]]  # takes each side's turns, and gives its text


def turns_of(side: pl.DataFrame) -> list[Samples]:
    samples = read_channel(Path(side["audio"][0]), side["channel"][0], RATE)
    spans = (side.select("start", "end") * RATE).cast(int).rows()
    return [clip for start, end in spans if len(clip := samples[start:end]) > MIN_SAMPLES]


def pipeline(folder: str, device: str, cpu_dtype: str = "float32", **options: int) -> Callable:
    import transformers

    dtype = "float16" if device == "cuda" else cpu_dtype
    task = "automatic-speech-recognition"
    recognise = transformers.pipeline(task, folder, device=device, dtype=dtype)
    recognise = partial(recognise, return_timestamps="word", **options)
    if recognise.func.model.config.model_type == "whisper":
        search = {"language": "en", "num_beams": 1, "max_new_tokens": 224}
        recognise = partial(recognise, generate_kwargs=search)
    return recognise


def each_turn(folder: str, device: str, cpu_dtype: str = "float32") -> Peer:
    recognise = pipeline(folder, device, cpu_dtype)
    return lambda sides: (" ".join(r["text"] for r in recognise(turns_of(side))) for side in sides)


def chunked_pipeline(folder: str, device: str) -> Peer:
    """The library's quickest way with long audio: windows that overlap, batched across sides."""
    recognise = pipeline(folder, device, chunk_length_s=30, batch_size=GPU_BATCH_SIZE)
    return lambda sides: (r["text"] for r in recognise(np.concatenate(turns_of(s)) for s in sides))


def faster_whisper(folder: str, device: str, workers: int = 1) -> Peer:
    """Its batches never span recordings, so only several `workers` can keep a GPU busy."""
    from faster_whisper import BatchedInferencePipeline, WhisperModel
    from talkprint.asr.backends.whisper.decoder import load_cuda

    options = {"language": "en", "beam_size": 1, "temperature": 0, "word_timestamps": True}
    if device == "cuda":
        load_cuda()
        options["batch_size"] = GPU_BATCH_SIZE
    kind = "int8" if device == "cpu" else "float16"
    model = WhisperModel(
        folder, device, compute_type=kind, cpu_threads=THREADS // workers, num_workers=workers
    )

    def text_of(side: pl.DataFrame) -> str:
        speech = np.concatenate(turns_of(side))
        segments, _ = BatchedInferencePipeline(model).transcribe(speech, **options)
        return " ".join(segment.text for segment in segments)

    return partial(ThreadPoolExecutor(workers).map, text_of)


PEERS = {
    "each-turn": each_turn,
    "each-turn-bf16": partial(each_turn, cpu_dtype="bfloat16"),
    "transformers": chunked_pipeline,
    "faster-whisper": faster_whisper,
    "faster-whisper-threads": partial(faster_whisper, workers=THREADS),
}


def main(name: str, results: str, model: str, device: str, out: str) -> None:
    peer = PEERS[name](str(FetchedModel.read(Path(model)).path), device)
    calls = read_table(Path(results, "data", "calls.parquet"))
    turns = read_table(Path(results, "transcripts", "reference.parquet")).join(calls, on=SIDE)
    sides = turns.sort("call", "position").partition_by(SIDE)
    if device == "cuda":
        list(peer([sides[0].head(WARM_UP_TURNS)]))  # so that loading the kernels is not timed
    wall, cpu = time.perf_counter(), time.process_time()
    rows = [
        side.select(*SIDE, "position").row(0, named=True) | {"text": text}
        for side, text in zip(sides, peer(sides), strict=True)
    ]
    seconds = time.perf_counter() - wall, time.process_time() - cpu
    write_table(pl.DataFrame(rows), Path(out), seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
