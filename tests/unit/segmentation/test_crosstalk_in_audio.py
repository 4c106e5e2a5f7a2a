"""Crosstalk in synthetic calls, whose echo paths SciPy makes and whose clean channels are known."""

import sys
import tracemalloc

import numpy as np
import polars as pl
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from support import ROOT
from talkprint.asr.backends.command import CommandSystem
from talkprint.asr.backends.command.transcriber import CommandTranscriber
from talkprint.asr.shard import transcribe_calls
from talkprint.segmentation.crosstalk import caching, detection
from talkprint.segmentation.crosstalk.cancelling import cancelled_blocks, read_track
from talkprint.segmentation.crosstalk.detection import find_bleed
from talkprint.segmentation.crosstalk.signals import RATE, filtered
from talkprint.segmentation.segmenter import distinct_tracks
from talkprint.storage.files import content_digest
from talkprint.storage.transcript_cache import TranscriptCache
from tones import PITCHES, say

GAIN = 10 ** (-15 / 20)


def talkers(count=2, seconds=18):
    """Return bursts of noise: each talks for 2 s in turn, and overlaps the next by 0.5 s."""
    time = np.arange(seconds * RATE) / RATE
    noise = np.random.default_rng(0).normal(size=(count, len(time)))
    voices = signal.lfilter([0.05], [1, -0.7], noise) * np.sin(np.pi * 3 * time) ** 2
    return voices * [(time - 1.5 * n) % (1.5 * count + 0.7) < 2 for n in range(count)]


def late(samples, seconds):
    return np.pad(samples, (round(seconds * RATE), 0))[: len(samples)]


def recorded(path, *channels):
    hiss = np.random.default_rng(1).normal(0, 1e-4, (len(channels[0]), len(channels)))
    soundfile.write(path, np.transpose(channels) + hiss, RATE)
    return [(str(path), channel) for channel in range(len(channels))]


def decibels(samples, beside):
    return 10 * np.log10(np.sum(samples**2) / np.sum(beside**2))


