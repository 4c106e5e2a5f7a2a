"""Each model that runs through torch gives on a GPU what it gives on the CPU.

Whisper, wav2vec2 and SBERT are the published models. The others are stand-ins.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tiny_recognisers as tiny
import tones
import torch
import transformers as tf
from rapidfuzz.distance import Levenshtein
from safetensors.torch import save_file
from talkprint.anonymization.rewriter import Rewriter
from talkprint.asr import backend_of
from talkprint.asr.backends.speechbrain.decoder import SOURCE, open_model
from talkprint.asr.backends.transducers import IcefallSystem
from talkprint.asr.backends.transformers import TransformersSystem, loading
from talkprint.asr.decoding import Decoder
from talkprint.attribution.embedding import embed_sides, load_encoder
from talkprint.audio import read_channel
from talkprint.config.settings import KNOWN_MODELS
from talkprint.pretrained.records import FetchedModel, ModelSource
from talkprint.quality.aligner import Aligner

RATE, DEVICES = 16_000, ("cpu", "cuda")
WAV2VEC2, WHISPER = "facebook/wav2vec2-base-960h", "openai/whisper-base"
SPEECH = read_channel(Path("speech.wav"), None, RATE)
SPANS = [(0, 6), (6, 18), (18, 21)]
CLIPS = [SPEECH[start * RATE : end * RATE] for start, end in SPANS]
TRACK = {"call": "1", "side": "A", "audio": "speech.wav", "channel": None}
TURNS = [TRACK | {"start": start, "end": end} for start, end in SPANS]
SIDES = {1: ["say red", "green <mask> blue grey"], 2: ["red red red"]}


def published(model):
    return Path(os.environ["TALKPRINT_HOME"], "models", ModelSource(id=model).key, "files")


def system_of(model):
    return TransformersSystem(backend="transformers", model=str(model), cpu_precision="float32")


def recogniser(model, folder, device):
    return backend_of(system_of(model)).load(system_of(model), folder, device)


def assert_same_words(on_cpu, on_gpu):
    """float16 may change a doubtful word."""
    both = [[word for clip in clips for word in clip] for clips in (on_cpu, on_gpu)]
    same = Levenshtein.opcodes(*([word.text for word in words] for words in both))
    pairs = [
        (both[0][block.a + n], both[1][block.b + n])
        for block in same.as_matching_blocks()
        for n in range(block.size)
    ]
    assert len(pairs) > 0.9 * max(20, *map(len, both))
    assert np.median([abs(a.end - b.end) for a, b in pairs]) < 0.03
    assert np.median([abs(a.confidence - b.confidence) for a, b in pairs]) < 0.01


@pytest.mark.parametrize("model", [WAV2VEC2, WHISPER])
def test_a_published_recogniser_hears_the_same(model):
    assert_same_words(*(recogniser(model, published(model), d).decode(CLIPS) for d in DEVICES))


def test_a_batch_that_does_not_fit_is_halved():
    whisper = recogniser(WHISPER, published(WHISPER), "cuda")
    decoder = Decoder(whisper, packed=False, batch_size=64, device="cuda")
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(2e9 / torch.cuda.mem_get_info()[1])
    try:
        calls = dict(decoder.decode([TURNS[:1]] * 64))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert decoder.batch_size < 64 and len(calls) == 64
    assert all(len(call.turns[0]["words"]) > 3 for call in calls.values())


@pytest.mark.parametrize(
    "kind",
    [
        *([make] for make in (tiny.moonshine, tiny.speech2text, tiny.canary, tiny.parakeet_ctc)),
        *([make] for make in (tiny.qwen2_audio, tiny.granite)),
        *([tiny.parakeet, decoder] for decoder in ("RNNT", "TDT")),
    ],
    ids=lambda kind: "".join([kind[0].__name__, *kind[1:]]),
)
def test_another_architecture_hears_the_same(kind, tmp_path, monkeypatch):
    """Random weights magnify rounding, so the words are compared in float32."""
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    tiny.saved(tmp_path, *kind)
    clips = [SPEECH[RATE : 3 * RATE], SPEECH[3 * RATE : 4 * RATE]]
    on_cpu, on_gpu = (
        [[word.text for word in words] for words in model.decode(clips)]
        for model in (loading.load(system_of(tmp_path), tmp_path, d, "float32") for d in DEVICES)
    )
    assert on_cpu[0] and on_gpu == on_cpu
    assert recogniser(tmp_path, tmp_path, "cuda").decode(clips)[0]


@pytest.fixture(scope="module")
def stand_ins():
    subprocess.check_call([sys.executable, Path(__file__).parents[1] / "build_stand_ins.py"])


def test_icefall_hears_tones(stand_ins):
    system = IcefallSystem(backend="icefall", model="icefall")
    said = ["red green blue", "blue red"]
    model = backend_of(system).load(system, Path("icefall"), "cuda")
    heard = model.decode([tones.say(text, RATE) for text in said])
    assert [" ".join(word.text.lower() for word in words) for words in heard] == said


def test_speechbrain_hears_the_same(stand_ins, tmp_path):
    settings = Path("speechbrain/hyperparams.yaml")
    settings.write_text(settings.read_text().replace(WAV2VEC2, str(published(WAV2VEC2))))
    (tmp_path / SOURCE).symlink_to(settings.parent.absolute())
    assert_same_words(*(open_model("m", tmp_path, d, offline=True).decode(CLIPS) for d in DEVICES))


def test_the_aligner_hears_the_same():
    aligners = (Aligner(system_of(WAV2VEC2), published(WAV2VEC2), device) for device in DEVICES)
    both = [aligner.analyse_call(TURNS)[0] for aligner in aligners]
    texts = [" ".join(row["heard"] for row in rows) for rows in both]
    assert len(texts[0]) > 50 and Levenshtein.normalized_distance(*texts) < 0.02
    on_cpu, on_gpu = ([len(row["emissions"]) for row in rows] for rows in both)
    assert on_gpu == on_cpu


def assert_same_vectors(kind, folder, **options):
    encoders = (load_encoder(kind, folder, device, **options) for device in DEVICES)
    on_cpu, on_gpu = (embed_sides(encoder, SIDES, {}, "")[0].values for encoder in encoders)
    assert abs(on_cpu[0] - on_cpu[1]).max() > 0.01
    np.testing.assert_allclose(on_gpu, on_cpu, atol=1e-4)


def test_sbert_gives_the_same_vectors():
    assert_same_vectors("sentence", published(KNOWN_MODELS["sbert"]["model"]), int8=False)


def test_luar_gives_the_same_vectors(tmp_path):
    torch.manual_seed(0)
    config = tf.RobertaConfig(**tiny.SIZES | {"hidden_size": 64}, num_attention_heads=1)
    config.type_vocab_size = 1
    weights = {f"transformer.{n}": w for n, w in tf.RobertaModel(config).state_dict().items()}
    head = {"linear.weight": torch.randn(16, 64), "linear.bias": torch.randn(16)}
    save_file(weights | head, tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_text("{}")
    tiny.tokenizer(add_bos_token=True).save_pretrained(tmp_path)
    assert_same_vectors("luar", tmp_path)


@pytest.mark.parametrize("chats", [True, False])
def test_a_rewriter_gives_the_same_answers(chats, tmp_path):
    sizes = {"d_model": 16, "d_ff": 16, "num_layers": 1, "decoder_start_token_id": 2}

    def make():
        if chats:
            model = tf.LlamaForCausalLM(tf.LlamaConfig(**tiny.DECODER))
        else:
            model = tf.T5ForConditionalGeneration(tf.T5Config(**sizes, **tiny.IDS))
        return model, tiny.tokenizer(chat_template=tiny.CHAT)

    tiny.saved(tmp_path, make)
    model = FetchedModel(id="stand-in", revision="1", path=tmp_path)
    on_cpu, on_gpu = (dict(Rewriter(model, d).rewrite(SIDES[1])) for d in DEVICES)
    assert all(on_cpu.values()) and on_gpu == on_cpu
