"""The command's files. A small lexicon stands in for spaCy, whose tests are in tests/envs."""

import argparse
import gzip
import json
import random
import re
import stat
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import soundfile
import vendor_shapes
import writers
from talkprint.anonymization.annotation import ANNOTATIONS, with_annotations
from talkprint.anonymization.originals import format_of, of_corpus
from talkprint.anonymization.release import Release, write_folder
from talkprint.anonymization.tokens import tokenize
from talkprint.anonymization.writers import WRITERS
from talkprint.asr.backends.anonymized import AnonymizedSystem
from talkprint.cli import anonymize
from talkprint.config import CorpusSettings
from talkprint.corpus.detection import detect_format
from talkprint.corpus.importers import fisher, harper_valley, kaldi, lhotse, swda
from talkprint.corpus.importers.folder import read as read_folder
from talkprint.errors import UserError
from talkprint.formats.transcripts import TRANSCRIPT_FORMATS, read_file

NAMES = {"patricia", "okafor", "tobias"}
TURNS = [
    ("Tobias", 0.5, 4.5, "Hello, this is Tobias."),
    ("Okafor", 6.0, 14.0, "My name is Patricia Okafor, card 4417 1234"),
    ("Tobias", 16.0, 19.0, "Thank you Patricia"),
]
TAGGED = ["Hello, this is [PERSON].", "My name is [PERSON], card [NUMBER]", "Thank you [PERSON]"]
SECRETS = re.compile(r"patricia|okafor|tobias|case7731|4417 1234", re.IGNORECASE)


def looked_up(turns):
    rows = []
    for text in turns["text"].fill_null("").unique():
        named = [token.word in NAMES for token in tokenize(text).tokens]
        tags, capitalised = ["NNP" if n else "" for n in named], [3.0 if n else -3.0 for n in named]
        rows.append((text, tags, [""] * len(named), capitalised, named, [False] * len(named)))
    return pl.DataFrame(rows, schema={"text": pl.String} | ANNOTATIONS, orient="row")


@pytest.fixture(autouse=True)
def run(monkeypatch, tmp_path):
    monkeypatch.setattr(anonymize, "_annotations", looked_up)
    monkeypatch.setattr(anonymize, "redirect_caches", lambda: None)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        anonymize.add_arguments(parser := argparse.ArgumentParser())
        return anonymize.main(parser.parse_args(list(map(str, arguments))))

    return run


def everything_in(path):
    """Return the names and contents of all files, zipped ones too."""
    texts = []
    for file in [path] if path.is_file() else sorted(p for p in path.rglob("*") if p.is_file()):
        texts += [str(file), file.read_bytes().decode(errors="ignore")]
        if file.suffix == ".gz":
            texts.append(gzip.decompress(file.read_bytes()).decode())
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                texts += [name + archive.read(name).decode() for name in archive.namelist()]
    return "\n".join(texts)


def in_order(path):
    return sorted(read_file(path), key=lambda turn: turn.start or 0)


def speaker_pattern(turns):
    speakers = [turn.speaker for turn in turns]
    return [speakers.index(speaker) for speaker in speakers]


def assert_same_but_for_names(original, copy):
    before, after = in_order(original), in_order(copy)
    assert format_of(copy) == format_of(original)
    assert [(t.start, t.end) for t in after] == [pytest.approx((t.start, t.end)) for t in before]
    assert [len(t.text.split()) for t in after] == [len(t.text.split()) for t in before]
    assert speaker_pattern(after) == speaker_pattern(before)
    assert not SECRETS.search(everything_in(copy))


def test_every_format_that_holds_a_transcript_has_a_writer():
    assert TRANSCRIPT_FORMATS.keys() - WRITERS.keys() == {"job-reply"}


@pytest.mark.parametrize("suffix", writers.WRITERS)
def test_the_copy_has_the_format_turns_and_times_of_the_original(run, suffix):
    writers.WRITERS[suffix](original := Path(f"case7731{suffix}"), TURNS)
    said = run(original, "--output", "out")
    (copy,) = Path("out").iterdir()
    assert_same_but_for_names(original, copy)
    assert in_order(copy)[1].text.startswith("My name is ") and not SECRETS.search(said)


