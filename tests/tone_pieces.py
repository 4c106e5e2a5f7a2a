"""What the stand-in transducers share: a piece for each tone, and the mel band that hears it."""

import numpy as np
from tones import PITCHES

PIECES = ["<blk>", "<sos/eos>", "<unk>", "▁RED", "▁GREEN", "▁BLUE"]  # grey is heard as <unk>
TOKENS = "".join(f"{piece} {number}\n" for number, piece in enumerate(PIECES))


def encoder_weights(pieces):
    """A piece outscores the blank where its band's log energy is above 1."""
    mel = np.log1p(np.array([20, 7600, *PITCHES.values()]) / 700)
    bands = ((mel[2:] - mel[0]) / (mel[1] - mel[0]) * 81 - 1).round().astype(int)
    weights = np.zeros((80, len(pieces)), np.float32)
    weights[bands, [3, 4, 5, 2]] = 3
    return weights, np.array([0, -99, -3, -3, -3, -3], np.float32)


def penalties(pieces):
    """The last piece is not emitted again, however long its tone lasts."""
    return np.diag([0] + [-99] * (len(pieces) - 1)).astype(np.float32)
