"""A job that wants a GPU and has none says so before it loads its model."""

import pytest
from talkprint.anonymization.rewriter import Rewriter
from talkprint.attribution.embedding import load_encoder
from talkprint.errors import UserError
from talkprint.pretrained.records import FetchedModel

LOADERS = {
    "rewriter": lambda folder: Rewriter(FetchedModel(id="m", revision="1", path=folder), "cuda"),
    "sentence": lambda folder: load_encoder("sentence", folder, "cuda"),
    "luar": lambda folder: load_encoder("luar", folder, "cuda"),
}


@pytest.mark.parametrize("name", LOADERS)
def test_the_message_names_the_missing_card(name, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(UserError, match="this job sees no GPU"):
        LOADERS[name](tmp_path)
