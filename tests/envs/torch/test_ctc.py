"""wav2vec2-base is the published model. The others are small random stand-ins."""

import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import soxr
import torch
import transformers
from talkprint.asr import backend_of
from talkprint.asr.backends.transformers import TransformersSystem
from talkprint.asr.backends.transformers.ctc import Ctc, has_bfloat16
from talkprint.asr.backends.transformers.ctc_onnx import OnnxCtc
from talkprint.asr.backends.transformers.int8 import Int8Linear
from talkprint.asr.model_transcriber import ModelTranscriber
from talkprint.asr.shard import transcribe_calls
from talkprint.audio import read_channel
from talkprint.errors import UserError
from talkprint.pretrained.networks.convolutions import Convolutions
from talkprint.pretrained.networks.graph import load_weights
from talkprint.pretrained.records import FetchedModel, ModelSource
from talkprint.quality import acoustic_analysis
from talkprint.quality.aligner import Aligner

MODEL = "facebook/wav2vec2-base-960h"
PUBLISHED = Path(os.environ["TALKPRINT_HOME"], "models", ModelSource(id=MODEL).key, "files")
SPEECH = read_channel(Path("speech.wav"), None, 16_000)
CLIPS = [SPEECH[:16_000], SPEECH[:80_000]]
LONG = SPEECH[:240_000]
SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 48,
    "conv_dim": [16] * 7,
    "initializer_range": 0.2,
}
LARGE_STYLE = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}


def system_in(precision):
    return TransformersSystem(backend="transformers", model=MODEL, cpu_precision=precision)


def load(precision, folder=PUBLISHED):
    system = system_in(precision).for_model(folder)
    return backend_of(system).load(system, folder, "cpu")


def stand_in(folder, kind="Wav2Vec2", **settings):
    torch.manual_seed(0)
    config = getattr(transformers, f"{kind}Config")(**SMALL | settings)
    model = getattr(transformers, f"{kind}ForCTC")(config).eval()
    for name, weights in model.named_parameters():
        if "norm" in name or "bias" in name:  # which start as ones and zeros
            weights.data += torch.randn_like(weights) / 4
    model.save_pretrained(folder)
    transformers.AutoProcessor.from_pretrained(PUBLISHED).save_pretrained(folder)
    return model


def library_logits(model, clip):
    inputs = transformers.Wav2Vec2FeatureExtractor()(clip, sampling_rate=16_000).input_values
    with torch.no_grad():
        return model(torch.tensor(inputs[0][None])).logits[0].numpy()


@pytest.fixture(scope="module")
def default():
    return load("auto")


@pytest.fixture(scope="module")
def exact():
    return library_logits(transformers.AutoModelForCTC.from_pretrained(PUBLISHED), LONG)


def test_float32_gives_the_librarys_own_text(exact):
    expected = transformers.AutoTokenizer.from_pretrained(PUBLISHED).decode(exact.argmax(-1))
    assert [word.text for word in load("float32").decode([LONG])[0]] == expected.split() != []


def test_two_milliseconds_give_no_words_and_no_error(default):
    assert default.decode([np.zeros(32, np.float32)]) == [[]]


def test_a_group_norm_model_hears_the_same_in_any_batch(default):
    alone = [default.decode([clip])[0] for clip in CLIPS]
    assert alone == default.decode([*CLIPS[::-1], SPEECH[:9000]])[1::-1]


@pytest.mark.parametrize("precision", ["auto", "bfloat16"])
def test_less_precision_hears_the_clear_frames_as_float32_does(default, exact, precision):
    if precision == "bfloat16" and not has_bfloat16():
        with pytest.raises(UserError, match="Set cpu_precision to int8 or float32"):
            load(precision)
        return
    [rough] = (default if precision == "auto" else load(precision)).logits([LONG])
    assert not np.allclose(rough, exact, atol=1e-2)
    probabilities, symbols = (x.numpy() for x in torch.tensor(exact).softmax(-1).max(-1))
    clear = probabilities > 0.9  # a close call goes either way, by the kind of CPU
    assert (symbols[clear] != 0).mean() > 0.1  # so hearing only blanks would fail
    assert (rough.argmax(-1) == symbols)[clear].mean() > 0.95


@pytest.mark.parametrize(
    ("kind", "settings", "runner", "auto"),
    [
        ("Wav2Vec2", {}, OnnxCtc, "int8"),
        ("Wav2Vec2", {"conv_bias": True, "num_conv_pos_embeddings": 15}, OnnxCtc, "int8"),
        ("Wav2Vec2", LARGE_STYLE, OnnxCtc, "auto"),
        ("Hubert", {"feat_proj_layer_norm": False}, OnnxCtc, "int8"),
        ("Hubert", LARGE_STYLE, OnnxCtc, "auto"),
        ("Wav2Vec2", {"add_adapter": True}, Ctc, "auto"),
        ("Wav2Vec2", {"hidden_act": "relu"}, Ctc, "auto"),
        ("WavLM", {}, Ctc, "auto"),
    ],
)
def test_every_variant_gives_the_librarys_logits(tmp_path, kind, settings, runner, auto):
    model, ours = stand_in(tmp_path, kind, **settings), load("float32", tmp_path)
    assert type(ours) is runner and system_in("auto").for_model(tmp_path).cpu_precision == auto
    # Lengths on both sides of a frame's end, and of a chunk's.
    lengths = 1600, 10_319, 10_320, 10_639, 10_640, 33_333
    clips = [SPEECH[8000 : 8000 + samples] for samples in lengths]
    for clip, logits in zip(clips, ours.logits(clips), strict=True):
        np.testing.assert_allclose(logits, library_logits(model, clip), atol=2e-3)
    error = load("int8", tmp_path).logits(clips[-1:])[0] - logits
    assert 1e-4 < error.std() < 0.15 * logits.std()