@pytest.mark.parametrize("shape", vendor_shapes.SHAPES)
def test_a_service_s_json_keeps_its_word_times(run, shape):
    spoken = [(0, "this is Tobias"), (1, "my name is Patricia Okafor")]
    conversation = [
        (who, [(word, 5000 * who + 500 * n, 5000 * who + 500 * n + 400, 0.5) for n, word in words])
        for who, words in ((who, enumerate(text.split())) for who, text in spoken)
    ]
    (original := Path("case7731.json")).write_text(json.dumps(shape(conversation)))
    run(original, "--output", copy := Path("copy.json"))
    assert_same_but_for_names(original, copy)
    times = [[(w["start"], w["end"]) for w in turn.words] for turn in in_order(copy)]
    assert times[1][3:] == [(6.5, 6.9), (7.0, 7.4)]


OTHERS = {
    ".trn": "this is tobias (tobias-case7731)\n",
    ".cha": "@Begin\n@Comment:\tOkafor\n*TOB:\tthis is Tobias . \x15500_1500\x15\n@End\n",
    ".nlp": "token|speaker|ts|endTs|punctuation\nhi|1|1|2|,\nTobias|1|2|3|.\nyes|2|3|4|\n",
    ".rttm": "LEXEME case7731 1 1 0.5 tobias lex Okafor <NA>\n",
    ".jsonl": '{"audio_filepath": "/okafor/case7731.wav", "duration": 2, "text": "hi tobias"}\n',
    ".json": '[{"call": "case7731", "speaker": "Okafor", "text": "hi tobias", "note": "Patricia"}]',
    ".txt": "speaker\ttext\nOkafor\thi tobias\n",
}


@pytest.mark.parametrize("suffix", OTHERS)
def test_notes_paths_and_unknown_columns_do_not_reach_the_copy(run, suffix):
    (original := Path(f"case7731{suffix}")).write_text(OTHERS[suffix])
    run(original, "--output", copy := Path(f"copy{suffix}"))
    assert_same_but_for_names(original, copy)


@pytest.mark.parametrize("case", ["elan-eaf", "teams-docx", "chat-cha", "zoom-names", "rev-nlp"])
def test_the_scoring_cases_keep_their_turns(run, public_data, case):
    for original in public_data(f"scoring-cases/{case}").glob("[rh][ey][fp].*"):
        run(original, "--output", copy := Path(original.name))
        assert_same_but_for_names(original, copy)


def two_calls():
    rows = [(call, *turn) for call in ("case7731", "case7732") for turn in TURNS]
    table = pl.DataFrame(rows, ["call", "speaker", "start", "end", "text"], orient="row")
    table.with_columns(topic=pl.lit("Okafor's card"), sex=pl.lit("f")).write_csv("calls.csv")
    return "calls.csv"


def test_stand_ins_and_ids_hold_within_a_call_and_not_across_calls(run):
    names = ", ".join(["Patricia", "Okafor", "Tobias"])
    rows = [(f"case{n}", "Okafor", text) for n in range(8) for text in (names, "Patricia")]
    pl.DataFrame(rows, ["call", "speaker", "text"], orient="row").write_csv("calls.csv")
    run("calls.csv", "--output", "copy.csv")
    copy = pl.read_csv("copy.csv")
    first, again = copy["text"][::2], copy["text"][1::2]
    assert [text.split(",")[0] for text in first] == again.to_list()
    assert first.n_unique() == copy["speaker"].n_unique() == copy["call"].n_unique() == 8
    run("calls.csv", "--output", "linked.csv", "--link-speakers")
    assert pl.read_csv("linked.csv")["speaker"].n_unique() == 1


