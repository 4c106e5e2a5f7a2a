"""Tiny stand-ins with random weights, against the library's own way of running each."""

import json
from pathlib import Path

import numpy as np
import pytest
from talkprint.asr import backend_of
from talkprint.asr.backends.transformers import TransformersSystem
from talkprint.asr.timed_text import UntimedText
from talkprint.audio import read_channel
from talkprint.errors import UserError
from tiny_recognisers import (
    PIECES,
    canary,
    granite,
    moonshine,
    parakeet,
    parakeet_ctc,
    qwen2_audio,
    saved,
    speech2text,
)

RATE = 16_000
SPEECH = read_channel(Path("speech.wav"), None, RATE)
CLIP = SPEECH[RATE : 3 * RATE]


def load(folder, **keys):
    system = TransformersSystem(backend="transformers", model=str(folder), **keys)
    return backend_of(system).load(system, folder, "cpu")


def spoken(processor, **options):
    return processor(audio=CLIP, sampling_rate=RATE, return_tensors="pt", **options)


@pytest.mark.parametrize(
    ("make", "keys", "inputs"),
    [
        (moonshine, {}, spoken),
        (speech2text, {}, spoken),
        (canary, {"language": "de"}, lambda p: p.apply_transcription_request(CLIP, "de")),
        (qwen2_audio, {"prompt": "say"}, lambda p: spoken(p, text="<|audio|>say")),
        (granite, {"prompt": "say"}, lambda p: spoken(p, text="<|audio|>say")),
    ],
)
def test_a_generating_model_gives_the_librarys_text(tmp_path, make, keys, inputs):
    model, processor = saved(tmp_path, make)
    tokens = model.generate(**inputs(processor), max_new_tokens=98)[0, -98:]  # 48, and 25 a second
    expected = processor.decode(tokens, skip_special_tokens=True).strip()
    heard, blip = load(tmp_path, **keys).decode([CLIP, np.zeros(32, np.float32)])
    assert heard == [UntimedText(expected, 0, 2, None)] and blip == []


def test_a_ctc_model_on_mel_features_gives_the_librarys_text(tmp_path):
    model, processor = saved(tmp_path, parakeet_ctc)
    model.ctc_head.bias.data -= model(**spoken(processor)).logits[0].mean(0)  # so that words vary
    model.ctc_head.bias.data[[0, 1, *range(3, 8)]] = -1e4  # the special tokens, but for the blank
    model.save_pretrained(tmp_path)
    expected = processor.decode(model(**spoken(processor)).logits[0].argmax(-1))
    heard, _ = load(tmp_path).decode([CLIP, np.zeros(32, np.float32)])
    assert [word.text for word in heard] == expected.split() and len(heard) > 3
    assert load(tmp_path, cpu_precision="int8").decode([CLIP]) != [[]]


@pytest.mark.parametrize("kind", ["RNNT", "TDT"])
def test_a_transducer_gives_the_librarys_text_and_times_in_any_batch(tmp_path, kind):
    model, processor = saved(tmp_path, parakeet, kind)
    output = model.generate(**spoken(processor))
    [text], [tokens] = processor.decode(
        output.sequences, durations=output.durations, skip_special_tokens=True
    )
    starts = [token["start"] for n, token in enumerate(tokens) if not n or token["token"][0] == " "]
    recogniser = load(tmp_path)
    for batch in ([CLIP], [CLIP, SPEECH[: 5 * RATE], np.zeros(32, np.float32)]):
        words = recogniser.decode(batch)[0]
        assert [word.text for word in words] == text.split() and len(words) > 3
        assert [word.start for word in words] == pytest.approx(starts)
        assert all(1 / len(PIECES) < word.confidence <= 1 for word in words)


@pytest.mark.parametrize(
    ("changes", "keys", "said"),
    [
        ({"model_type": "bert", "architectures": ["BertModel"]}, {}, "it is a BertModel"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}}, {}, "never runs"),
        ({"encoder_num_hidden_layers": 2}, {}, "its weights lack"),
        ({}, {"cpu_precision": "int8"}, "int8 is for CTC models"),
        ({}, {"prompt": "say"}, "no audio language model"),
    ],
)
def test_what_cannot_run_is_refused_with_the_reason(tmp_path, changes, keys, said):
    saved(tmp_path, moonshine)
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | changes))
    with pytest.raises(UserError, match=said):
        load(tmp_path, **keys)
