"""Any speech-to-text model that transformers has the code for, through torch."""

from pathlib import Path
from typing import Any

import torch
import transformers

from talkprint.asr.backends.transformers import TransformersSystem
from talkprint.asr.backends.transformers.ctc import Ctc, has_bfloat16
from talkprint.asr.backends.transformers.generating import Generating
from talkprint.asr.backends.transformers.int8 import quantise
from talkprint.asr.backends.transformers.transducer import Transducer
from talkprint.asr.backends.transformers.whisper import Whisper
from talkprint.asr.recogniser import Recogniser
from talkprint.config import Device
from talkprint.errors import UserError
from talkprint.pretrained.devices import require_for_torch

NO_REMOTE_CODE: dict[str, Any] = {"trust_remote_code": False}
TRANSDUCERS = {"RNNT": "RNNT", "TDT": "TDT"}
# Each of the library's AutoModelFor... classes, and its MODEL_FOR_..._MAPPING of what it loads.
TASKS = TRANSDUCERS | {
    "SpeechSeq2Seq": "SPEECH_SEQ_2_SEQ",
    "MultimodalLM": "MULTIMODAL_LM",
    "Seq2SeqLM": "SEQ_TO_SEQ_CAUSAL_LM",
}
WRITE_NO_TEXT = ("dia", "pop2piano", "vibevoice")  # though the library lists them with recognisers


def load(system: TransformersSystem, folder: Path, device: Device, precision: str) -> Recogniser:
    require_for_torch(device)
    if precision == "bfloat16" and not has_bfloat16():
        raise UserError(
            f"This CPU cannot run {system.model} in bfloat16. Set cpu_precision to int8 or float32."
        )
    try:
        return _load(system, folder, device, precision)
    except (OSError, ValueError, ImportError) as error:
        cause = " ".join(str(error).split())
        if "trust_remote_code" in cause:
            cause = "it needs code from its own repository, which talkprint never runs"
        raise UserError(
            f"{system.model} did not load ({cause}). The transformers backend takes the "
            f"speech-to-text models of transformers {transformers.__version__}. "
            "Run any other with backend: command, or behind a server with backend: openai."
        ) from None


def _load(system: TransformersSystem, folder: Path, device: Device, precision: str) -> Recogniser:
    config = transformers.AutoConfig.from_pretrained(folder, **NO_REMOTE_CODE)
    task, whisper, int8 = _task_of(config), config.model_type == "whisper", precision == "int8"
    if int8 and task != "CTC":
        fix = (
            f"For {system.model} in int8, use backend: whisper and remove" if whisper else "Remove"
        )
        raise UserError(f"cpu_precision: int8 is for CTC models. {fix} that key.")
    if system.prompt and (whisper or task == "CTC" or config.is_encoder_decoder):
        raise UserError(f"{system.model} is no audio language model. Remove this system's prompt.")
    model, loaded = getattr(transformers, f"AutoModelFor{task}").from_pretrained(
        folder,
        dtype=torch.float32 if int8 else getattr(torch, precision),
        output_loading_info=True,
        **NO_REMOTE_CODE,
    )
    model = model.to(device).eval()
    if whisper or task == "CTC":
        extractor = transformers.AutoFeatureExtractor.from_pretrained(folder, **NO_REMOTE_CODE)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **NO_REMOTE_CODE)
        if whisper:
            return Whisper(model, extractor, tokenizer, system)
        if int8:
            quantise(model.base_model.encoder)
        return Ctc(model, extractor, tokenizer)
    # The library would fill them with random numbers. The mask is used only in training.
    if missing := [name for name in loaded["missing_keys"] if "masked_spec_embed" not in name]:
        raise ValueError(f"its weights lack {len(missing)} tensors, such as {min(missing)}")
    processor = transformers.AutoProcessor.from_pretrained(folder, **NO_REMOTE_CODE)
    if task in TRANSDUCERS:
        return Transducer(model, processor, _rate_of(processor), system.language)
    return Generating(model, processor, _rate_of(processor), system)


def _task_of(config: Any) -> str:
    if any(name.endswith("ForCTC") for name in config.architectures or []):
        return "CTC"
    for task, mapping in TASKS.items():
        is_listed = type(config) in getattr(transformers, f"MODEL_FOR_{mapping}_MAPPING")
        if is_listed and config.model_type not in WRITE_NO_TEXT:
            return task
    raise ValueError(f"it is a {', '.join(config.architectures or [config.model_type])}")


def _rate_of(processor: Any) -> int:
    for name in ("feature_extractor", "audio_processor"):
        if extractor := getattr(processor, name, None):
            return extractor.sampling_rate
    raise ValueError("it has no settings for reading audio")