def test_tags_and_the_user_s_terms(run):
    run(two_calls(), "--output", "tags.csv", "--tags")
    copy = pl.read_csv("tags.csv")
    assert copy["text"].to_list() == TAGGED * 2 and set(copy["topic"]) == {"[NAME 1]'s card"}
    Path("hide.txt").write_bytes("THANK you\r\n".encode("utf-16"))
    Path("keep.txt").write_text("tobias\n")
    run("calls.csv", "--output", "own.csv", "--tags", "--hide", "hide.txt", "--keep", "keep.txt")
    assert pl.read_csv("own.csv")["text"][:3].to_list() == [
        TURNS[0][3],
        TAGGED[1],
        "[TERM] [PERSON]",
    ]


def test_only_the_key_holds_the_mapping_and_only_its_owner_reads_it(run):
    Path("key.csv").write_text("")
    run(
        two_calls(),
        "--output",
        "out",
        "--key",
        "key.csv",
        "--review",
        "review.csv",
        "--level",
        "style",
    )
    key, review, copy = map(pl.read_csv, ("key.csv", "review.csv", "out/calls.csv"))
    assert {stat.S_IMODE(Path(n).stat().st_mode) for n in ("key.csv", "review.csv")} == {0o600}
    became = dict(key.filter(call="case7731").select("original", "stand_in").iter_rows())
    assert copy["call"][1] == became["case7731"] and "sex" not in copy
    assert became["Patricia Okafor"] in copy["text"][1]
    assert review.row(1)[:2] == ("case7731", 2) and review["original"][1] == "Patricia Okafor"
    assert became["Patricia Okafor"] not in everything_in(Path("review.csv"))


def test_an_earlier_key_is_moved_aside_and_never_lost(run):
    Path("key.csv").write_text("the first key")
    run(two_calls(), "--output", "one", "--key", "key.csv")
    second = Path("key.csv").read_text()
    said = run("calls.csv", "--output", "two", "--key", "key.csv")
    old = sorted(Path().glob("key.old-*.csv"))
    assert [file.read_text() for file in old] == ["the first key", second]
    assert {stat.S_IMODE(file.stat().st_mode) for file in old} == {0o600}
    assert pl.read_csv("two/calls.csv")["call"][0] in Path("key.csv").read_text()
    assert "key.csv already existed, so the old file is now key.old-2.csv." in said
    assert said.startswith("Copied 2 calls, and replaced 6 names, 2 numbers.\nNo span was")
    assert said.splitlines()[-1].startswith("Send only two. Keep key.csv and key.old-2.csv private")


def test_a_study_s_copy_of_each_call_has_that_call_s_format(run):
    (calls := Path("in")).mkdir()
    Path(two_calls()).rename(calls / "export.csv")
    writers.WRITERS[".srt"](calls / "timed.srt", TURNS)
    (calls / "untimed.txt").write_text("Agent: Hello there.\nCaller: Hello Tobias.\n")
    (calls / "speakers.csv").write_text("call,side,speaker\ntimed,A,Tobias\n")
    corpus, settings = read_folder(calls), CorpusSettings(format="folder", path=calls)
    turns = of_corpus(corpus.calls, corpus.turns, settings)
    system = AnonymizedSystem(backend="anonymized")
    release = Release.make(with_annotations(turns, looked_up(turns)), system, random.Random(0))
    write_folder(release, Path("out"))
    original = dict(release.ids.select("new_call", "call").rows())
    suffixes = {original[file.stem]: file.suffix for file in Path("out").iterdir()}
    assert suffixes == {"case7731": ".csv", "case7732": ".csv", "timed": ".srt", "untimed": ".txt"}
    assert next(Path("out").glob("*.txt")).read_text().startswith("Agent: Hello there.\n")


def test_a_folder_loses_its_names_but_keeps_its_sides_together(run):
    (folder := Path("in/okafor")).mkdir(parents=True)
    (folder / "case7731-agent.txt").write_text("this is tobias\n")
    (folder / "case7731-caller.txt").write_text("hello tobias\n")
    Path("in/speakers.csv").write_text("call,speaker\ncase7731,Okafor\n")
    Path("out").mkdir()
    run("in", "--output", "out")
    agent, caller = sorted(Path("out").iterdir())
    assert agent.name.replace("agent", "caller") == caller.name
    assert agent.read_text().split()[-1] == caller.read_text().split()[-1]
    assert not SECRETS.search(everything_in(Path("out")))