@given(st.integers(1, 3000), st.integers(0, 70_000))
def test_filtering_equals_scipys(taps, extra):
    samples = np.random.default_rng(extra).normal(size=taps + extra)
    expected = signal.fftconvolve(samples, samples[:taps], "valid")
    np.testing.assert_allclose(filtered(samples, samples[:taps]), expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("delays", [(0, 0), (0.003, 0.05), (0.25, 0.12)])
def test_a_delayed_and_filtered_echo_is_measured_and_cancelled(tmp_path, delays):
    own = talkers()
    echoes = [
        GAIN * late(signal.lfilter([0.7, 0.3], 1, other), delay)
        for other, delay in zip(own[::-1], delays, strict=True)
    ]
    found = find_bleed(tracks := recorded(tmp_path / "call.wav", *(own + echoes)))
    for n, track in enumerate(tracks):
        [leak] = found[track].leaks
        assert (leak.source, leak.path.delay) == (tracks[1 - n], round(delays[n] * RATE))
        assert leak.gain_db == pytest.approx(decibels(echoes[n], own[1 - n]), abs=0.5)
        assert leak.level_db == pytest.approx(leak.gain_db, abs=2)  # the two are equally loud
        assert decibels(read_track(track, RATE, found[track]) - own[n], own[n]) < -25


def test_files_that_start_at_different_times_leak_one_way(tmp_path):
    agent, caller = talkers()
    [first] = recorded(tmp_path / "agent.wav", agent)
    [second] = recorded(tmp_path / "caller.wav", (caller + GAIN * agent)[3 * RATE : -1001])
    found = find_bleed([first, second])
    assert list(found) == [second] and found[second].leaks[0].path.delay == -3 * RATE
    assert (
        decibels(read_track(second, RATE, found[second]) - caller[3 * RATE : -1001], caller) < -30
    )


def test_a_side_is_kept_whole_when_the_echo_is_louder_than_itself(tmp_path):
    own = talkers() * [[1], [0.07]]
    found = find_bleed(tracks := recorded(tmp_path / "call.wav", *(own + GAIN * own[::-1])))
    assert found[tracks[1]].leaks[0].level_db == pytest.approx(8, abs=2)
    for track, clean in zip(tracks, own, strict=True):
        assert decibels(read_track(track, RATE, found.get(track)) - clean, clean) < -20  # hiss


def test_a_quiet_side_full_of_crosstalk_is_not_taken_for_a_copy(tmp_path):
    own = talkers() * [[1], [0.05]]
    tracks = recorded(tmp_path / "call.wav", *(mixed := own + GAIN * own[::-1]))
    sides = [
        {"side": side, "audio": file, "channel": n}
        for side, (file, n) in zip("AB", tracks, strict=True)
    ]
    assert np.corrcoef(mixed)[0, 1] > 0.95 and list(distinct_tracks(sides)) == ["A", "B"]


def test_each_of_three_microphones_loses_both_neighbours(tmp_path):
    own = talkers(3)
    found = find_bleed(tracks := recorded(tmp_path / "a.wav", *(own + GAIN * (own.sum(0) - own))))
    for track, clean in zip(tracks, own, strict=True):
        assert len(found[track].leaks) == 2
        assert decibels(read_track(track, RATE, found[track]) - clean, clean) < -20


def test_what_a_distorted_echo_leaves_behind_is_muted(tmp_path):
    first, second = talkers()
    echo = GAIN * first.clip(-0.05, 0.05)
    found = find_bleed(tracks := recorded(tmp_path / "call.wav", first, second + echo))
    clean = read_track(tracks[1], RATE, found[tracks[1]])
    assert decibels(clean[:RATE], echo[:RATE]) < -30  # only the first talks then
    assert decibels(clean - second, second) < -25


def test_a_side_that_only_listens_becomes_silent(tmp_path):
    first, _ = talkers()
    found = find_bleed(tracks := recorded(tmp_path / "call.wav", first, GAIN * first))
    assert list(found) == [tracks[1]] and found[tracks[1]].leaks[0].level_db is None
    assert decibels(read_track(tracks[1], RATE, found[tracks[1]]), GAIN * first) < -30


HUM = 0.01 * np.sin(2 * np.pi * 50 * np.arange(18 * RATE) / RATE)
NO_CROSSTALK = {
    "clean": lambda a, b: (a, b),
    "copies of one mix": lambda a, b: (a + b, a + b),
    "a quieter copy": lambda a, b: (a + b, (a + b) / 2),
    "one hum on both": lambda a, b: (a + HUM, b + HUM / 4),
    "too faint to matter": lambda a, b: (a, b + a / 300),
    "silence": lambda a, b: (0 * a, 0 * b),
    "half a second": lambda a, b: (a[:8000], GAIN * a[:8000]),
    "no samples": lambda a, b: (a[:0], b[:0]),
}


@pytest.mark.parametrize("case", NO_CROSSTALK)
def test_a_call_without_crosstalk_is_left_alone(tmp_path, case):
    assert find_bleed(recorded(tmp_path / "call.wav", *NO_CROSSTALK[case](*talkers()))) == {}


def test_memory_does_not_grow_with_the_recording(tmp_path, monkeypatch):
    monkeypatch.setattr(detection, "EXCERPTS", 1)  # so that a short recording is long enough
    first, second = talkers()
    part, peaks = np.transpose([first, second + GAIN * first])[::2], []
    for repeats in (6, 12):
        noise = np.random.default_rng(0).choice([-1, 1], (repeats * len(part), 1))  # no two alike
        soundfile.write(path := tmp_path / "long.wav", np.tile(part, (repeats, 1)) * noise, 8000)
        tracemalloc.start()
        [(track, bleed)] = find_bleed([(str(path), 0), (str(path), 1)]).items()
        assert sum(map(len, cancelled_blocks(track, bleed))) == 2 * repeats * len(part)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.05 * peaks[0]


def test_a_calls_crosstalk_is_found_once_even_if_its_file_moves(tmp_path, monkeypatch):
    first, second = talkers()
    tracks = recorded(tmp_path / "call.wav", first, second + GAIN * first)
    before = caching.BleedCache(tmp_path).bleed_among(tracks)[tracks[1]]
    monkeypatch.setattr(caching, "find_bleed", None)
    moved = str((tmp_path / "call.wav").rename(tmp_path / "moved.wav"))
    [leak] = caching.BleedCache(tmp_path).bleed_in_call([(moved, None)])[moved, 1].leaks
    assert leak.source == (moved, 0) and np.array_equal(leak.path.taps, before.leaks[0].path.taps)


def tone_call(path, gain):
    """Each side's one turn spans the call, so a recogniser hears whatever leaks into it."""
    said = [" ".join(np.random.default_rng(n).choice(list(PITCHES), 25)) for n in (0, 1)]
    first, second = (say(text, RATE) for text in said)
    own = np.array([np.pad(first, (0, len(second))), np.pad(second, (len(first), 0))])
    recorded(path, *(own + gain * own[::-1]))
    return pl.DataFrame(
        {"call": "c", "side": "AB"[n], "position": n, "start": 0.0, "end": 20.0, "text": said[n]}
        | {"audio": str(path), "channel": n}
        for n in (0, 1)
    )


def program(**keys):
    command = [sys.executable, str(ROOT / "tests/hear_tones.py"), "text"]
    return CommandTranscriber(CommandSystem(backend="command", command=command, **keys), "mine")


def test_a_recogniser_hears_the_partner_only_if_crosstalk_is_kept(tmp_path):
    turns = tone_call(tmp_path / "call.wav", gain=0.4)
    kept, _ = transcribe_calls(turns, program(crosstalk="keep"), tmp_path, "")
    assert kept["text"].to_list() == [" ".join(turns["text"])] * 2
    dropped, _ = transcribe_calls(turns, program(), tmp_path, "")
    assert dropped["text"].to_list() == turns["text"].to_list()


@pytest.mark.parametrize("gain", [0, 0.4])
@pytest.mark.parametrize("kind", ["channel", "speaker"])
def test_a_call_is_not_decoded_again_when_it_gets_a_reference(tmp_path, capsys, gain, kind):
    turns, unmatched = tone_call(tmp_path / "c.wav", gain), [f"{kind}-1", f"{kind}-2"]
    first, _ = transcribe_calls(turns, program(), tmp_path, "")
    renamed = turns.with_columns(pl.col("side").replace(["A", "B"], unmatched))
    again, _ = transcribe_calls(renamed, program(), tmp_path, "")
    assert "0 calls decoded, 1 from the cache" in capsys.readouterr().out
    assert again["text"].equals(first["text"]) and again["side"].to_list() == unmatched


@pytest.mark.parametrize(
    ("gain", "keys"), [(0, {}), (0, {"crosstalk": "keep"}), (0.4, {"crosstalk": "keep"})]
)
def test_a_call_whose_audio_is_not_altered_has_the_released_cache_key(tmp_path, gain, keys):
    transcribe_calls(tone_call(path := tmp_path / "c.wav", gain), program(**keys), tmp_path, "")
    released = [(side, content_digest(path), n, 0.0, 20.0) for n, side in enumerate("AB")]
    assert "crosstalk" not in program(**keys).settings
    assert TranscriptCache(tmp_path, program().settings).find(released)
