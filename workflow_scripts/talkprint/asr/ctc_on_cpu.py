"""Rearrange a wav2vec2 model so that a CPU computes the same sums faster."""

from typing import Any

import torch
from torch.nn.utils import parametrize


def speed_up(model: Any) -> None:
    base = model.base_model
    if getattr(model.config, "feat_extract_norm", None) == "group":
        base.feature_extractor = FrontEnd(base.feature_extractor)
    for module in list(base.modules()):
        if parametrize.is_parametrized(module, "weight"):  # or each clip works it out again
            parametrize.remove_parametrizations(module, "weight")
        for name, child in module.named_children():
            if type(child) is torch.nn.Linear and torch.backends.mkl.is_available():
                setattr(module, name, PackedLinear(child))


class PackedLinear(torch.nn.Module):
    """Has MKL lay out the weights once, which otherwise takes a fifth of a short clip's time."""

    USUAL_FRAMES = 200

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self._packed = torch.ops.mkl._mkl_reorder_linear_weight(self.weight.data, self.USUAL_FRAMES)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        rows = x.numel() // x.shape[-1]
        return torch.ops.mkl._mkl_linear(x, self._packed, self.weight, self.bias, rows)


class FrontEnd(torch.nn.Module):
    """The convolutions of a group-norm model as matrix products, for one clip at a time."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self._first, *self._others = encoder.conv_layers
        self._taps = [layer.conv.weight.permute(2, 1, 0).contiguous() for layer in self._others]

    def forward(self, clips: torch.Tensor) -> torch.Tensor:
        [samples] = clips
        frames = self._first.activation(self._normalised_first(samples))
        for layer, taps in zip(self._others, self._taps, strict=True):
            windows = frames.unfold(0, len(taps), layer.conv.stride[0])
            frames = torch.nn.functional.linear(windows[..., 0], taps[0].T, layer.conv.bias)
            for tap in range(1, len(taps)):
                frames.addmm_(windows[..., tap], taps[tap])
            frames = layer.activation(frames)
        return frames.T[None]

    def _normalised_first(self, samples: torch.Tensor) -> torch.Tensor:
        """Fold the norm into the filters: each one's variance follows from that of the samples."""
        conv, norm = self._first.conv, self._first.layer_norm
        patches = samples.unfold(0, conv.kernel_size[0], conv.stride[0]).double()
        patches, filters = patches - patches.mean(0), conv.weight[:, 0].double()
        variance = (filters @ (patches.T @ patches / len(patches)) * filters).sum(1)
        filters = filters * (norm.weight / (variance + norm.eps).sqrt())[:, None]
        return torch.nn.functional.linear(patches.float(), filters.float(), norm.bias)
