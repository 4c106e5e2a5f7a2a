"""Encode speech as Ogg Opus, which is small, and which browsers play and seek to the sample."""

import io

from talkprint.audio.levels import Samples

NARROWBAND, WIDEBAND = 8000, 16_000  # sample rates
BITS_PER_SECOND, FRAME_SAMPLES = 16_000, 60 * WIDEBAND


def opus_rate(native: int) -> int:
    """A telephone's audio keeps its rate, at which it is encoded twice as quickly."""
    return NARROWBAND if native <= NARROWBAND else WIDEBAND


def to_opus(samples: Samples, rate: int) -> bytes:
    """Encode one channel."""
    import av  # which a study with no audio need not load

    buffer = io.BytesIO()
    with av.open(buffer, "w", format="ogg") as container:
        options = {"application": "voip", "compression_level": "1", "frame_duration": "60"}
        stream = container.add_stream("libopus", rate, options, layout="mono")
        stream.bit_rate = BITS_PER_SECOND
        for first in range(0, len(samples), FRAME_SAMPLES):
            part = samples[None, first : first + FRAME_SAMPLES].clip(-1, 1).astype("float32")
            frame = av.AudioFrame.from_ndarray(part, format="flt", layout="mono")
            frame.sample_rate, frame.pts = rate, first
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return buffer.getvalue()
