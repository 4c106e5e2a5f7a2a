"""tests/envs/torch/ compares whole networks with their libraries."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from talkprint.pretrained.batches import equal_batches
from talkprint.pretrained.networks import environment_for
from talkprint.pretrained.networks.graph import quantised
from talkprint.pretrained.networks.pauses import thinned
from talkprint.pretrained.networks.split_layer import CHANNEL_STEP, telling_channels

SBERT = "sentence-transformers/all-MiniLM-L12-v2"
VALUES = st.floats(-50, 50, width=32)


@settings(derandomize=True, deadline=None)
@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=VALUES))
def test_no_input_saturates_a_cpu_that_adds_pairs_in_16_bits(weight):
    weight = weight if weight.shape[1] > 1 else weight.repeat(2, axis=1)
    whole, steps = quantised(weight)
    assert (abs(whole * steps[:, None] - weight) <= 0.501 * steps[:, None]).all()
    pairs = np.pad(whole.astype(int), ((0, 0), (0, whole.shape[1] % 2))).reshape(-1, 2)
    assert abs(pairs @ [[255, 255, 0], [255, 0, 255]]).max() < 2**15


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("a", max_size=12)))
def test_equal_batches_hold_everything_once_with_no_padding(texts):
    batches = equal_batches(texts, 10)
    assert sorted(n for batch in batches for n in batch) == list(range(len(texts)))
    for batch in batches:
        [length] = {len(texts[n]) for n in batch}
        assert len(batch) == 1 or len(batch) * length <= 10


def noise_at(*decibels):
    """Return 50 frames of 320 samples at each level."""
    gains = np.repeat(10 ** (np.array(decibels) / 20), 50 * 320)
    return (np.random.default_rng(0).standard_normal(len(gains)) * gains).astype(np.float32)


def test_a_pause_is_thinned_but_a_soft_voice_is_not():
    kept, stand_ins = thinned(noise_at(-60, 0, -60, -40), 200, 320)
    assert {*range(46, 104), *range(146, 200)} <= set(kept)
    assert len(kept) < 140
    assert abs(kept[stand_ins] - np.arange(200)).max() == 2
    assert (stand_ins[kept] == np.arange(len(kept))).all()


def test_nothing_is_thinned_without_a_clear_contrast():
    for samples in noise_at(-15, 0, -15), noise_at(-60), np.zeros(1600, np.float32):
        frames = len(samples) // 320 - 1
        assert list(thinned(samples, frames, 320)[0]) == list(range(frames))


def test_the_chosen_channels_predict_all_that_have_an_effect():
    rng = np.random.default_rng(0)
    mixtures = rng.standard_normal((500, 40)) @ rng.standard_normal((40, 100))
    channels = np.column_stack([mixtures, rng.standard_normal((500, 50))])
    chosen = telling_channels(channels.T @ channels, np.repeat([1.0, 0.0], [100, 50]))
    assert len(set(chosen)) == len(chosen) < 40 + CHANNEL_STEP
    weights, *_ = np.linalg.lstsq(channels[:, chosen], mixtures)
    np.testing.assert_allclose(channels[:, chosen] @ weights, mixtures, atol=1e-6)


def test_only_the_published_model_on_a_cpu_is_sure_to_need_no_torch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert environment_for(SBERT) == "whisper"
    assert environment_for(SBERT, "cuda") == environment_for(SBERT, "cpu", "v1") == "torch"
    (tmp_path / SBERT).mkdir(parents=True)
    assert environment_for(SBERT) == "torch"
