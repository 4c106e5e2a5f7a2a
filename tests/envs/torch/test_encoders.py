"""SBERT is the published model. The others are small random stand-ins of the published shapes."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from scipy.special import erf, softmax
from sentence_transformers import SentenceTransformer
from talkprint.attribution.embedding import embed_sides, load_encoder
from talkprint.attribution.models import sentence_onnx, sentence_torch
from talkprint.config.settings import KNOWN_MODELS
from talkprint.errors import UserError
from talkprint.pretrained.records import ModelSource
from tokenizers import ByteLevelBPETokenizer
from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

SIDE = ["Well, I think so.", "yeah", "we <mask> the <mask> again and again", "yeah"]
SBERT = Path(
    os.environ["TALKPRINT_HOME"],
    "models",
    ModelSource(id=KNOWN_MODELS["sbert"]["model"]).key,
    "files",
)


def embed(encoder, *sides):
    vectors, truncation = embed_sides(encoder, dict(enumerate(sides)), {}, "")
    return vectors.values, truncation


@pytest.fixture(scope="module")
def sbert():
    return load_encoder("sentence", SBERT, "cpu", int8=False)


def test_a_side_is_the_mean_of_its_utterances(sbert):
    peer = SentenceTransformer(str(SBERT)).encode(
        [text.replace("<mask>", "[MASK]") for text in SIDE]
    )
    values, _ = embed(sbert, SIDE, [])
    np.testing.assert_allclose(values, [peer.mean(axis=0), np.zeros(384)], atol=1e-5)


def test_int8_is_near_float32_and_the_same_in_any_batch(sbert):
    rough = load_encoder("sentence", SBERT, "cpu")
    sides = [[text] for text in (*SIDE, "YEAH", "no", "Well, we think not.")]
    values, exact = embed(rough, *sides)[0], embed(sbert, *sides)[0]
    assert 0.98 < (values * exact).sum(axis=1).min() < 0.9999
    np.testing.assert_array_equal(values, [embed(rough, side)[0][0] for side in sides])


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("1_Pooling/config", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}),
        ("1_Pooling/config", {"pooling_mode_max_tokens": True}),
        ("config", {"hidden_act": "relu"}),
        ("config_sentence_transformers", {"prompts": {"q": "ask: "}, "default_prompt_name": "q"}),
    ],
)
def test_a_variant_that_the_network_lacks_goes_through_the_library(tmp_path, file, change):
    shutil.copytree(SBERT, folder := tmp_path / "model", copy_function=os.symlink)
    settings = json.loads((path := folder / f"{file}.json").read_bytes())
    assert sentence_onnx.read_layout(folder)
    path.unlink()
    path.write_text(json.dumps(settings | change))
    assert not sentence_onnx.read_layout(folder)


def test_a_config_that_asks_for_bfloat16_changes_nothing(sbert, tmp_path):
    """StyleDistance's does."""
    shutil.copytree(SBERT, tmp_path / "model")
    config = tmp_path / "model/config.json"
    asked = {"dtype": "bfloat16", "torch_dtype": "bfloat16"}
    config.write_text(json.dumps(json.loads(config.read_bytes()) | asked))
    assert SentenceTransformer(str(config.parent))[0].auto_model.dtype == torch.bfloat16
    ours = sentence_torch.load(config.parent, "cpu")
    np.testing.assert_allclose(embed(ours, SIDE)[0], embed(sbert, SIDE)[0], atol=1e-5)


def test_the_last_turn_matters_and_truncated_tokens_are_counted(sbert):
    long = "word " * 200  # with its two special tokens, 74 tokens over the limit
    library = sentence_torch.load(SBERT, "cpu")
    np.testing.assert_allclose(embed(sbert, [long])[0], embed(library, [long])[0], atol=1e-5)
    assert embed(sbert, [long, *SIDE])[1] == embed(library, [long, *SIDE])[1]
    (one, two), truncation = embed(sbert, [long, "I agree."], [long, "No way!"])
    assert abs(one - two).max() > 0.01
    expected = {"token_limit": 128, "utterances_cut": 2, "tokens_cut": 148}
    assert truncation.items() >= expected.items()


