"""Decoding, with a stand-in recogniser that hears each burst of tone as one word."""

from itertools import pairwise
from operator import length_hint

import numpy as np
import polars as pl
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from talkprint import audio
from talkprint.asr.backends.whisper import WhisperSystem
from talkprint.asr.decoding import Decoder, decode_call
from talkprint.asr.model_transcriber import ModelTranscriber
from talkprint.asr.packing import Clip, Window, pack
from talkprint.asr.recogniser import WINDOW_SECONDS, Word
from talkprint.asr.shard import transcribe_calls
from talkprint.errors import UserError
from talkprint.pretrained.records import FetchedModel

RATE = 16_000


class Tones:
    """A burst at 100 n Hz is the word "n"."""

    rate, fixed_window = RATE, True

    def __init__(self, most_words=None):
        self.windows, self.most_words = [], most_words

    def decode(self, windows):
        assert all(w.dtype == np.float32 and 0 < len(w) <= WINDOW_SECONDS * RATE for w in windows)
        self.windows += windows
        return [self.hear(window)[: self.most_words] for window in windows]

    def hear(self, window):
        bursts = ndimage.find_objects(
            ndimage.label(ndimage.maximum_filter1d(abs(window), 161) > 0.1)[0]
        )
        pitches = [abs(np.fft.rfft(window[burst], RATE)).argmax() for (burst,) in bursts]
        return [
            Word(str(round(pitch / 100)), burst.start / RATE, burst.stop / RATE, 1)
            for pitch, (burst,) in zip(pitches, bursts, strict=True)
        ]


def record(path, *spoken):
    """Write an 8 kHz call from (channel, words) turns, half a second a word. 0 is a pause."""
    time, parts, turns = np.arange(4000) / 8000, [], []
    for channel, words in spoken:
        start = len(parts) / 2
        for word in words:
            burst = 0.5 * np.sin(2 * np.pi * 100 * word * time) * (abs(time - 0.25) < 0.15)
            parts.append(np.outer(burst, np.eye(2)[channel]))
        turns.append(
            {"call": path.stem, "side": "AB"[channel], "position": len(turns), "audio": str(path)}
            | {"channel": channel, "start": start, "end": len(parts) / 2}
        )
    soundfile.write(path, np.concatenate(parts), 8000)
    return turns


def texts(transcript):
    return [turn["text"] for turn in transcript.turns]


@pytest.mark.parametrize(("packed", "windows"), [(True, 2), (False, 4)])
def test_words_return_to_their_turn_and_time(tmp_path, packed, windows):
    turns = record(tmp_path / "c.wav", (0, [3, 4]), (1, [5]), (0, [6]), (1, [7, 8]))
    heard = decode_call(turns, recogniser := Tones(), packed, 3, "cpu")
    assert texts(heard) == ["3 4", "5", "6", "7 8"]
    assert [w["start"] for t in heard.turns for w in t["words"]] == pytest.approx(
        np.arange(6) / 2 + 0.1, abs=0.02
    )
    assert (len(recogniser.windows), heard.speed["audio_seconds"]) == (windows, 3)


def test_a_word_that_takes_in_the_noise_before_it_keeps_its_turn():
    window = Window([Clip(turn, 0, np.zeros(RATE, np.float32)) for turn in (0, 1)], RATE)
    assert [turn for turn, _ in window.unpack([Word("hi", 0, 1.6, 1)])] == [1]


def test_turns_after_an_early_stop_are_decoded_again(tmp_path):
    turns = record(tmp_path / "c.wav", (0, [3] * 8), (0, [4] * 8))
    assert texts(decode_call(turns, Tones(most_words=8), True, 1, "cpu")) == [
        "3 " * 7 + "3",
        "4 " * 7 + "4",
    ]


def test_a_window_lost_to_a_stock_phrase_is_decoded_in_halves(tmp_path):
    class Lost(Tones):
        def hear(self, window):
            stock = [Word("thanks", 0, len(window) / RATE, 0.1)]
            return stock if len(window) > 5 * RATE else super().hear(window)

    turns = record(tmp_path / "c.wav", *((0, [word] * 4) for word in (3, 4, 5, 6)))
    heard = decode_call(turns, recogniser := Lost(), True, 1, "cpu")
    assert texts(heard) == ["3 3 3 3", "4 4 4 4", "5 5 5 5", "6 6 6 6"]
    assert len(recogniser.windows) == 3


def test_silence_is_never_decoded_and_keeps_its_row(tmp_path):
    turns = record(tmp_path / "c.wav", (0, [0] * 20), (1, []))
    heard = decode_call(turns, recogniser := Tones(), True, 1, "cpu")
    assert (texts(heard), recogniser.windows) == (["", ""], [])


def test_line_noise_is_not_speech():
    assert not audio.may_hold_speech(np.random.default_rng(0).normal(0, 0.01, 10 * RATE), RATE)


def test_a_long_turn_keeps_its_last_word_and_a_loop_is_flagged_not_cut(tmp_path):
    heard = decode_call(record(tmp_path / "c.wav", (0, [3] * 149 + [9])), Tones(), True, 1, "cpu")
    assert (texts(heard), heard.turns[0]["flag"]) == (["3 " * 149 + "9"], "loop")


