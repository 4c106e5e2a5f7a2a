"""Any sentence-transformers model, through its own library and torch."""

from pathlib import Path

from sentence_transformers import SentenceTransformer

from talkprint.attribution.models.batching import Rows, TorchEncoder
from talkprint.config import Device
from talkprint.errors import UserError
from talkprint.pretrained.devices import require_for_torch


class MeanOfUtterances(TorchEncoder):
    def __init__(self, model: SentenceTransformer, device: Device) -> None:
        self._model = model
        super().__init__(model.tokenizer, model.max_seq_length, self.encode([""]).shape[1], device)

    def encode(self, texts: list[str]) -> Rows:
        return self._model.encode(texts, batch_size=len(texts), show_progress_bar=False)

    def pool(self, utterances: Rows) -> Rows:
        return utterances.mean(axis=0)


def load(folder: Path, device: Device) -> MeanOfUtterances:
    require_for_torch(device)
    try:
        # Some configs, such as StyleDistance's, ask for bfloat16, which keeps only three digits.
        model = SentenceTransformer(
            str(folder), device=device, local_files_only=True, model_kwargs={"dtype": "float32"}
        )
    except (OSError, ValueError) as error:
        fix = "Give a sentence-transformers model."
        raise UserError(f"{folder} did not load ({error}). {fix}") from None
    return MeanOfUtterances(model, device)
