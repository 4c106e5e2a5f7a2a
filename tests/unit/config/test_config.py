import json
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from support import ROOT
from talkprint.asr import BACKENDS
from talkprint.config import Settings
from talkprint.config.loading import read_config, validate
from talkprint.engine.environments import environment_file
from talkprint.engine.runner import Request
from talkprint.errors import UserError

LEAST = {"study": "s", "corpus": {"format": "demo"}}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"sytems": {}}, 'sytems: unknown key. Did you mean "systems"?'),
        ({"trials": {"skip_turn": 1}}, 'trials.skip_turn: unknown key. Did you mean "skip_turns"?'),
        ({"systems": {"a": {"backend": "wisper"}}}, '"wisper" is unknown. Did you mean "whisper"?'),
        ({"systems": {"a": {"backend": "whisper"}}}, "systems.a.model: this key is missing"),
        ({"systems": {"a": {"backend": "simulated", "wer": 25}}}, "systems.a.wer: got 25"),
        ({"systems": {"Reference": {"backend": "simulated", "wer": 0}}}, "Rename that system"),
        ({"study": 412}, "Put it in quotes"),
        ({"study": "../up"}, "cannot name a folder"),
        ({"systems": {"a": {"backend": "whisper", "modle": "a/b"}}}, 'Did you mean "model"?'),
        (
            {"systems": {"a": {"backend": "whisper", "model": "a/b", "language": "English"}}},
            'systems.a.language: "English" is no language code',
        ),
        ({"models": ["sbrt"]}, 'Did you mean "sbert"?'),
        ({"models": ["sbert", "SBERT"]}, "listed twice"),
        ({"splits": {"val": 0.6}}, "exceed 1"),
    ],
)
def test_a_wrong_setting_is_named_with_its_fix(settings, expected):
    with pytest.raises(UserError) as error:
        validate(LEAST | settings)
    assert expected in str(error.value)


def test_a_repeated_key_does_not_drop_a_system(tmp_path):
    (tmp_path / "c.yaml").write_text("systems:\n  a: {wer: 1}\n  a: {wer: 2}\n")
    with pytest.raises(UserError, match=r'line 3: the key "a" appears twice. Join the two'):
        read_config(tmp_path / "c.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "c.yaml").write_text("study: s\r\ncorpus: {format: demo} # é\r\n", encoding)
    assert read_config(tmp_path / "c.yaml") == LEAST


@pytest.mark.parametrize("path", sorted((ROOT / "config").glob("*.yaml")), ids=lambda p: p.name)
def test_the_ready_studies_are_valid(path):
    assert validate(read_config(path)).systems


def test_the_schema_file_is_current():
    assert json.loads((ROOT / "config/schema.json").read_text()) == Settings.model_json_schema()


def test_a_study_replaces_the_demo_and_an_override_merges(tmp_path):
    (tmp_path / "c.yaml").write_text("study: s\ncorpus: {format: turns, path: a}")
    request = Request.of([tmp_path / "c.yaml"], tmp_path, ["corpus={path: b}"])
    assert request.values == {"study": "s", "corpus": {"format": "turns", "path": "b"}}


def test_ctranslate2_never_decodes_beside_torch():
    """The two load different CUDA libraries, and abort once decoding starts."""
    for name in BACKENDS["whisper"].environment.values():
        pins = yaml.safe_load(environment_file(name).read_text())["dependencies"][-1]["pip"]
        names = {pin.partition("==")[0] for pin in pins}
        assert "ctranslate2" in names and not {"torch", "transformers"} & names
    for name, backend in BACKENDS.items():
        imported = Path(find_spec(backend.module).origin).read_text()
        assert ("import ctranslate2" in imported) == (name == "whisper")
