"""Which files of a model for sherpa-onnx are fetched, and what stays as it was released."""

import pytest
from talkprint.config.loading import validate
from talkprint.errors import UserError
from talkprint.planning.plan import Plan
from talkprint.pretrained.download import _wanted
from tone_onnx import write_sherpa_model


def settings_of(language="en", **keys):
    systems = {"x": {"backend": "sherpa-onnx", "model": "a/b"} | keys}
    study = {"study": "s", "corpus": {"format": "demo"}, "language": language}
    return validate(study | {"systems": systems})


def source_of(**keys):
    return Plan(settings_of(**keys), "cpu").recogniser_sources["x"]


@pytest.mark.parametrize(
    ("needed", "spare", "keys"),
    [
        ("encoder.onnx encoder.weights decoder.onnx joiner.onnx", "encoder.int8.onnx", {}),
        ("tiny.en-encoder.onnx tiny.en-decoder.onnx", "tiny.en-decoder.int8.onnx", {}),
        ("encoder.int8.onnx encoder.int8.onnx.data decoder.int8.onnx", "", {}),
        ("preprocess.onnx encode.int8.onnx uncached_decode.onnx cached_decode.onnx", "", {}),
        ("encoder_model.ort decoder_model_merged.ort", "", {}),
        ("model.int8.onnx", "model.onnx", {"files": {"model": "model.int8.onnx"}}),
    ],
)
def test_only_the_files_of_the_models_layout_are_fetched(needed, spare, keys):
    wanted = [*needed.split(), "tokens.txt"]
    fetched = _wanted(source_of(**keys), [*wanted, *spare.split(), "README.md", "test_wavs/0.wav"])
    assert sorted(fetched) == sorted(wanted)


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_zipformer_keeps_its_released_folder_and_cache_key(tmp_path, language):
    system = settings_of(language, price_per_hour=1).systems["x"]
    assert source_of().key == "a-b-8ec28c39da"
    assert system.for_model(write_sherpa_model(tmp_path / "model")).cache_settings == {
        **{"backend": "sherpa-onnx", "mode": "packed", "language": "en", "beam_size": 4},
        **{"search": "greedy", "tokens": "tokens.txt"},
        **{part: f"{part}*.onnx" for part in ("encoder", "decoder", "joiner")},
    }


def test_a_model_that_does_not_say_what_it_is_needs_a_family(tmp_path):
    for name in ("model.onnx", "tokens.txt"):
        (tmp_path / name).write_text("no metadata")
    with pytest.raises(UserError, match="Set this system's family to one of: nemo-ctc, "):
        settings_of().systems["x"].family_in(tmp_path)
    assert settings_of(family="tdnn-ctc").systems["x"].family_in(tmp_path) == "tdnn-ctc"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"family": "sensevoice"}, 'Did you mean "sense-voice"'),
        ({"family": "canary", "joiner": "j.onnx"}, "Name only: encoder, decoder, tokens"),
    ],
)
def test_bad_keys_are_refused(keys, said):
    with pytest.raises(UserError, match=said):
        settings_of(**keys)