@pytest.mark.parametrize("telephone", [False, True])
def test_the_front_end_in_int8_is_close_to_the_librarys(telephone):
    clip = soxr.resample(soxr.resample(LONG, 16_000, 8000), 8000, 16_000) if telephone else LONG
    clip = clip[:64_000] / clip.std()
    model = transformers.AutoModelForCTC.from_pretrained(PUBLISHED).wav2vec2
    ours = Convolutions(load_weights(PUBLISHED, "wav2vec2"), model.config.to_dict(), int8=True)
    with torch.no_grad():
        expected = model.feature_extractor(torch.tensor(clip[None]))[0].T
        expected, found = (
            model.feature_projection(x)[0] for x in (expected, torch.tensor(ours(clip)))
        )
    assert (found - expected).std() < 0.1 * expected.std()


def test_words_after_a_long_pause_keep_their_times(default):
    noise = np.random.default_rng(0).normal(0, SPEECH.std() / 300, 48_000).astype(np.float32)
    clip = np.concatenate([noise, SPEECH[:48_000], noise])
    [rough], [precise] = (model.logits([clip]) for model in (default, load("float32")))
    assert rough.shape == precise.shape and len(np.unique(rough, axis=0)) < 0.6 * len(rough)
    rough, precise = (np.flatnonzero(logits.argmax(-1) > 4) for logits in (rough, precise))
    assert rough[[0, -1]] == pytest.approx(precise[[0, -1]], abs=2)


def test_cut_off_weights_are_named(tmp_path):
    stand_in(tmp_path)
    os.truncate(tmp_path / "model.safetensors", 20_000)
    with pytest.raises(UserError, match=r"model\.safetensors cannot be read"):
        load("auto", tmp_path)


def test_each_turn_gets_its_own_emissions_from_a_batch():
    aligner = Aligner(system_in("int8"), PUBLISHED, "cpu")
    track = {"call": "1", "side": "A", "audio": "speech.wav", "channel": None}
    turns = [
        track | {"start": start, "end": end} for start, end in [(0, 1), (1, 3), (3, 4), (0, 1)]
    ]
    together = aligner.analyse_call(turns)[0]
    assert together == [aligner.analyse_call([turn])[0][0] for turn in turns]
    assert len({row["emissions"] for row in together}) == 3


def test_what_was_cached_under_the_float32_default_is_used(tmp_path, monkeypatch):
    stand_in(tmp_path / "model")
    model, cache = FetchedModel(id=MODEL, revision="1", path=tmp_path / "model"), tmp_path / "cache"
    turn = {"call": "1", "side": "A", "position": 0, "start": 0.0, "end": 2.0}
    turns = pl.DataFrame([turn | {"audio": "speech.wav", "channel": None}])
    turns = turns.cast({"position": pl.Int32})

    def transcribed(precision):
        transcriber = ModelTranscriber(system_in(precision), model, "cpu")
        table, _ = transcribe_calls(turns, transcriber, cache, "")
        return table, "_recogniser" in vars(transcriber)

    def analysed():
        analyser = acoustic_analysis.AcousticAnalyser(model, "cpu", cache)
        return analyser.analyse(turns, "")[0], "aligner" in vars(analyser)

    with monkeypatch.context() as as_released:
        as_released.setattr(TransformersSystem, "for_model", lambda self, folder: self)
        (sounds, listened), (words, _) = analysed(), transcribed("float32")
    assert listened
    for (now, loaded), before in (analysed(), sounds), (transcribed("auto"), words):
        assert now.equals(before) and not loaded
    assert transcribed("int8")[1]  # which is asked for by name


@pytest.mark.parametrize("bias", [False, True])
def test_a_loud_frame_costs_the_quiet_ones_no_precision(bias):
    torch.manual_seed(0)
    linear, frames = torch.nn.Linear(256, 64, bias), torch.randn(1, 4, 256)
    frames *= torch.tensor([0, 1e-2, 1, 1e3])[:, None]
    errors = (Int8Linear(linear)(frames) - linear(frames)).norm(dim=-1)
    assert (errors <= 0.02 * (frames @ linear.weight.T).norm(dim=-1)).all()


def test_a_layer_norm_model_is_batched_under_a_mask(tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(PUBLISHED)
    ours = Ctc(
        stand_in(tmp_path, **LARGE_STYLE), transformers.Wav2Vec2FeatureExtractor(), tokenizer
    )
    for batched, alone in zip(ours.batch_logits(CLIPS), ours.logits(CLIPS), strict=True):
        np.testing.assert_allclose(batched, alone, atol=1e-3)
