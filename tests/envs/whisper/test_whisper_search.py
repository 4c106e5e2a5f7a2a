"""Whisper tiny's greedy search through ONNX Runtime, against CTranslate2 in float32."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from faster_whisper.feature_extractor import FeatureExtractor
from talkprint.asr.backends.whisper import WhisperSystem, decoder, greedy
from talkprint.asr.backends.whisper.beam import BeamSearch
from talkprint.asr.backends.whisper.conversion import convert
from talkprint.asr.backends.whisper.spectrogram import LogMel
from talkprint.audio import read_channel
from talkprint.errors import UserError
from talkprint.pretrained.records import ModelSource

RATE = 16_000
TINY = ModelSource(id="openai/whisper-tiny")
ORIGINAL = Path(os.environ["TALKPRINT_HOME"], "models", TINY.key, "files")
SPEECH = read_channel(Path("speech.wav"), None, RATE)
CLIPS = [SPEECH[: 6 * RATE], SPEECH[6 * RATE : 18 * RATE], SPEECH[18 * RATE : 21 * RATE]]


def load(folder, **keys):
    system = WhisperSystem(backend="whisper", model=TINY.id, **{"language": "en"} | keys)
    return decoder.load(system, folder, "cpu", "int8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    convert(ORIGINAL, converted := tmp_path_factory.mktemp("tiny") / "converted")
    return converted


@pytest.fixture(scope="module")
def whisper(folder):
    return load(folder)


@pytest.fixture(scope="module")
def windows(whisper):
    return [whisper.prepare(clip, longest=12) for clip in CLIPS]


@pytest.mark.parametrize("bands", [80, 128])
@pytest.mark.parametrize("samples", [1, 6 * RATE + 77, 30 * RATE])
def test_the_spectrogram_is_faster_whispers_of_the_padded_audio(bands, samples):
    clip = np.resize(SPEECH[RATE:], samples)
    expected = FeatureExtractor(bands)(np.pad(clip, (0, 31 * RATE - samples)))[:, :3000]
    found = LogMel(bands)(clip, 3000)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, expected, atol=2e-4)


def test_the_spectrogram_has_the_same_bits_on_any_number_of_threads():
    script = (
        "import sys, numpy; from talkprint.asr.backends.whisper.spectrogram import LogMel; "
        "noise = numpy.random.default_rng(0).random(400_000, 'float32'); "
        "sys.stdout.buffer.write(LogMel(80)(noise, 3000).tobytes())"
    )
    one, two = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | threads)
        for threads in ({"OMP_NUM_THREADS": "1"}, {"OMP_NUM_THREADS": "2"})
    )
    assert one == two


def test_tokens_times_and_probabilities_are_ctranslate2s(whisper, folder, windows):
    search = whisper._search
    expected = BeamSearch(folder, search._rules, 1, "cpu", "float32")(windows)
    pairs = list(zip(search(windows), expected, strict=True))
    same = [(own, other) for own, other in pairs if own.tokens == other.tokens]
    assert sum(len(own.tokens) for own, _ in same) > 20  # int8 may change a doubtful token
    for own, other in same:
        assert np.mean(np.abs(np.subtract(own.bounds, other.bounds)) < 0.05) > 0.85
        assert np.mean(np.abs(np.subtract(own.probabilities, other.probabilities))) < 0.05


def test_a_window_gives_the_same_words_in_any_batch_and_beside_any_context(whisper, windows):
    mixed = [windows[0], whisper.prepare(CLIPS[2]), *windows[1:]]
    alone = [whisper.decode_prepared([window])[0] for window in mixed]
    assert all(alone) and whisper.decode_prepared(mixed) == alone


def test_a_window_that_never_ends_is_cut_at_the_limit(whisper, windows, monkeypatch):
    monkeypatch.setattr(greedy, "MAX_TOKENS", 3)
    [cut] = whisper._search(windows[1:2])
    assert (len(cut.tokens), len(cut.probabilities), len(cut.bounds)) == (3, 3, 4)


def test_the_shortest_window_is_decoded(whisper):
    [words] = whisper.decode([SPEECH[RATE : RATE + 1]])
    assert all(0 <= word.start <= word.end <= 0.2 for word in words)


def test_a_gpus_batch_is_as_large_as_fits_in_eight_gigabytes(whisper):
    """Tiny's 6 heads score 1,500 steps by 1,500, and its 4 layers keep 2 by 1,500 by 384 values."""
    assert whisper.gpu_batch == 128  # of 36 MB each


def test_a_beam_goes_through_ctranslate2(folder, whisper):
    [wide], [narrow] = (w.decode(CLIPS[:1]) for w in (load(folder, beam_size=2), whisper))
    assert len({word.text for word in wide} & {word.text for word in narrow}) > 3


@pytest.mark.parametrize("language", ["yue", "xx"])  # only large-v3 knows the first
def test_a_language_that_the_model_lacks_is_refused(folder, language):
    with pytest.raises(UserError, match=f'does not know the language "{language}"'):
        load(folder, language=language)


@pytest.mark.parametrize(
    ("change", "said"),
    [({"model_type": "bert"}, "it is a bert model"), ({"encoder_layers": 5}, "has no encoder.lay")],
)
def test_what_is_no_whole_whisper_is_not_converted(tmp_path, change, said):
    shutil.copytree(ORIGINAL, copy := tmp_path / "original", copy_function=os.symlink)
    settings = json.loads((config := copy / "config.json").read_bytes())
    config.unlink()
    config.write_text(json.dumps(settings | change))
    with pytest.raises(ValueError, match=said):
        convert(copy, tmp_path / "converted")