@pytest.fixture
def roberta(tmp_path):
    bpe = ByteLevelBPETokenizer()
    bpe.train_from_iterator(
        SIDE, 300, 1, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    )
    bpe.save_model(str(tmp_path))
    tokenizer = RobertaTokenizer.from_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=128,
        num_attention_heads=2,
        num_hidden_layers=2,
        intermediate_size=48,
        max_position_embeddings=66,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
        initializer_range=0.2,
    )
    return RobertaModel(config).eval(), tokenizer


def test_a_checkpoint_shaped_like_cisr_and_styledistance_loads(roberta, tmp_path):
    model, tokenizer = roberta
    model.save_pretrained(tmp_path)
    modules = [("", "Transformer"), ("1_Pooling", "Pooling")]
    files = {
        "modules.json": [
            {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for n, (path, kind) in enumerate(modules)
        ],
        "sentence_bert_config.json": {"max_seq_length": 64, "do_lower_case": False},
        "1_Pooling/config.json": {
            "word_embedding_dimension": 128,
            "pooling_mode_mean_tokens": True,
        },
    }
    (tmp_path / "1_Pooling").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    weights = {name: value.numpy() for name, value in model.state_dict().items()}
    expected = np.mean([numpy_roberta(weights, tokenizer(text).input_ids) for text in SIDE], axis=0)
    np.testing.assert_allclose(
        embed(load_encoder("sentence", tmp_path, "cpu"), SIDE)[0][0], expected, atol=1e-4
    )


def numpy_roberta(weights, ids):
    """Return the mean of RoBERTa's last states for one unpadded text."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": 2 + np.arange(len(ids)), "token_type": 0}
    x = norm(
        sum(weights[f"embeddings.{kind}_embeddings.weight"][row] for kind, row in rows.items()),
        "embeddings",
    )
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        heads = (
            np.hsplit(dense(x, f"{layer}.attention.self.{part}"), 2)
            for part in ("query", "key", "value")
        )
        mixed = np.hstack([softmax(q @ k.T / 8, -1) @ v for q, k, v in zip(*heads, strict=True)])
        x = norm(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        x = norm(
            x + dense(wide * (1 + erf(wide / 2**0.5)) / 2, f"{layer}.output.dense"),
            f"{layer}.output",
        )
    return x.mean(axis=0)


@pytest.mark.parametrize("file", ["model.safetensors", "pytorch_model.bin"])
def test_luar_matches_a_numpy_forward_pass_and_runs_no_remote_code(roberta, tmp_path, file):
    model, tokenizer = roberta
    head = {"linear.weight": torch.randn(16, 128) / 10, "linear.bias": torch.randn(16)}
    state = {f"transformer.{name}": value for name, value in model.state_dict().items()} | head
    (save_file if file.endswith("safetensors") else torch.save)(state, tmp_path / file)
    remote = {"AutoConfig": "model.LUARConfig", "AutoModel": "model.LUAR"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "LUAR", "auto_map": remote}))
    (tmp_path / "model.py").write_text("raise SystemExit('remote code ran')")

    weights = {name: value.numpy() for name, value in model.state_dict().items()}
    episode = np.array([numpy_roberta(weights, tokenizer(text).input_ids) for text in SIDE])
    pooled = (softmax(episode @ episode.T / 128**0.5, -1) @ episode).max(axis=0)
    expected = head["linear.weight"].numpy() @ pooled + head["linear.bias"].numpy()
    values, _ = embed(load_encoder("luar", tmp_path, "cpu"), SIDE, ["another side"])
    np.testing.assert_allclose(values[0], expected, atol=1e-4)


def test_another_model_is_not_taken_for_luar():
    with pytest.raises(UserError, match="did not load as LUAR"):
        load_encoder("luar", SBERT, "cpu")
