"""Linear layers that multiply in 8-bit integers, for CTC models that only torch can run."""

import torch

# Weights get 7 bits: with 8, the sums overflow on CPUs that lack VNNI.
WEIGHT_STEPS, INPUT_STEPS, INPUT_ZERO, TINY = 63, 127, 128, 1e-12


def quantise(part: torch.nn.Module) -> None:
    for module in list(part.modules()):
        for name, child in module.named_children():
            if type(child) is torch.nn.Linear:
                setattr(module, name, Int8Linear(child))


class Int8Linear(torch.nn.Module):
    """Each frame has a scale of its own. With one for the clip, a few loud frames cost words."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self._steps = self.weight.data.abs().amax(1).clamp(min=TINY) / WEIGHT_STEPS
        whole = (self.weight.data / self._steps[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(whole, None)
        self._zeros = torch.zeros(len(whole), dtype=torch.long)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        step = x.abs().amax(-1, keepdim=True).clamp_(min=TINY).div_(INPUT_STEPS)
        whole = (x / step).add_(INPUT_ZERO + 0.5).to(torch.uint8)
        weights = self._packed, self._steps, self._zeros, None
        y = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, INPUT_ZERO, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        return y.mul_(step) if self.bias is None else y.mul_(step).add_(self.bias)
