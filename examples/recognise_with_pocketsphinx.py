"""A recogniser for the `command` backend. It needs `pip install pocketsphinx`, and prints CTM."""

import json
import re
import sys
import wave
from pathlib import Path

from pocketsphinx import Decoder

FRAME_SECONDS = 0.01

decoder = Decoder(samprate=16_000, loglevel="FATAL")
for line in Path(sys.argv[1]).read_text().splitlines():
    segment = json.loads(line)
    with wave.open(segment["audio_filepath"]) as audio:
        samples = audio.readframes(audio.getnframes())
    decoder.reinit_feat()  # or the noise of one segment would colour the next
    decoder.start_utt()
    decoder.process_raw(samples, full_utt=True)
    decoder.end_utt()
    for word in decoder.seg() or []:
        if word.word[0] not in "<[":  # silence and noise
            start = word.start_frame * FRAME_SECONDS
            length = (word.end_frame + 1) * FRAME_SECONDS - start
            text = re.sub(r"\(\d+\)$", "", word.word)  # the number of a pronunciation
            print(segment["id"], 1, f"{start:.2f}", f"{length:.2f}", text, f"{word.prob:.4f}")
