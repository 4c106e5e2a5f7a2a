"""Written transcripts, read back by talkprint and by other tools."""

import json
import shutil
import subprocess
from itertools import pairwise

import polars as pl
import pytest
import srt
import webvtt
from hypothesis import example, given
from hypothesis import strategies as st
from talkprint import read_transcripts
from talkprint.formats.transcripts.cues import cues_of
from talkprint.formats.transcripts.export import call_transcripts, export, export_calls
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.writers import WRITERS, CallTranscript, stm_line
from talkprint.storage.tables import TURNS


def turn(speaker, start, text, each=0.3):
    """Return a turn whose words follow one another, `each` seconds apart."""
    words = [
        {"text": word, "start": start + n * each, "end": start + (n + 1) * each, "confidence": 0.5}
        for n, word in enumerate(text.split())
    ]
    return ParsedTurn("", text, speaker, start, start + each * len(words), words=words)


def write(folder, name, turns, call="call"):
    speech = [(t.speaker, t.start, t.end) for t in turns]
    path = folder / f"call.{name}"
    path.write_text(WRITERS[name].write(CallTranscript(call, turns, speech)), encoding="utf-8")
    return path


def words_by_speaker(turns):
    said = {}
    for speaker, text in turns:
        if text:
            said.setdefault(speaker or "mixed", []).extend(text.split())
    return said


