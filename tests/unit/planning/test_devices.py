"""Cards are played by a stand-in for nvidia-smi, which answers queries as its manual says."""

import os
import sys
from types import SimpleNamespace

import pytest
import yaml
from talkprint.asr.backends.whisper import usable_precision
from talkprint.asr.model_transcriber import ModelTranscriber
from talkprint.config.loading import validate
from talkprint.engine.environments import environment_file
from talkprint.engine.startup import choose_device
from talkprint.planning.plan import Plan
from talkprint.pretrained.devices import TORCH, unusable_gpu
from talkprint.pretrained.records import FetchedModel

NVIDIA_SMI = """
import sys
fields = sys.argv[1].partition("=")[2].split(",")
if not CARDS:
    print("No devices were found"), sys.exit(6)
if "compute_cap" in fields and int(DRIVER[:3]) < 510:
    print('Field "compute_cap" is not a valid field to query.'), sys.exit(2)
for index, (name, capability) in enumerate(CARDS):
    card = dict(index=str(index), uuid=f"GPU-{index}f", name=name, compute_cap=capability)
    print(", ".join((card | {"driver_version": DRIVER})[field] for field in fields))
"""
P100, V100, H100 = ("Tesla P100", "6.0"), ("Tesla V100", "7.0"), ("NVIDIA H100", "9.0")
WHISPER = {"backend": "whisper", "model": "openai/whisper-tiny"}
CTC = {"backend": "transformers", "model": "facebook/wav2vec2-base-960h"}
FAST_BEAM = {"backend": "icefall", "model": "a/b", "search": "fast-beam"}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def equip(driver, *cards):
        program = tmp_path / "nvidia-smi"
        program.write_text(f"#!{sys.executable} -S\nDRIVER, CARDS = {driver, cards}{NVIDIA_SMI}")
        program.chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return equip


def study(system, **settings):
    return validate(
        {"study": "s", "corpus": {"format": "demo"}, "systems": {"x": system}} | settings
    )


@pytest.mark.parametrize(
    ("driver", "card", "system", "why"),
    [
        ("525.60.13", V100, WHISPER, None),
        ("535.104.05", H100, CTC, None),
        ("570.86.10", H100, WHISPER, None),
        ("535.104.05", H100, WHISPER, "it is 535.104.05, and the whisper backend needs 570"),
        ("580.65.06", P100, CTC, "Tesla P100 is too old: it has compute capability 6.0"),
        ("470.57.02", V100, CTC, "driver is too old: it is 470.57.02, and torch needs 525"),
    ],
)
def test_auto_uses_a_card_only_if_it_can(machine, capsys, driver, card, system, why):
    machine(driver, card)
    assert choose_device(study(system)) == ("cpu" if why else "cuda")
    said = capsys.readouterr().err
    assert why in said if why else not said


@pytest.mark.parametrize(
    ("visible", "device"),
    [("0", "cpu"), ("1,0", "cuda"), ("GPU-0f", "cpu"), ("", "cpu"), ("-1", "cpu"), (None, "cuda")],
)
def test_the_card_that_counts_is_the_one_that_cuda_takes(machine, monkeypatch, visible, device):
    machine("550.54.14", P100, V100)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert choose_device(study(CTC)) == device


@pytest.mark.parametrize(
    ("driver", "cards", "cause"),
    [
        ("550.54.14", [], "this job sees no GPU"),
        ("515.43.04", [V100], "driver is too old"),
        ("550.54.14", [P100], "P100 is too old"),
        ("550.54.14", [V100], "could not use the Tesla V100 under driver 550.54.14 (it is busy)"),
    ],
)
def test_a_job_tells_why_it_cannot_use_its_card(machine, driver, cards, cause):
    machine(driver, *cards)
    message = str(unusable_gpu(TORCH, RuntimeError("it is busy\nadvice on debugging")))
    assert cause in message and ("profile" in message) == (not cards)


@pytest.mark.parametrize(
    ("device", "system", "models", "expected"),
    [
        ("cpu", WHISPER, ["sbert"], {"whisper"}),
        ("cpu", WHISPER, ["cisr"], {"torch", "whisper"}),
        ("cpu", FAST_BEAM, ["pangrams"], {"k2"}),
        ("cpu", CTC | {"backend": "speechbrain"}, ["luar"], {"torch"}),
        ("cuda", WHISPER, ["pangrams"], {"whisper-cuda"}),
        ("cuda", WHISPER, ["sbert"], {"torch-cuda", "whisper-cuda"}),
        ("cuda", CTC, ["pangrams"], {"torch-cuda"}),
        ("cuda", FAST_BEAM, ["pangrams"], {"k2-cuda"}),
    ],
)
def test_a_study_has_one_torch_and_cuda_only_if_needed(device, system, models, expected):
    plan = Plan(study(system, models=models, experiments=["attribution"]), device)
    assert set(plan.environments) - {"piper"} == expected


def test_both_builds_of_torch_have_the_same_libraries():
    cpu, cuda = (
        yaml.safe_load(environment_file(name).read_text())["dependencies"]
        for name in ("torch", "torch-cuda")
    )
    assert cpu[-1] == cuda[-1]
    [version] = (pin.removeprefix("torch==") for pin in cpu[-1]["pip"] if pin.startswith("torch=="))
    assert f"pytorch={version}=cpu*" in cpu  # or pip would fetch PyPI's, with CUDA


@pytest.mark.parametrize(
    ("supported", "precision"),
    [({"float32", "int8", "float16"}, "float16"), ({"float32", "int8"}, "float32")],
)
def test_whisper_records_the_precision_that_it_loads_in(
    supported, precision, monkeypatch, tmp_path
):
    stand_ins = {
        "ctranslate2": SimpleNamespace(get_supported_compute_types=lambda device: supported),
        "talkprint.asr.backends.whisper.decoder": SimpleNamespace(load=lambda *given: given[-1]),
    }
    for name, module in stand_ins.items():
        monkeypatch.setitem(sys.modules, name, module)
    usable_precision.cache_clear()
    model = FetchedModel(id="a/b", revision="c", path=tmp_path)
    transcriber = ModelTranscriber(study(WHISPER).systems["x"], model, "cuda")
    assert transcriber.settings["precision"] == transcriber._recogniser == precision
    usable_precision.cache_clear()
