"""Any sentence-transformers model, such as SBERT, CISR and StyleDistance."""

from pathlib import Path

from talkprint.attribution.models import Encoder, sentence_onnx
from talkprint.config import Device


def load(folder: Path, device: Device, int8: bool) -> Encoder:
    if device == "cpu" and (layout := sentence_onnx.read_layout(folder)):
        return sentence_onnx.MeanOfUtterances(folder, layout, int8)
    from talkprint.attribution.models import sentence_torch

    return sentence_torch.load(folder, device)
