import pytest
from support import ROOT
from talkprint.engine.environments import built_environment, environment_file


@pytest.mark.slow
def test_a_model_is_converted_to_the_same_bytes_as_by_the_librarys_converter(run_in, tmp_path):
    whisper = built_environment(environment_file("whisper"))
    for package in whisper.glob("lib/python3.11/site-packages/ctranslate2*"):
        (tmp_path / package.name).symlink_to(package)
    script = ROOT / "tests/envs/check_conversion.py"
    assert run_in("torch", script, folder=tmp_path, path=[tmp_path]).count(" agrees") == 3
