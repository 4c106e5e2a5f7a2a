"""The real library, on the stand-ins of scripted_onnx.py, which lie in the working directory."""

import inspect
import shutil
from pathlib import Path

import numpy as np
import pytest
from sherpa_onnx import OfflineRecognizer
from talkprint.asr.backends.sherpa import BACKEND, SherpaSystem, loading
from talkprint.asr.backends.sherpa.families import FAMILIES
from talkprint.asr.timed_text import UntimedText
from talkprint.errors import UserError

STAND_INS = Path("stand-ins").absolute()
RATE = 16_000
SOUND = (np.sin(np.arange(30 * RATE) / 5) * np.sin(np.arange(30 * RATE) / 2000) / 3).astype("f")
# The start of GREEN, by each family's length of frame.
STARTS = {"nemo-transducer": 0, "nemo-transducer.tdt": 0.16, "nemo-ctc": 0.32}
STARTS |= {"zipformer-ctc": 0.16, "wenet-ctc": 0.16, "sense-voice": 0.24}


def load(folder, study_language="en", **keys):
    system = SherpaSystem(backend="sherpa-onnx", model=folder.name, **keys)
    return BACKEND.load(system.in_language(study_language).for_model(folder), folder, "cpu")


@pytest.mark.parametrize("name", [*STARTS, "paraformer", "moonshine", "canary", "whisper"])
def test_each_family_is_recognised_and_heard(name):
    [words] = load(STAND_INS / name).decode([SOUND[: 2 * RATE]])
    if name in STARTS:
        assert [word.text for word in words] == ["RED", "GREEN"]
        assert words[1].start == pytest.approx(STARTS[name])
    else:
        assert words == [UntimedText("RED GREEN", 0, 2, None)]


def test_a_transducer_with_durations_gives_ends_and_confidences():
    [[_, green]] = load(STAND_INS / "nemo-transducer.tdt").decode([SOUND[:RATE]])
    assert green.end == pytest.approx(0.48) and 0.99 < green.confidence < 1


@pytest.mark.parametrize("name", ["canary", "whisper"])
def test_the_studys_language_reaches_the_model_and_an_unknown_one_is_refused(name):
    [[heard]] = load(STAND_INS / name, "de-AT").decode([SOUND[:RATE]])
    assert heard.text == "GREEN"
    with pytest.raises(UserError, match=r"language.*\bsw\b"):
        load(STAND_INS / name, "sw")


def test_whisper_is_given_neither_silence_nor_more_than_it_takes():
    [both_halves], silence, blip = load(STAND_INS / "whisper").decode(
        [SOUND, 0 * SOUND, SOUND[:32]]
    )
    assert both_halves.text == "RED GREEN RED GREEN" and silence == blip == []


@pytest.mark.parametrize(
    ("damage", "keys", "said"),
    [
        (lambda folder: (folder / "joiner.int8.onnx").unlink(), {}, "joiner.* matches no file"),
        (lambda folder: (folder / "decoder.int8.onnx").write_text("cut off"), {}, "cannot run"),
        (lambda folder: (folder / "encoder.int8.onnx").write_text(""), {}, "cannot run"),
        (lambda folder: (folder / "tokens.txt").write_text("a 0\n"), {}, "tokens.txt"),
        (lambda folder: None, {"family": "zipformer"}, "'vocab_size' does not exist"),
        (lambda folder: None, {"family": "whisper"}, "as a whisper model"),
        (lambda folder: None, {"family": "canary", "search": "modified-beam"}, "for transducers"),
    ],
)
def test_a_bad_model_is_an_error_and_does_not_end_the_process(tmp_path, damage, keys, said):
    damage(folder := shutil.copytree(STAND_INS / "nemo-transducer", tmp_path / "broken"))
    with pytest.raises(UserError, match=said) as error:
        load(folder, **keys)
    assert "broken" in str(error.value) and "Traceback" not in str(error.value)


def test_a_token_that_the_list_lacks_is_an_error(tmp_path):
    folder = shutil.copytree(STAND_INS / "zipformer", tmp_path / "broken")
    (folder / "tokens.txt").write_text((folder / "tokens.txt").read_text().replace("▁BLUE 5\n", ""))
    blue = np.sin(2 * np.pi * 1700 * np.arange(RATE) / RATE, dtype=np.float32) / 3
    with pytest.raises(UserError, match="broken wrote a token that its tokens file lacks"):
        load(folder).decode([blue])


def test_the_table_has_every_family_of_the_library_with_its_arguments(tmp_path):
    offered = {name for name in dir(OfflineRecognizer) if name.startswith("from_")}
    assert offered == {f"from_{family.factory}" for family in FAMILIES.values()}
    for name, family in FAMILIES.items():
        for pattern in family.files.values():
            (file := tmp_path / name / pattern.replace("*", "")).parent.mkdir(
                exist_ok=True, parents=True
            )
            file.write_text("<|en|>")
        system = SherpaSystem(backend="sherpa-onnx", model=name)
        factory = getattr(OfflineRecognizer, f"from_{family.factory}")
        inspect.signature(factory).bind(**loading._arguments(system, name, tmp_path / name))
