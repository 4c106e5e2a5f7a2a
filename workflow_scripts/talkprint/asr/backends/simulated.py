"""Simulated errors: a control whose mistakes say nothing about who is speaking."""

import random
from bisect import bisect
from itertools import accumulate
from typing import Any, Literal

from pydantic import Field

from talkprint.asr.transcriber import Transcriber
from talkprint.config.backends import Backend
from talkprint.config.systems import AnySystem
from talkprint.storage.files import seed_of
from talkprint.storage.tables import REFERENCE, Row
from talkprint.storage.transcript_cache import Transcript
from talkprint.text.normalize import fold, split_at_words

SUBSTITUTIONS, DELETIONS = 0.6, 0.25  # shares of the errors; the rest are insertions

# Wrong words come from a fixed list, roughly commonest first, so no speaker's words reach another.
VOCABULARY = """
i and the you it to a that of they in know yeah we have is but it's so was like just do well for
what don't think that's or on be not my there oh with are all if one get about really this right
out at he had up as when them go no can because lot would then i'm people some good now got
things going she were kind me time more see your mean their too from did much an very how where
little two here something been thing down they're years other our say even those back could way
work any into guess want only pretty over than who sure has take year make probably still her
around didn't said never come three doing these day home being went school him put different
money long why off many old through real big after first most need last new five house every
always us find before anything use great look better feel children enough same getting live bit
course thought tell care family hard whole will try place nice away four made area keep car part
else ever pay give used next done read while start few six problem job state week night ten high
country life each bad stuff talk might call came point play buy watch both run small end
""".split()
_ZIPF = list(accumulate(1 / (rank + 10) for rank in range(len(VOCABULARY))))


class SimulatedSystem(AnySystem):
    is_simulated = True
    backend: Literal["simulated"]
    wer: float = Field(ge=0, le=1)
    seed: int = 0


BACKEND = Backend(__name__, settings=SimulatedSystem, rule="derive", reads=lambda _: [REFERENCE])


def corrupt(text: str, rate: float, rng: random.Random) -> str:
    """Make an error at each word with the given probability. Tags and punctuation stay."""

    def other_than(word: str) -> str:
        while (drawn := VOCABULARY[bisect(_ZIPF, draw() * _ZIPF[-1])]) == fold(word):
            pass
        return drawn

    pieces, draw = split_at_words(text), rng.random
    for place in range(1, len(pieces), 2):
        if draw() < rate:
            word, kind = pieces[place], draw()
            if kind < SUBSTITUTIONS:
                pieces[place] = other_than(word)
            elif kind < SUBSTITUTIONS + DELETIONS:
                pieces[place] = ""
            else:
                pieces[place] = f"{word} {other_than(word)}"
    return " ".join("".join(pieces).split())


class SimulatedTranscriber(Transcriber):
    @property
    def settings(self) -> dict[str, Any]:
        return self.system.cache_settings | {"recipe": BACKEND.recipe}

    def content(self, turns: list[Row]) -> object:
        return [(turn["call"], turn["text"]) for turn in turns]

    def transcribe(self, turns: list[Row]) -> Transcript:
        rng = random.Random(seed_of(self.system.seed, self.system.wer, turns[0]["call"]))
        return Transcript(
            turns=[{"text": corrupt(t["text"] or "", self.system.wer, rng)} for t in turns]
        )


TRANSCRIBER = SimulatedTranscriber
