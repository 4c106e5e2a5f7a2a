"""Write synthetic calls in the layout of Fisher's packages, with tones for speech."""

from collections import defaultdict

import numpy as np
import soundfile
from tones import say

RATE = 8000


def write_fisher(
    root, calls, text="", disc="", case=str.lower, seconds=None, speakers=None, recordings=None
):
    """`calls` maps an id to its (side, start, end, text) lines, and `speakers` to its two PINs."""

    def place(*parts):
        path = root.joinpath(*map(case, parts))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(name, *lines):
        place("LDC2004T19", text, name).write_bytes("\n".join([*lines, ""]).encode("cp1252"))

    rows, sides = ["CALL_ID,DATE_TIME,TOPICID,APIN,BPIN"], defaultdict(list)
    for number, (call, lines) in enumerate(calls.items()):
        pins = (speakers or {}).get(call, ("01", "02"))
        rows.append(f"{call},20030101_000000,ENG0{1 + number % 2},{pins[0]},{pins[1]}")
        for side, pin in zip("AB", pins, strict=True):
            sides[pin].append(f"{call}_{side}/f.a")
        timed = (f"{start} {end} {side}: {said} \n" for side, start, end, said in lines)
        write(f"data/trans/{call[:3]}/fe_03_{call}.txt", "# fe_03.sph", "# Synthetic", "", *timed)
        untimed = (f"{'LR'[side == 'B']}: {said.capitalize()}." for side, _, _, said in lines)
        write(f"data/bbn_orig/{call[:3]}/originals/fe_03_{call}.txo", *untimed)
        samples = np.zeros((round((seconds or max(line[2] for line in lines) + 1) * RATE), 2))
        for side, start, _, said in lines:
            speech, first = say(said, RATE), round(start * RATE)
            samples[first : first + len(speech), "AB".index(side)] = speech
        file = place("LDC2004S13", disc, f"audio/{call[:3]}/fe_03_{call}.sph")
        soundfile.write(file, (recordings or {}).get(call, samples), RATE, "ULAW", format="NIST")
    write("doc/fe_03_p1_calldata.tbl", *rows)
    people = (f"{pin},F,{';'.join(entries)}" for pin, entries in sides.items())
    write("doc/fe_03_pindata.tbl", "PIN,S_SEX,SIDE_DATA", *people)
    return root
