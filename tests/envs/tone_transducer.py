"""A stand-in for icefall's TorchScript transducers, which hears tones. It suits torch 1.13 too."""

from typing import Tuple  # noqa: UP035 (old TorchScript needs it)

import torch
from tone_pieces import encoder_weights, penalties


class Encoder(torch.nn.Module):
    def __init__(self, pieces):
        super().__init__()
        self.weights, self.bias = map(torch.from_numpy, encoder_weights(pieces))

    def forward(self, features, feature_lengths) -> Tuple[torch.Tensor, torch.Tensor]:  # noqa: UP006
        assert int(feature_lengths.min()) >= 9, "too short for the subsampling"
        lengths = torch.div(feature_lengths - 7, 2, rounding_mode="floor") + 1
        frames = features[:, 3::4] @ self.weights + self.bias
        return frames, torch.div(lengths, 2, rounding_mode="floor")


class Decoder(torch.nn.Module):
    def __init__(self, pieces):
        super().__init__()
        self.blank_id, self.context_size, self.vocab_size = 0, 2, len(pieces)
        self.penalties = torch.from_numpy(penalties(pieces))

    def forward(self, y, need_pad: bool = True):
        assert not need_pad
        return self.penalties[y[:, -1:]]


class Joiner(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder_proj, self.decoder_proj = torch.nn.Identity(), torch.nn.Identity()

    def forward(self, encoder_out, decoder_out, project_input: bool = True):
        assert encoder_out.dim() == decoder_out.dim()
        return encoder_out + decoder_out


class Transducer(torch.nn.Module):
    def __init__(self, pieces):
        super().__init__()
        self.encoder, self.decoder, self.joiner = Encoder(pieces), Decoder(pieces), Joiner()
