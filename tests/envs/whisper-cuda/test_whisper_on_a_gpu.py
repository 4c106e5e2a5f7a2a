"""Whisper base on a GPU, against CTranslate2's own search on the CPU in float32."""

import os
from pathlib import Path

import numpy as np
import pytest
from talkprint.asr.backends.whisper import WhisperSystem, decoder
from talkprint.asr.backends.whisper.beam import BeamSearch
from talkprint.asr.backends.whisper.conversion import convert
from talkprint.audio import read_channel
from talkprint.pretrained.records import ModelSource

RATE = 16_000
BASE = ModelSource(id="openai/whisper-base")
SPEECH = read_channel(Path("speech.wav"), None, RATE)
CLIPS = [SPEECH[: 6 * RATE], SPEECH[6 * RATE : 18 * RATE], SPEECH[18 * RATE : 21 * RATE]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    original = Path(os.environ["TALKPRINT_HOME"], "models", BASE.key, "files")
    convert(original, converted := tmp_path_factory.mktemp("base") / "converted")
    return converted


def load(folder, precision="float16", **keys):
    system = WhisperSystem(backend="whisper", model=BASE.id, **keys)
    return decoder.load(system, folder, "cuda", precision)


@pytest.mark.parametrize(("precision", "beam"), [("float16", 1), ("float32", 1), ("float16", 3)])
def test_tokens_times_and_probabilities_are_those_of_the_cpu(folder, precision, beam):
    whisper = load(folder, precision, beam_size=beam)
    windows = list(map(whisper.prepare, CLIPS))
    expected = BeamSearch(folder, whisper._search._rules, beam, "cpu", "float32")(windows)
    pairs = zip(whisper._search(windows), expected, strict=True)
    same = [(own, other) for own, other in pairs if own.tokens == other.tokens]
    assert sum(len(own.tokens) for own, _ in same) > 20  # float16 may change a doubtful token
    for own, other in same:
        assert np.mean(np.abs(np.subtract(own.bounds, other.bounds)) < 0.05) > 0.85
        assert np.mean(np.abs(np.subtract(own.probabilities, other.probabilities))) < 0.02


def test_a_full_batch_keeps_each_windows_words_in_their_place(folder):
    whisper = load(folder)
    windows = list(map(whisper.prepare, [*CLIPS, SPEECH[RATE : RATE + 1]]))
    alone = [{word.text for word in whisper.decode_prepared([w])[0]} for w in windows]
    together = whisper.decode_prepared(windows * (whisper.gpu_batch // len(windows)))
    for number, words in enumerate(together):
        if number % len(windows) < len(CLIPS):
            own = alone[number % len(windows)]
            assert len(own & {word.text for word in words}) > 0.7 * len(own)
