"""Error rates against price and speed, on made-up results."""

from itertools import combinations

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from talkprint.config import Settings
from talkprint.report.figures.trade_offs import Point, unbeaten
from talkprint.report.results import Results
from talkprint.report.sections.speed import section
from talkprint.report.study import Study

# The WER, the price, the speed and the device.
SYSTEMS = {
    "parakeet-tdt": (0.081, 0.02, 900, "cuda"),
    "hosted-large": (0.083, 0.36, 21, "server"),
    "canary": (0.086, 0.02, 700, "cuda"),
    "vendor": (0.09, 1.2, None, None),
    "assemblyai": (0.095, 0.37, 19, "cloud"),
    "whisper-turbo": (0.11, None, 1.1, "cpu"),
    "hosted-turbo": (0.112, 0.04, 60, "server"),
    "whisper-base": (0.17, 0, 25, "cpu"),
    "moonshine": (0.175, 0, 28, "cpu"),
    "zipformer": (0.2, None, 55, "cpu"),
    "whisper-tiny": (0.24, None, 45, "cpu"),
    "wav2vec2": (0.47, None, 12, "cpu"),
}


def section_of(systems, spread=1.1):
    keys = {"backend": "whisper", "model": "a/b"}
    config = {"systems": {n: keys | {"price_per_hour": row[1]} for n, row in systems.items()}}
    settings = Settings.model_validate({"study": "toy", "corpus": {"format": "demo"}} | config)
    ranking = [
        {"system": name, "measure": "agnostic_wer", "normalizer": settings.wer.normalizer}
        | {"wer": wer, "wer_low": wer / spread, "wer_high": wer * spread}
        for name, (wer, *_) in systems.items()
    ]
    speeds = [
        {"system": name, "audio_seconds": 7200, "decode_seconds": 7200 / speed, "device": device}
        | {"sent_seconds": 9000 if device == "server" else None, "mode": "turns"}
        | dict.fromkeys(("turns", "silent_turns", "looping_turns"), 0)
        for name, (_, _, speed, device) in systems.items()
        if speed
    ]
    tables = {"ranking": pl.DataFrame(ranking), "speed": pl.DataFrame(speeds)}
    study = Study(settings=settings, device="cpu", synthetic=True, experiments=[], obstacles={})
    return section(Results(study, tables, pl.DataFrame(), [], [], []))


def test_every_system_is_named_legibly_or_said_to_be_missing():
    picture, _, prices = section_of(SYSTEMS).shown
    picture.figure.draw_without_rendering()
    for axes, count in zip(picture.figure.axes, (8, 11), strict=True):
        boxes = [text.get_window_extent() for text in axes.texts if text.get_text()]
        assert len(boxes) == count and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert "No price is known for whisper-turbo, zipformer," in picture.caption
    assert "No speed is known for vendor." in picture.caption
    costs = {name: cost.text for name, _, _, cost in prices.rows}
    assert [costs[name] for name in ("hosted-large", "assemblyai", "vendor", "moonshine")] == [
        "0.90",
        "0.74",
        "–",
        "0.00",
    ]


@pytest.mark.parametrize(
    ("names", "panels"),
    [(["canary"], 0), (["canary", "vendor"], 1), (["vendor", "wav2vec2"], 0), ([*SYSTEMS][:2], 2)],
)
def test_a_panel_needs_two_systems(names, panels):
    picture = section_of({name: SYSTEMS[name] for name in names}).blocks[0]
    assert len(picture.figure.axes if picture else []) == panels


def test_wide_intervals_are_shown_whole():
    low, high = section_of(SYSTEMS, spread=3).blocks[0].figure.axes[0].get_ylim()
    assert low < 0.081 / 3 and high > 0.47 * 3


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5))))
def test_the_line_joins_the_systems_that_none_beats(pairs):
    front = unbeaten([Point(price, {"wer": wer}, "") for price, wer in pairs], False)
    beaten = {a for a in pairs for b in pairs - {a} if b[0] <= a[0] and b[1] <= a[1]}
    assert {(point.x, point.row["wer"]) for point in front} == pairs - beaten
