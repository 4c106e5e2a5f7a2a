"""The signal libraries and the language model."""

import os
import shutil
from pathlib import Path

import kaldi_native_fbank as kaldi
import numpy as np
import pytest
import torch
import transformers
from talkprint.audio import read_channel
from talkprint.pretrained.networks import llama
from talkprint.pretrained.records import ModelSource
from talkprint.quality import signal
from talkprint.quality.language_model import LanguageModel

KEY = ModelSource(id="HuggingFaceTB/SmolLM2-135M").key
SMOL = Path(os.environ["TALKPRINT_HOME"], "models", KEY, "files")


def test_a_tone_has_its_pitch_and_energy_where_it_sounds():
    tone = 0.1 * np.sin(2 * np.pi * 200 * np.arange(8000) / 16_000)
    found = signal.analyse(np.concatenate([np.zeros(8000), tone]).astype(np.float32), 16_000)
    assert len(found["energy"]) == len(found["pitch"]) == 99 and len(found["mfcc"]) == 12
    assert not found["pitch"][:45].any() and not found["energy"][:45].any()
    assert found["pitch"][55:95] == pytest.approx(200, abs=1)
    assert found["energy"][55:] == pytest.approx(np.log(320 * (0.1 * 2**15) ** 2 / 2), abs=0.01)


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050])
def test_cepstra_and_energy_are_kaldis(rate):
    speech = read_channel(Path("speech.wav"), None, rate)[: 6 * rate] + np.float32(0.01)
    options = kaldi.MfccOptions()
    options.energy_floor, framing = 1, options.frame_opts
    framing.samp_freq, framing.frame_length_ms, framing.dither = rate, 20, 0
    speech += np.random.default_rng(0).normal(0, 1e-4, len(speech)).astype(np.float32)
    extractor = kaldi.OnlineMfcc(options)
    extractor.accept_waveform(rate, (speech * 2**15).tolist())
    extractor.input_finished()
    frames = np.stack([extractor.get_frame(n) for n in range(extractor.num_frames_ready)])
    found = signal.analyse(speech, rate)
    np.testing.assert_allclose(found["energy"], frames[:, 0], atol=1e-3)
    np.testing.assert_allclose(found["mfcc"], frames[:, 1:].mean(axis=0), atol=1e-2)


def test_hushing_the_pauses_changes_no_pitch(monkeypatch):
    speech = read_channel(Path("speech.wav"), None, 16_000)[:96_000]
    speech += 0.004 * abs(speech).max() * np.sin(np.arange(len(speech)) / 20, dtype=np.float32)
    found = signal.analyse(speech, 16_000)["pitch"]
    monkeypatch.setattr(signal, "FAINT", 0)
    np.testing.assert_allclose(found, signal.analyse(speech, 16_000)["pitch"], atol=0.01)


@pytest.mark.parametrize("samples", [0, 1, 399, 16_000])
def test_silence_of_any_length_has_values(samples):
    found = signal.analyse(np.zeros(samples, np.float32), 16_000)
    assert all(len(values) and np.isfinite(values).all() for values in found.values())


def test_surprisal_is_the_models_own_loss():
    turns = ["then i saw a xylophone".split(), [], "saw a then i".split(), ["again"] * 70]
    fluent, empty, jumbled, loop = LanguageModel("", SMOL).score(turns, "")
    ids = transformers.AutoTokenizer.from_pretrained(SMOL).encode(
        "<|endoftext|>Then I saw a xylophone", return_tensors="pt"
    )
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOL).float()
    loss = model(ids, labels=ids).loss.item()
    assert sum(fluent.words) == pytest.approx(loss * (ids.shape[1] - 1), abs=0.05)
    assert [len(turn.words) for turn in (fluent, empty, loop)] == [5, 0, 70]
    assert fluent.end < jumbled.end


@pytest.mark.parametrize("tied", [False, True])
def test_a_small_llama_scores_as_its_library_does(tmp_path, monkeypatch, tied):
    for file in SMOL.glob("tokenizer*.json"):
        shutil.copy(file, tmp_path)
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=49152,
        hidden_size=64,
        intermediate_size=48,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2 if tied else 4,
        attention_bias=not tied,
        tie_word_embeddings=tied,
        initializer_range=0.2,
    )
    transformers.LlamaForCausalLM(config).save_pretrained(tmp_path)
    turns = [text.split() for text in ("yes", "i said <|endoftext|> twice", "no " * 70, "yes")]
    turns += [text.split() for text in ("yes i said", "i said no", "i said", "no i said no")]
    assert llama.can_run(tmp_path)
    ours = LanguageModel("", tmp_path).score(turns, "")
    monkeypatch.setattr(llama, "can_run", lambda folder: False)
    library = LanguageModel("", tmp_path)
    for turn, found in zip(turns, ours, strict=True):
        [alone] = library.score([turn], "")
        assert [*found.words, found.end] == pytest.approx([*alone.words, alone.end], abs=0.011)