def test_published_corpora_keep_their_layouts(run):
    header = "conversation_no,topic_description,from_caller,to_caller"
    with zipfile.ZipFile("swda.zip", "w") as archive:
        archive.writestr("swda-metadata.csv", f"{header}\n4325,PETS,1632,1519\n")
        said = 'utterance_index,caller,text\n1,A,"{F Uh, } hi Tobias. /"\n2,B,Hello. /\n'
        archive.writestr("sw_0001_4325.utt.csv", said)
    run("swda.zip", "--output", "copy.zip", "--tags")
    copy = swda.read(Path("copy.zip"))
    assert copy.turns["text"].to_list() == ["Uh, hi PERSON.", "Hello."]
    assert not re.search("4325|1632|1519", everything_in(Path("copy.zip")))


def write_fisher(folder):
    (folder / "fe_03_p1_calldata.tbl").write_text(
        "CALL_ID,TOPICID,APIN,BPIN\n07731,ENG01,4325,1632\n"
    )
    speakers = "PIN,S_SEX,SIDE_DATA\n4325,M,07731_A/m.a\n1632,F,07731_B/f.a\n"
    (folder / "fe_03_pindata.tbl").write_text(speakers)
    lines = (f"{a} {b} {'AB'[who == 'Okafor']}: {text}\n" for who, a, b, text in TURNS)
    (folder / "fe_03_07731.txt").write_text("# fe_03_07731.sph\n" + "\n".join(lines))


def write_kaldi(folder, timed=True):
    tables = {"wav.scp": ["case7731 /okafor/case7731.wav"], "spk2gender": ["Okafor f", "Tobias m"]}
    for n, (who, start, end, text) in enumerate(TURNS):
        columns = {"text": text, "utt2spk": who, "segments": f"case7731 {start} {end}"}
        for name, value in columns.items():
            tables.setdefault(name, []).append(f"{who}-{n} {value}")
    if not timed:
        tables["wav.scp"] = [f"{line.split()[0]} {line.split()[0]}.wav" for line in tables["text"]]
        del tables["segments"]
    (folder / "train").mkdir()
    for name, lines in tables.items():
        (folder / "train" / name).write_text("\n".join(lines))


def write_lhotse(folder):
    entries = (
        {"id": f"{who}-{start}", "recording_id": "case7731", "start": start, "text": text}
        | {"duration": end - start, "speaker": who, "gender": "f", "custom": {"name": "Patricia"}}
        for who, start, end, text in TURNS
    )
    (folder / "supervisions_test.jsonl").write_text("\n".join(map(json.dumps, entries)))


@pytest.mark.parametrize(
    ("importer", "write"),
    [
        (fisher, write_fisher),
        (kaldi, write_kaldi),
        (kaldi, lambda folder: write_kaldi(folder, timed=False)),
        (lhotse, write_lhotse),
    ],
)
def test_a_corpus_s_own_importer_reads_its_copy(run, importer, write):
    Path("in").mkdir()
    write(Path("in"))
    run("in", "--output", "out", "--tags", "--link-speakers")
    before, after = (importer.read(Path(name)) for name in ("in", "out"))
    assert detect_format(Path("out"))[0] == detect_format(Path("in"))[0]
    assert sorted(after.turns["text"]) == sorted(TAGGED)
    for table, kept in (("turns", ["side", "start", "end"]), ("calls", ["sex", "topic", "split"])):
        old, new = (getattr(c, table).select(kept).sort(kept) for c in (before, after))
        assert new.equals(old)
    assert after.calls["speaker"].n_unique() == 2 and not after.repairs
    stored = everything_in(Path("out")) + after.calls.select("call", "speaker").write_csv()
    assert not SECRETS.search(stored) and not re.search("07731|4325|1632", stored)


