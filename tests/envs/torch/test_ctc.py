import os
from pathlib import Path

import numpy as np
import pytest
import torch
from talkprint.asr import BACKENDS
from talkprint.asr.transformers_ctc import Ctc
from talkprint.audio import read_channel
from talkprint.config import TransformersSystem
from talkprint.hub import ModelSource
from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2ForCTC

SYSTEM = TransformersSystem(backend="transformers", model="facebook/wav2vec2-base-960h")
SPEECH = read_channel(Path("speech.wav"), None, 16_000)
CLIPS = [SPEECH[:16_000], SPEECH[:80_000]]


@pytest.fixture(scope="module")
def wav2vec2():
    folder = Path(os.environ["TALKPRINT_HOME"], "models", ModelSource(id=SYSTEM.model).key, "files")
    return BACKENDS["transformers"].load(SYSTEM, folder, "cpu")


def test_the_text_is_that_of_the_librarys_own_decoder(wav2vec2):
    expected = wav2vec2.tokenizer.decode(wav2vec2.logits(CLIPS[1:])[0].argmax(-1))
    assert [word.text for word in wav2vec2.decode(CLIPS[1:])[0]] == expected.split() != []


def test_two_milliseconds_give_no_words_and_no_error(wav2vec2):
    assert wav2vec2.decode([np.zeros(32, np.float32)]) == [[]]


def test_a_group_norm_model_hears_the_same_in_any_batch(wav2vec2):
    alone = [wav2vec2.decode([clip])[0] for clip in CLIPS]
    assert wav2vec2.decode(CLIPS) == alone == wav2vec2.decode(CLIPS[::-1])[::-1]


def test_a_layer_norm_model_is_batched_under_a_mask():
    torch.manual_seed(0)
    config = Wav2Vec2Config(
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        conv_dim=[16] * 7,
        feat_extract_norm="layer",
        do_stable_layer_norm=True,
    )
    stand_in = Ctc(Wav2Vec2ForCTC(config).eval(), Wav2Vec2FeatureExtractor(), None)
    for clip, batched in zip(CLIPS, stand_in.logits(CLIPS), strict=True):
        torch.testing.assert_close(batched, stand_in.logits([clip])[0], atol=1e-4, rtol=0)
