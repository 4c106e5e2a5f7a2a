"""A program for the `command` backend: hear_tones.py FORM MANIFEST [OUTPUT]."""

import json
import sys
from pathlib import Path

import soundfile
from tones import hear

form, manifest, *output = sys.argv[1:]
lines = []
for segment in map(json.loads, Path(manifest).read_text().splitlines()):
    words = hear(*soundfile.read(segment["audio_filepath"]))
    text = " ".join(word for word, _, _ in words)
    lines += {
        "text": [f"{segment['id']} {text}"],
        "ctm": [f"{segment['id']} 1 {s:.2f} {e - s:.2f} {word} 0.8" for word, s, e in words],
        "nemo": [json.dumps({"audio_filepath": segment["audio_filepath"], "pred_text": text})],
    }[form.removeprefix("crashing-")]
lines = lines[:-1] if form.startswith("crashing") else lines
with Path(output[0]).open("w") if output else sys.stdout as file:
    print(*lines, sep="\n", file=file)
sys.exit(form.startswith("crashing") * 3)
