"""What decoding cost, and how often it met silence or looped."""

from typing import Any

import polars as pl

from talkprint.asr.recogniser import SHORT_SECONDS

TIMES = ("audio_seconds", "decode_seconds", "decode_cpu_seconds")


def total_speed(calls: list[dict[str, Any]], turns: pl.DataFrame) -> dict[str, Any]:
    def distinct(key: str) -> str | None:
        return ", ".join(sorted({call[key] for call in calls if key in call})) or None

    def total(key: str) -> float | None:
        return float(sum(values)) if (values := [c[key] for c in calls if key in c]) else None

    return {
        **{name: total(name) for name in TIMES},
        "device": distinct("device"),
        "mode": distinct("mode"),
        "calls": len(calls),
        "turns": len(turns),
        "silent_turns": (turns["flag"] == "silent").sum(),
        "short_turns": (turns["end"] - turns["start"] < SHORT_SECONDS).sum(),
        "looping_turns": (turns["flag"] == "loop").sum(),
        "sent_seconds": total("sent_seconds"),
    }


def projection(speed: dict[str, Any], turns: pl.DataFrame, whole: pl.DataFrame) -> dict[str, Any]:
    """Scale a pilot's time to the `whole` run: by the seconds of its turns, or else by calls."""
    piloted, calls = float((turns["end"] - turns["start"]).sum()), int(whole["len"].sum())
    factor = float(whole["seconds"].sum()) / piloted if piloted else calls / (speed["calls"] or 1)
    hours = {
        f"projected_{kind}hours": speed[name] and speed[name] * factor / 3600
        for kind, name in (("", "decode_seconds"), ("cpu_", "decode_cpu_seconds"))
    }
    return {"projected_calls": calls, **hours}