def test_a_rewriter_s_answers_are_taken_only_if_they_say_the_same(run, monkeypatch):
    answers = {
        "We went to store for milk.": "We went to the store for milk.",
        "I did not pay Tobias.": "I paid Tobias.",
    }

    def propose(draft, rewriter):
        assert not SECRETS.search(draft.write_csv())
        named = {old.replace("Tobias", "[PERSON]"): new for old, new in answers.items()}
        return draft.with_columns(rewrite=pl.col("sentence").replace_strict(named))

    monkeypatch.setattr(anonymize, "_proposals", propose)
    Path("model").mkdir()
    Path("in.txt").write_text(" ".join(answers))
    said = run(*"in.txt --output out.txt --level style --tags --rewriter model".split())
    assert Path("out.txt").read_text() == "We went to the store for milk. I did not pay [PERSON].\n"
    assert "rewritten 1, unchanged 0, rewrite refused 1" in said


def test_even_turns_move_words_only_within_a_stretch_of_one_speaker(run):
    turns = [
        "A: We left early. Rain fell hard. Roads closed fast.",
        "B: Uh-huh.",
        "A: Cars sank here.",
    ]
    turns += ["B: Poor cars.", "A: Sad."]
    Path("in.txt").write_text("\n".join(turns))
    run(*"in.txt --output out.txt --level style --even-turns".split())
    assert Path("out.txt").read_text().splitlines() == [
        "A: We left early. Rain fell hard.",
        "B:",
        "A: Roads closed fast. Cars sank here.",
        *turns[3:],
    ]


def test_harper_valley_keeps_its_layout(run, public_data):
    run(corpus := public_data("harper-valley"), "--output", "out")
    before, after = harper_valley.read(corpus), harper_valley.read(Path("out"))
    assert (
        after.turns.select("side", "start", "end")
        .sort(pl.all())
        .equals(before.turns.select("side", "start", "end").sort(pl.all()))
    )
    assert not re.search("|".join(before.calls["call"]), everything_in(Path("out")))


def test_audio_is_silenced_in_the_spans_and_nowhere_else(run):
    writers.whisperx(Path("case7731.json"), TURNS)
    samples = np.random.default_rng(0).integers(1, 30_000, (40 * 8000, 2), dtype=np.int16)
    soundfile.write("case7731.flac", samples, 8000)
    run("case7731.json", "--output", "out", "--audio", "case7731.flac")
    text, sound = sorted(Path("out").iterdir())
    expected = samples.copy()
    for start, end in ((3.3, 4.7), (8.8, 11.2), (11.8, 14.2), (17.8, 19.2)):
        expected[round(start * 8000) : round(end * 8000)] = 0
    assert text.stem == sound.stem
    assert np.array_equal(soundfile.read(sound, dtype="int16")[0], expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("calls.csv --output calls.csv", "The output calls.csv is also the input"),
        ("full --output full/share", "The output full/share is inside the input folder. Choose a"),
        (
            "calls.csv --output out --key out/key.csv",
            "output folder. It reveals the real names",
        ),
        (
            "calls.csv --output a.csv --key k.csv --review k.csv",
            "k.csv is also the review list",
        ),
        ("calls.csv --output full", "is not empty"),
        ("calls.csv --output copy.stm", "End its name in .csv"),
        ("absent.csv --output copy.csv", "does not exist"),
        ("calls.csv --output out --hide absent.txt", "--hide: absent.txt"),
        ("calls.csv --output out --audio full", "no recording for 2 of 2 calls"),
        ("calls.csv --output out --even-turns", "--even-turns: this is a part of the level style"),
        ("calls.csv --output out --level style --rewriter t5", "--rewriter: The model"),
        ("german.txt --output out", "not seem to be English"),
    ],
)
def test_refusals_leave_nothing_behind(run, arguments, message):
    two_calls()
    Path("full").mkdir()
    Path("full/old.txt").write_text("old")
    Path("german.txt").write_text("Guten Tag, ich heiße Anna und wohne seit Jahren hier.\n" * 20)
    before = set(Path().rglob("*"))
    with pytest.raises(UserError, match=message):
        run(*arguments.split())
    assert set(Path().rglob("*")) == before
