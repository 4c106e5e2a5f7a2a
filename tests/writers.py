"""Write one call's turns, each (speaker, start, end, text), as other tools do."""

import csv
import html
import json

import av
import numpy as np
import polars as pl
import xlsxwriter
from praatio import textgrid

COLUMNS = ["call", "speaker", "start", "end", "text"]


def _lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _clock(seconds, mark):
    ms = round(seconds * 1000)
    return f"{ms // 3600000:02}:{ms // 60000 % 60:02}:{ms // 1000 % 60:02}{mark}{ms % 1000:03}"


def _words(turn):
    _, start, end, text = turn
    edges = np.linspace(start, end, len(text.split()) + 1).round(3).tolist()
    return list(zip(text.split(), edges, edges[1:], strict=False))


def _rows(path, turns):
    return [[path.name.partition(".")[0], *turn] for turn in turns]


def stm(path, turns):
    _lines(path, ("{} 1 {} {} {} <o,f0,unknown> {}".format(*row) for row in _rows(path, turns)))


def ctm(path, turns):
    _lines(
        path,
        (
            f"{path.stem} 1 {start} {end - start:.3f} {word} 0.9 lex {turn[0]}"
            for turn in turns
            for word, start, end in _words(turn)
        ),
    )


def seglst(path, turns):
    keys = ["session_id", "speaker", "start_time", "end_time", "words"]
    path.write_text(json.dumps([dict(zip(keys, r, strict=True)) for r in _rows(path, turns)]))


def praat(form):
    def write(path, turns):
        grid = textgrid.Textgrid()
        for speaker in dict.fromkeys(turn[0] for turn in turns):
            own = [turn[1:] for turn in turns if turn[0] == speaker]
            grid.addTier(textgrid.IntervalTier(speaker, own, 0, turns[-1][2]))
        grid.save(str(path), form, includeBlankSpaces=True)

    return write


def srt(path, turns):
    _lines(
        path,
        (
            f"{n}\n{_clock(start, ',')} --> {_clock(end, ',')}\n[{who}]: {text}\n"
            for n, (who, start, end, text) in enumerate(turns, start=1)
        ),
    )


def vtt(path, turns):
    cues = (
        f"cue-{start}\n{_clock(start, '.')} --> {_clock(end, '.')} align:start\n"
        f"<v {who}>{html.escape(text)}</v>\n"
        for who, start, end, text in turns
    )
    _lines(path, ["WEBVTT\n", "NOTE made for a test\n", *cues])


def whisperx(path, turns):
    segments = [
        dict(zip(COLUMNS[1:], turn, strict=True))
        | {
            "words": [
                {"word": w, "start": s, "end": e, "speaker": turn[0]} for w, s, e in _words(turn)
            ]
        }
        for turn in turns
    ]
    path.write_text(json.dumps({"segments": segments}))


def assemblyai(path, turns):
    utterances = [
        {"speaker": who, "start": round(1000 * start), "end": round(1000 * end), "text": text}
        for who, start, end, text in turns
    ]
    path.write_text(json.dumps({"status": "completed", "utterances": utterances}))


def plain(path, turns):
    _lines(path, (f"{who}: {text}" for who, _, _, text in turns))


def delimited(path, turns):
    with path.open("w", newline="", encoding="utf-8") as file:
        dialect = "excel-tab" if path.suffix == ".tsv" else "excel"
        csv.writer(file, dialect).writerows([COLUMNS, *_rows(path, turns)])


def typed(path, turns):
    table = pl.DataFrame(_rows(path, turns), COLUMNS, orient="row")
    (table.write_parquet if path.suffix == ".parquet" else table.write_ndjson)(path)


def workbook(path, turns):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        book.add_worksheet("About").write(0, 0, "Our calls")
        sheet = book.add_worksheet()
        rows = [["Turns"], [], [name.title() for name in COLUMNS], *_rows(path, turns)]
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row)


WRITERS = {
    ".stm": stm,
    ".ctm": ctm,
    ".seglst.json": seglst,
    ".TextGrid": praat("long_textgrid"),
    ".textgrid": praat("short_textgrid"),
    ".srt": srt,
    ".vtt": vtt,
    ".wav.json": whisperx,
    ".json": assemblyai,
    ".txt": plain,
    ".csv": delimited,
    ".tsv": delimited,
    ".jsonl": typed,
    ".parquet": typed,
    ".xlsx": workbook,
}


def encode(path, samples, rate, codec):
    """Write stereo audio through FFmpeg's encoders."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, layout="stereo")
        planes = np.ascontiguousarray(samples.T, np.float32)
        frame = av.AudioFrame.from_ndarray(planes, "fltp", "stereo")
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode()])
