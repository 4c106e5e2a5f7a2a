"""whisper.cpp's real server, on loopback, with a Whisper model converted from Hugging Face's."""

import json
import socket
import struct
import subprocess
import time
from contextlib import contextmanager

import numpy as np

SIZES = """vocab_size max_source_positions d_model encoder_attention_heads encoder_layers
max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins""".split()
RENAMED = """
layers:blocks self_attn_layer_norm:attn_ln encoder_attn_layer_norm:cross_attn_ln self_attn:attn
encoder_attn:cross_attn final_layer_norm:mlp_ln q_proj:query k_proj:key v_proj:value out_proj:out
fc1:mlp.0 fc2:mlp.2 encoder.layer_norm:encoder.ln_post decoder.layer_norm:decoder.ln
embed_positions.weight:positional_embedding embed_tokens:token_embedding""".split()


def integers(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def tensors_of(file):
    data = file.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name.startswith("model."):
            first, after = entry["data_offsets"]
            values = np.frombuffer(data[start + first : start + after], np.float32)
            yield name.removeprefix("model."), values.reshape(entry["shape"])


def convert(folder, file):
    """Write the GGML file: sizes, mel filters, tokens as bytes, and then the tensors."""
    config, extractor, tokens = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "preprocessor_config", "vocab")
    )
    shown = [*range(33, 127), *range(161, 173), *range(174, 256)]  # as GPT-2 spells bytes
    byte_of = {chr(b): b for b in shown}
    byte_of |= {chr(256 + n): b for n, b in enumerate(sorted({*range(256)} - {*shown}))}
    with file.open("wb") as out:
        out.write(integers(0x67676D6C, *(config[size] for size in SIZES), 1))
        filters = np.array(extractor["mel_filters"], np.float32)
        out.write(integers(*filters.shape) + filters.tobytes() + integers(len(tokens)))
        for token in sorted(tokens, key=tokens.get):
            out.write(integers(len(token)) + bytes(map(byte_of.get, token)))
        for name, values in tensors_of(folder / "model.safetensors"):
            for pair in RENAMED:
                name = name.replace(*pair.split(":"))
            half = values.ndim > 1 and "positional" not in name
            shape = (*values.shape, 1) if "conv" in name and values.ndim == 1 else values.shape
            out.write(integers(len(shape), len(name), half, *shape[::-1]) + name.encode())
            out.write(values.astype(np.float16 if half else np.float32).tobytes())


@contextmanager
def serving(program, model):
    """Yield the address of a server that hears 7.7 s at a time: this build is slow on more."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    options = f"--host {host} --port {port} --threads 1 -nlp --audio-ctx 384".split()
    command = [program, "--model", model, *options]
    with (
        model.with_suffix(".log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        try:
            while not _listens(host, port):
                assert server.poll() is None, model.with_suffix(".log").read_text()
                time.sleep(0.05)
            yield f"http://{host}:{port}/inference"
        finally:
            server.kill()


def _listens(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0
