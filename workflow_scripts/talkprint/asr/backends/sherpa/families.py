"""The families of model that sherpa-onnx runs, and how to tell which one a model is of."""

import mmap
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from talkprint.asr.recogniser import WINDOW_SECONDS

# Layouts: the pattern of each file, by its argument in the library. The first has the metadata.
TOKENS = {"tokens": "*tokens.txt"}
SINGLE = {"model": "*model*.onnx"} | TOKENS
PAIR = {"encoder": "*encoder*.onnx", "decoder": "*decoder*.onnx"} | TOKENS
TRIPLE = {part: f"{part}*.onnx" for part in ("encoder", "decoder", "joiner")}
TRIPLE |= {"tokens": "tokens.txt"}
MOONSHINE = {"encoder": "encode.*onnx", "preprocessor": "preprocess*.onnx"} | TOKENS
MOONSHINE |= {part: f"{part[:-1]}*.onnx" for part in ("uncached_decoder", "cached_decoder")}
MOONSHINE_2 = {"encoder": "encoder_model*.ort", "decoder": "decoder_model_merged*.ort"} | TOKENS
TOKENIZER = {"vocabulary": "vocab.json", "merges": "merges.txt"}  # the library takes their folder
QWEN3 = {part: f"{part}*.onnx" for part in ("encoder", "decoder", "conv_frontend")}
QWEN3 |= TOKENIZER | {"tokenizer": "tokenizer_config.json"}
FUNASR = {part: f"{part}*.onnx" for part in ("encoder_adaptor", "llm", "embedding")}
FUNASR |= TOKENIZER | {"tokenizer": "tokenizer.json"}
KALDI = {"model_dir": "conf/mfcc.conf"}


@dataclass(frozen=True)
class Family:
    factory: str  # the library's OfflineRecognizer.from_...
    files: Mapping[str, str]
    model_types: tuple[str, ...] = ()  # how the model_type in its metadata may start
    options: Mapping[str, Any] = field(default_factory=dict)
    language_options: tuple[str, ...] = ()  # the arguments that take the language
    generates: bool = False  # it writes freely, and so invents words for silence
    longest_seconds: float = WINDOW_SECONDS  # it would silently drop the rest


def _ctc(factory: str, *model_types: str) -> Family:
    return Family(factory, SINGLE, model_types)


NEMO_TRANSDUCERS = "EncDecRNNT", "EncDecHybridRNNTCTC"
ICEFALL = "zipformer", "conformer", "zapformer", "lstm"
FAMILIES = {
    "zipformer": Family("transducer", TRIPLE, ICEFALL, {"model_type": "transducer"}),
    "nemo-transducer": Family(
        "transducer", TRIPLE, NEMO_TRANSDUCERS, {"model_type": "nemo_transducer"}
    ),
    "nemo-ctc": _ctc("nemo_ctc", "EncDecCTC", "EncDecHybridRNNTCTC"),
    "canary": Family(
        "nemo_canary", PAIR, ("EncDecMultiTask",), {}, ("src_lang", "tgt_lang"), generates=True
    ),
    "whisper": Family("whisper", PAIR, ("whisper",), {}, ("language",), True, 29),
    "cohere": Family("cohere_transcribe", PAIR, ("cohere",), {}, ("language",), True),
    "fire-red": Family("fire_red_asr", PAIR, ("fire-red",), generates=True),
    "moonshine": Family("moonshine", MOONSHINE, generates=True),
    "moonshine-v2": Family("moonshine_v2", MOONSHINE_2, generates=True),
    "qwen3": Family("qwen3_asr", QWEN3, generates=True, longest_seconds=20),
    "funasr-nano": Family("funasr_nano", FUNASR, generates=True, longest_seconds=20),
    "sense-voice": Family("sense_voice", SINGLE, ("sense_voice",), {}, ("language",)),
    "paraformer": Family("paraformer", SINGLE, ("paraformer",)),
    "zipformer-ctc": _ctc("zipformer_ctc", "zipformer2_ctc"),
    "wenet-ctc": _ctc("wenet_ctc", "wenet"),
    "dolphin-ctc": _ctc("dolphin_ctc", "dolphin"),
    "fire-red-ctc": _ctc("fire_red_asr_ctc", "fire-red-asr-2-ctc"),
    "medasr-ctc": _ctc("medasr_ctc", "medasr"),
    "omnilingual-ctc": _ctc("omnilingual_asr_ctc", "omnilingual"),
    "telespeech-ctc": _ctc("telespeech_ctc", "telespeech"),
    "w2v-bert-ctc": _ctc("w2v_bert_ctc", "w2v-bert"),
    "tdnn-ctc": _ctc("tdnn_ctc", "tdnn"),
    "kaldi": Family("kaldi", KALDI),
}


def model_type_of(file: Path) -> str | None:
    """Read one entry of an ONNX file's metadata, which is at its end, without loading the model."""
    entry = b"\n\nmodel_type\x12"  # in Protocol Buffers: the key's tag and length, the value's tag
    if not file.stat().st_size:
        return None
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ) as data:
        if (found := data.rfind(entry)) < 0:
            return None
        data.seek(found + len(entry))
        return data.read(data.read_byte()).decode(errors="replace")