@given(st.lists(st.integers(1, WINDOW_SECONDS * 10), max_size=30))
def test_packing_keeps_order_and_never_overfills(lengths):
    windows = pack([Clip(n, 0, np.ones(size, np.float32)) for n, size in enumerate(lengths)], 10)
    assert [clip.turn for window in windows for clip in window.clips] == list(range(len(lengths)))
    assert all(len(window.samples) <= WINDOW_SECONDS * 10 for window in windows)


@given(st.integers(3001, 20_000))
def test_cutting_leaves_no_sliver(length):
    samples = np.random.default_rng(length).normal(size=length).astype(np.float32)
    points = audio.cut_points(samples, 100, 30)
    assert (points[0], points[-1]) == (0, length)
    assert all(750 <= end - start <= 3000 for start, end in pairwise(points))


def transcriber(recogniser, revision="1", **settings):
    model = FetchedModel(id="stand-in", revision=revision, path=".")
    made = ModelTranscriber(WhisperSystem(backend="whisper", model="m", **settings), model, "cpu")
    made._recogniser = recogniser
    return made


def test_the_cache_follows_content_and_settings(tmp_path):
    def decodes(name, word, **settings):
        turns = pl.DataFrame(record(tmp_path / name, (0, [word])))
        heard, _ = transcribe_calls(turns, transcriber(tones := Tones(), **settings), tmp_path, "")
        assert heard["text"].to_list() == [str(word)]
        return bool(tones.windows)

    assert decodes("a.wav", 3)
    assert not decodes("moved.wav", 3, batch_size=7)
    assert decodes("a.wav", 4)
    assert decodes("a.wav", 3, language="de")
    assert decodes("a.wav", 3, revision="2")
    assert decodes("a.wav", 3, context="full")


def test_keys_added_since_a_cache_was_made_leave_it_valid():
    assert transcriber(Tones()).earlier_settings == [
        {"backend": "whisper", "mode": "packed", "language": "en", "beam_size": 1}
        | {"revision": "1", "precision": "int8", "temperature": 0, "recipe": recipe}
        for recipe in (2, 1)
    ]


def test_running_out_of_memory_names_the_call_and_keeps_the_finished(tmp_path):
    class Small(Tones):
        def decode(self, windows):
            if self.windows:
                raise RuntimeError("CUDA out of memory")
            return super().decode(windows)

    turns = pl.DataFrame(
        [*record(tmp_path / "a.wav", (0, [3])), *record(tmp_path / "b.wav", (0, [4]))]
    )
    with pytest.raises(UserError, match=r'call "b" .* batch_size'):
        transcribe_calls(turns, transcriber(Small()), tmp_path / "cache", "")
    assert len(list(tmp_path.glob("cache/*/*"))) == 1


class Card(Tones):
    """It notes each batch's lengths, and has room for so many windows."""

    def __init__(self, room=99, error="CUDA failed with error out of memory"):
        super().__init__()
        self.batches, self.room, self.error = [], room, error

    def decode(self, windows):
        if len(windows) > self.room:
            raise RuntimeError(self.error)
        self.batches.append([round(len(window) / RATE, 1) for window in windows])
        return super().decode(windows)


@pytest.fixture
def calls(tmp_path):
    return [record(tmp_path / f"{n}.wav", (0, [3 + n]), (1, [9] * 3)) for n in range(4)]


def words_of(calls, decoder):
    return [texts(heard) for _, heard in sorted(decoder.decode(calls), key=lambda pair: pair[0])]


def test_only_a_gpus_batches_span_calls_and_they_hold_like_lengths(calls):
    said = [[str(3 + n), "9 9 9"] for n in range(4)]
    assert words_of(calls, Decoder(card := Card(), False, 4, "cuda")) == said
    assert card.batches == [[1.5] * 4, [0.5] * 4]
    assert words_of(calls, Decoder(processor := Card(), False, 4, "cpu")) == said
    assert processor.batches == [[1.5, 0.5]] * 4


def test_a_cpus_batches_span_calls_if_that_cannot_change_the_words(calls):
    (processor := Card()).batch_invariant = True
    found = words_of(calls, Decoder(processor, False, 3, "cpu"))
    assert found == [[str(3 + n), "9 9 9"] for n in range(4)]
    assert processor.batches == [[1.5, 0.5, 0.5], [1.5, 1.5, 0.5], [1.5, 0.5]]


def test_a_gpu_reads_only_so_far_ahead_and_fills_its_batches(calls):
    waiting, card = iter(calls * 75), Card()
    finished = Decoder(card, False, 64, "cuda").decode(waiting)
    first = next(finished)
    assert 150 < length_hint(waiting) < 200  # a pool of 128 windows is decoded, and one is read
    assert sorted(number for number, _ in [first, *finished]) == list(range(300))
    assert list(map(len, card.batches)) == [64] * 9 + [24]


@pytest.mark.parametrize(
    "error",
    [
        "CUDA failed with error out of memory",
        "cuBLAS failed with status CUBLAS_STATUS_ALLOC_FAILED",
    ],
)
def test_a_batch_that_does_not_fit_is_halved(calls, error):
    found = words_of(calls, Decoder(card := Card(3, error), False, 16, "cuda"))
    assert found == [[str(3 + n), "9 9 9"] for n in range(4)]
    assert list(map(len, card.batches)) == [2] * 4


def test_another_fault_of_the_card_is_not_taken_for_lack_of_memory(calls):
    with pytest.raises(RuntimeError, match="illegal"):
        words_of(calls, Decoder(Card(3, "an illegal memory access"), False, 16, "cuda"))