DIALOGUE = [turn("A", 1, "Hello, who is this?"), turn("B", 3601.5, "It's me.")]
EXPECTED = {
    "txt": "[00:00:01.000 --> 00:00:02.200] A: Hello, who is this?\n"
    "[01:00:01.500 --> 01:00:02.100] B: It's me.\n",
    "srt": "1\n00:00:01,000 --> 00:00:02,200\nA: Hello, who is this?\n\n"
    "2\n01:00:01,500 --> 01:00:02,100\nB: It's me.\n\n",
    "vtt": "WEBVTT\n\n00:00:01.000 --> 00:00:02.200\n<v A>Hello, who is this?\n\n"
    "01:00:01.500 --> 01:00:02.100\n<v B>It's me.\n",
    "stm": "my%20call 1 A 1.000 2.200 Hello, who is this?\n"
    "my%20call 1 B 3601.500 3602.100 It's me.\n",
    "rttm": "SPEAKER my%20call 1 1.000 1.200 <NA> <NA> A <NA> <NA>\n"
    "SPEAKER my%20call 1 3601.500 0.600 <NA> <NA> B <NA> <NA>\n",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_format_as_its_standard_writes_it(tmp_path, name):
    assert write(tmp_path, name, DIALOGUE, "my call").read_text() == EXPECTED[name]


def test_json_has_each_words_times(tmp_path):
    segment = json.loads(write(tmp_path, "json", DIALOGUE).read_bytes())["segments"][1]
    assert (segment["speaker"], segment["text"]) == ("B", "It's me.")
    assert segment["words"][1] == {"word": "me.", "start": 3601.8, "end": 3602.1, "score": 0.5}


AWKWARD = r"""<i> </i> <b>bold</b> <v <font <unk> <o> <o,f0> > --> &amp; & {\an8} [noise] Note: B:
NOTE WEBVTT 1 10:30 ;; - >> =1+1 "so" naïve. Grüße, да? extraordinarily yes yes""".split()
texts = st.lists(st.sampled_from(AWKWARD), max_size=25).map(" ".join)


@st.composite
def calls(draw):
    speakers = draw(st.sampled_from([["A"], ["A", "B", "other-1"], [None]]))
    starts = sorted(draw(st.lists(st.integers(0, 300), max_size=6)))
    pace = st.sampled_from([0, 0.3, 2])
    return [turn(draw(st.sampled_from(speakers)), s / 10, draw(texts), draw(pace)) for s in starts]


@pytest.mark.parametrize("name", ["txt", "srt", "vtt", "json", "stm"])
@given(turns=calls())
@example(turns=[turn(None, 0, "Note: yes"), turn(None, 1, "Note: no")])
@example(turns=[turn("A", 0, "yes " * 9 + "Note: " + "yes " * 8)])
def test_the_same_words_and_speakers_are_read_back(tmp_path_factory, name, turns):
    read = read_transcripts(write(tmp_path_factory.getbasetemp(), name, turns))
    expected = words_by_speaker((t.speaker, t.text) for t in turns)
    assert words_by_speaker(read.select("speaker", "text").rows()) == expected


@given(calls())
def test_every_cue_is_short_and_in_order(turns):
    cues = cues_of(turns)
    for cue in cues:
        lines = [f"{cue.speaker}: {cue.lines[0]}" if cue.speaker else cue.lines[0], *cue.lines[1:]]
        assert len(lines) <= 2 and max(map(len, lines)) <= 42
        assert 0.099 < cue.end - cue.start < 7.001
    assert all(first.start <= second.start for first, second in pairwise(cues))


def test_cues_end_with_sentences_and_at_pauses_and_take_their_words_times():
    text = "I lost my debit card yesterday at the station. Could you please send me a new one soon?"
    spoken = turn("A", 10, text + " Thanks.")
    spoken.words[-1] |= {"start": 20, "end": 20.25}
    spoken.end = 22
    assert [(round(c.start, 3), round(c.end, 3), c.lines) for c in cues_of([spoken])] == [
        (10, 12.7, ["I lost my debit card", "yesterday at the station."]),
        (12.7, 15.4, ["Could you please", "send me a new one soon?"]),
        (20, 21, ["Thanks."]),  # it stays long enough to be read
    ]


def test_a_turn_with_no_word_times_is_spread_over_its_length():
    cues = cues_of([ParsedTurn("", "word " * 60, "A", 100, 120)])
    assert (cues[0].start, cues[-1].end) == (100, 120)
    assert cues[2].start == pytest.approx(110, abs=1)


def test_chinese_is_cut_between_characters_and_never_before_punctuation():
    text = "今天天气很好，我们一起去公园散步吧。" * 5
    lines = [line for cue in cues_of([ParsedTurn("", text, None, 0, 12)]) for line in cue.lines]
    assert "".join(lines) == text
    assert all(len(line) <= 21 and line[0] not in "，。" for line in lines)


def test_markup_stays_text_for_other_parsers(tmp_path):
    turns = [turn("A", 0, "<b>x</b> --> y & <script>\x1b[2J")]
    [caption] = webvtt.read(write(tmp_path, "vtt", turns)).captions
    assert caption.raw_text == "<v A>&lt;b&gt;x&lt;/b&gt; --&gt; y &amp; &lt;script&gt; [2J"
    [subtitle] = srt.parse(write(tmp_path, "srt", turns).read_text())
    assert "<b>" not in subtitle.content and "-->" not in subtitle.content


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize("name", ["srt", "vtt"])
def test_ffmpeg_reads_the_subtitles(tmp_path, name):
    command = ["ffmpeg", "-v", "error", "-i", write(tmp_path, name, DIALOGUE), "-f", "srt", "-"]
    cues = list(srt.parse(subprocess.check_output(command, text=True)))
    assert [cue.start.total_seconds() for cue in cues] == [1, 3601.5]
    assert cues[1].content.endswith("It's me.")


def test_a_study_writes_each_call_under_a_safe_name_and_invents_no_times(tmp_path):
    rows = [
        {"call": "../up", "side": "A", "position": 0, "start": 1, "end": 2, "text": "hello"},
        {"call": "untimed", "side": "A", "position": 0, "text": "one"},
        {"call": "untimed", "side": "B", "position": 1, "text": "two"},
        {"call": "é" * 300, "side": "mixed", "position": 0, "text": "three"},
    ]
    turns = pl.DataFrame(rows, schema=TURNS)
    folder, rttm = tmp_path / "system", tmp_path / "system.rttm"
    export_calls(call_transcripts(turns, turns), ["txt", "srt"], folder, rttm)
    assert [file.name for file in (folder / "srt").iterdir()] == ["%2E.%2Fup.srt"]
    assert (folder / "txt/untimed.txt").read_text() == "A: one\nB: two\n"
    assert next(folder.glob("txt/é*")).read_text() == "three\n"
    assert rttm.read_text() == "SPEAKER ../up 1 1.000 1.000 <NA> <NA> A <NA> <NA>\n"


@given(
    st.sampled_from(["call", "a b;%", "#", "é"]),
    st.sampled_from(["", "yes", '"so" a,b', "<o,f0,male> hi", "<NA>", "<unk> $1", "x <o> y"]),
    st.floats(0, 50_000),
)
def test_all_calls_stm_has_the_lines_of_one_calls(tmp_path_factory, name, text, start):
    row = {"call": name, "side": name, "position": 0, "start": start, "end": start, "text": text}
    export(turns := pl.DataFrame([row]), stem := tmp_path_factory.getbasetemp() / "all")
    time = turns["start"].round(3).item()
    assert stem.with_suffix(".stm").read_text() == stm_line(name, name, time, time, text)
