"""Convert small random Whispers with talkprint and with CTranslate2's converter, which needs torch.

They are written to the working directory, in each of the ways that models are published.
"""

import json
import os
import shutil
from pathlib import Path

import tokenizers
import torch
import transformers
from ctranslate2.converters import TransformersConverter
from talkprint.asr.backends.whisper.conversion import convert
from talkprint.pretrained.records import ModelSource

TINY = ModelSource(id="openai/whisper-tiny").key
PUBLISHED = Path(os.environ["TALKPRINT_HOME"], "models", TINY, "files")
SMALL = {"d_model": 12, "encoder_ffn_dim": 16, "decoder_ffn_dim": 20, "encoder_layers": 2}
TEXT = " Grüße, 你好! It's 5 o'clock."


def write_model(folder: Path, dtype: torch.dtype, fine_tuned: bool) -> None:
    model = transformers.WhisperForConditionalGeneration(
        transformers.WhisperConfig.from_pretrained(PUBLISHED, **SMALL)
    ).to(dtype)
    for parameter in model.parameters():  # a new model's biases and norms are all alike
        torch.nn.init.normal_(parameter)
    model.save_pretrained(folder, max_shard_size="1MB")
    for name in "tokenizer_config.json", "vocab.json", "merges.txt", "added_tokens.json":
        shutil.copy(PUBLISHED / name, folder)
    if fine_tuned:  # as older versions of transformers saved them
        for file in folder.glob("model*.safetensors*"):
            file.unlink()
        torch.save(model.state_dict(), folder / "pytorch_model.bin")
    else:
        for name in "tokenizer.json", "generation_config.json":
            shutil.copy(PUBLISHED / name, folder)


torch.manual_seed(0)
for name, dtype, fine_tuned in [
    ("shards", torch.float32, False),
    ("bfloat16", torch.bfloat16, False),
    ("checkpoint", torch.float16, True),
]:
    original, ours, theirs = (Path(name, part) for part in ("original", "ours", "theirs"))
    write_model(original, dtype, fine_tuned)
    convert(original, ours)
    TransformersConverter(str(original)).convert(str(theirs), quantization="float16")
    for file in "model.bin", "vocabulary.json":
        assert (ours / file).read_bytes() == (theirs / file).read_bytes(), (name, file)
    own, other = (json.loads((folder / "config.json").read_bytes()) for folder in (ours, theirs))
    for key in "suppress_ids", "suppress_ids_begin", "alignment_heads":
        assert own[key] == other[key], (name, key)
    tokens = transformers.AutoTokenizer.from_pretrained(original).encode(
        TEXT, add_special_tokens=False
    )
    assert tokenizers.Tokenizer.from_file(str(ours / "tokenizer.json")).decode(tokens) == TEXT
    print(name, "agrees")
