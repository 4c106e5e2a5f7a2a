"""Programs that were written against release 0.1.0's documented names keep working."""

import pkgutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import talkprint
from talkprint.asr import BACKENDS, Backend
from talkprint.asr.model_transcriber import ModelTranscriber
from talkprint.attribution import KINDS, Kind
from talkprint.attribution.embedding import load_encoder
from talkprint.config import Settings
from talkprint.corpus import FORMATS
from talkprint.corpus.model import ListedCall
from talkprint.planning.plan import Plan
from talkprint.pretrained.records import FetchedModel
from talkprint.storage.files import digest

LEAST = {"study": "s", "corpus": {"format": "demo"}}
DOCUMENTED = """
cli:main home:WORKFLOW config:Settings corpus:Format corpus:FORMATS transcripts:READERS
asr:BACKENDS asr.recogniser:Recogniser asr.recogniser:Word attribution:KINDS
attribution.models:Encoder attribution.models:Embedding
""".split()


def test_every_documented_name_is_at_its_old_path():
    assert {"Score", "UserError", "load_tables", "read_transcripts", "score"} <= {
        *talkprint.__all__
    }
    for name in [*(f"talkprint.{n}" for n in DOCUMENTED + talkprint.__all__)]:
        assert pkgutil.resolve_name(name) is not None
    assert (pkgutil.resolve_name("talkprint.home:WORKFLOW") / "profiles/slurm").is_dir()


@pytest.mark.parametrize("name", ["whisper", "mine"])
def test_a_backend_is_registered_with_the_old_record(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "my_backend", SimpleNamespace(load=lambda *given: given))
    monkeypatch.setitem(BACKENDS, name, Backend("my_backend", {"cpu": "torch"}, {"cpu": "f32"}, 7))
    keys = {"context": "full"} if name == "whisper" else {}
    systems = {"a": {"backend": name, "model": "a/b", **keys}}
    system = Settings.model_validate(LEAST | {"systems": systems}).systems["a"]
    assert BACKENDS[name].load(system, Path("m"), "cpu") == (system, Path("m"), "cpu", "f32")


def test_a_corpus_format_and_a_kind_of_model_are_registered_by_module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = SimpleNamespace(
        source_files=lambda path: [],
        list_calls=lambda path: [ListedCall(call="only")],
        load=lambda folder, device: "my encoder",
    )
    monkeypatch.setitem(sys.modules, "mine", module)
    monkeypatch.setitem(FORMATS, "mine", "mine")
    monkeypatch.setitem(KINDS, "sentence", Kind("mine", "analysis"))
    plan = Plan(Settings(study="s", corpus={"format": "mine", "path": "."}), "cpu")
    assert [call.call for call in plan.calls] == ["only"]
    assert load_encoder("sentence", None, "cpu") == "my encoder"


COMMON = {"mode": "packed", "language": "en", "beam_size": 1, "revision": "1", "temperature": 0}
TRANSDUCER = {"search": "greedy", "tokens": "tokens.txt", "recipe": 1}
RELEASED_CACHE_SETTINGS = {
    "whisper": {"precision": "int8", "recipe": 2},
    "transformers": {"precision": "float32", "recipe": 1},
    "speechbrain": {"precision": "float32", "recipe": 1},
    "sherpa-onnx": TRANSDUCER
    | {"precision": "as exported", "beam_size": 4}
    | {part: f"{part}*.onnx" for part in ("encoder", "decoder", "joiner")},
    "icefall": TRANSDUCER
    | {"precision": "float32", "keep_unk": False, "checkpoint": "jit_script.pt"}
    | {"beam": 20.0, "max_contexts": 8, "max_states": 64},
}


@pytest.mark.parametrize("backend", RELEASED_CACHE_SETTINGS)
def test_a_backend_reads_the_released_cache_key(backend):
    class WithNewKey(BACKENDS[backend].settings):
        new_key: int = 1

    def keys(**values):
        system = WithNewKey(backend=backend, model="m", **values)
        made = ModelTranscriber(system, FetchedModel(id="m", revision="1", path="."), "cpu")
        return [made.settings, *made.earlier_settings]

    released = {"backend": backend} | COMMON | RELEASED_CACHE_SETTINGS[backend]
    assert released in keys() and digest(released) in map(digest, keys())  # 20 and 20.0 hash apart
    assert keys(new_key=2) == [key | {"new_key": 2} for key in keys()]
