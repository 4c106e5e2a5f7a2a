"""What the tables call their rows and special sides. It is apart, as it needs no Polars."""

from typing import Any

MIXED = "mixed"  # the side name for words that have no speaker
CHANNEL = "channel-"  # side name prefix: a channel that is not yet matched to a speaker
SPEAKER = "speaker-"  # side name prefix: a voice that diarization found, likewise
OTHER = "other-"  # side name prefix: a speaker in the hypothesis who is not in the reference
SIDE = ["call", "side"]  # the key of a side, which is one speaker's part of one call
TURN = [*SIDE, "position"]

Row = dict[str, Any]
