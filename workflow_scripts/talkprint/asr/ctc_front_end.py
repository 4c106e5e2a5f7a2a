"""wav2vec2's convolutions as matrix products, which a CPU computes faster. The sums are equal."""

from typing import Any

import torch


class FrontEnd(torch.nn.Module):
    """Stands in for the feature encoder of a group-norm model, which takes one clip at a time."""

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
