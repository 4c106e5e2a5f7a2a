"""Harper Valley's calls as a user would have them: stereo MP3, with a transcript beside each."""

import json

import numpy as np
import soundfile
import writers

ROLES = ("caller", "agent")


def write(corpus, folder, suffix):
    folder.mkdir(parents=True)
    for transcript in sorted((corpus / "data/transcript").glob("*.json")):
        call, segments = transcript.stem, json.loads(transcript.read_bytes())
        sides = [soundfile.read(corpus / f"data/audio/{role}/{call}.wav")[0] for role in ROLES]
        length = max(map(len, sides))
        stereo = np.column_stack([np.pad(side, (0, length - len(side))) for side in sides])
        soundfile.write(folder / f"{call}.mp3", stereo, 8000)
        turns = [
            (
                s["speaker_role"],
                s["start_ms"] / 1000,
                (s["start_ms"] + s["duration_ms"]) / 1000,
                s["human_transcript"],
            )
            for s in sorted(segments, key=lambda segment: segment["start_ms"])
        ]
        writers.WRITERS[suffix](folder / f"{call}{suffix}", turns)
    return folder
