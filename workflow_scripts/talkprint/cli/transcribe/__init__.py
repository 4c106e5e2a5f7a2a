"""`talkprint transcribe`: write transcripts with speakers from recordings, with no config."""

import argparse
import tempfile
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from talkprint import limits
from talkprint.cli.transcribe.pipeline import Pipeline, settings_for, system_for
from talkprint.config.language_codes import is_english, language_code
from talkprint.corpus.recordings import Recording, find_recordings, without_study_advice
from talkprint.engine.startup import choose_device
from talkprint.errors import UserError, suggest
from talkprint.formats.transcripts.writers import WRITERS, CallTranscript
from talkprint.home import redirect_caches
from talkprint.storage.files import write_text

DEFAULT_MODEL = "openai/whisper-base"
# Each batch loads the models again, but its transcripts are written as soon as it is done.
BATCH_SECONDS, BATCH_RECORDINGS = 1800, 500


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.description = (
        "Transcribe recordings, with speakers and times. The first run downloads what it needs. "
        "A recording is decoded only once, whether by this command or by a study."
    )
    add = command.add_argument
    add("audio", type=Path, nargs="+", metavar="AUDIO", help="audio or video files, or folders")
    text = "the folder for the transcripts, which are named after the recordings"
    add("--output", "-o", type=Path, required=True, metavar="DIR", help=text)
    text = (
        "a speech-to-text model for transformers or sherpa-onnx, as a Hugging Face id or a folder "
    )
    text += f"(default: {DEFAULT_MODEL})"
    add("--model", metavar="ID", help=text)
    text = "send the speech to this server with OpenAI's transcription API, which runs --model"
    add("--base-url", metavar="URL", help=text)
    text = "the environment variable with that server's key (OpenAI's and Groq's are known)"
    add("--key-variable", metavar="NAME", help=text)
    text = "the number of people who speak in each recording (default: it is estimated)"
    add("--speakers", type=int, metavar="N", help=text)
    add("--language", metavar="CODE", help="the language spoken, such as de (default: en)")
    text = f"any of {', '.join(WRITERS)}, with commas between them (default: all)"
    add("--format", "--formats", action="append", metavar="LIST", help=text)
    text = "mix a file's channels and tell the voices apart (default: each channel is a speaker)"
    add("--mix", action="store_true", help=text)
    add("--device", choices=("auto", "cpu", "cuda"), default="auto", help="default: a GPU, if any")
    text = "replace transcripts that lie beside their recordings, which may be a person's work"
    add("--overwrite", action="store_true", help=text)


def _formats(given: list[str] | None) -> list[str]:
    names = [name.strip(". ").lower() for name in ",".join(given or WRITERS).split(",")]
    names = [{"text": "txt", "webvtt": "vtt"}.get(name, name) for name in names if name]
    for name in names or [""]:
        if name not in WRITERS:
            raise UserError(f'--format "{name}" is not a format. {suggest(name, WRITERS)}')
    return list(dict.fromkeys(names))


def _check(options: argparse.Namespace) -> None:
    if options.speakers is not None and not 1 <= options.speakers <= len(limits.SIDES):
        raise UserError(
            f"--speakers {options.speakers}: give a number from 1 to {len(limits.SIDES)}."
        )
    if options.base_url and not options.model:
        raise UserError("--base-url needs --model, with the server's name for its model.")
    if options.key_variable and not options.base_url:
        raise UserError("--key-variable is for a server. Give its address with --base-url.")
    language = options.language and language_code(options.language)
    if options.model and options.model.endswith(".en") and not is_english(language):
        raise UserError(
            f'--model "{options.model}" knows only English, not {language}. '
            f'Use "{options.model.removesuffix(".en")}".'
        )
    if options.output.exists() and not options.output.is_dir():
        raise UserError(f"--output {options.output} is a file. Give a folder.")


def _mixes(recording: Recording, options: argparse.Namespace) -> bool:
    """Tell whether the channels are anything but one for each speaker, as a call's are."""
    other_count = options.speakers not in (None, recording.channels)
    return options.mix or recording.is_video or other_count or recording.channels == 1


def _batches(recordings: list[Recording]) -> Iterator[list[Recording]]:
    batch: list[Recording] = []
    for recording in recordings:
        batch.append(recording)
        if len(batch) == BATCH_RECORDINGS or sum(each.seconds for each in batch) >= BATCH_SECONDS:
            yield batch
            batch = []
    if batch:
        yield batch


def _transcribe_the_readable(
    pipeline: Pipeline, batch: list[Recording], mix: bool, problems: list[str]
) -> Iterator[CallTranscript]:
    """Go on without a recording whose damage shows only as it is decoded. The rest are cached."""
    while batch:
        try:
            return pipeline.transcribe(batch, mix)
        except UserError as error:
            readable = [r for r in batch if not str(error).startswith(f"{r.path.absolute()}")]
            if len(readable) == len(batch):
                raise
            problems += map(without_study_advice, error.problems)
            batch = readable
    return iter(())


def _write(
    transcript: CallTranscript,
    recording: Recording,
    formats: list[str],
    options: argparse.Namespace,
) -> Iterator[str]:
    """Write one recording's files. Yield a problem for each that is not written."""
    for name in formats:
        file, text = options.output / f"{recording.name}.{name}", WRITERS[name].write(transcript)
        beside = file.is_file() and options.output.samefile(recording.path.parent)
        if file.is_dir():
            yield f"{file} is a folder. Rename it, or choose another --output."
        elif beside and not options.overwrite and file.read_bytes() != text.encode():
            yield f"{file} exists, and was kept. Choose another --output, or pass --overwrite."
        else:
            write_text(file, text)


def _summary(transcript: CallTranscript, recording: Recording) -> str:
    renamed = f' (written as "{recording.name}")' if recording.name != recording.path.stem else ""
    if not (turns := transcript.spoken):
        return f"{recording.path}{renamed}: no words were heard, so its transcript is empty."
    speakers = len({turn.speaker for turn in turns})
    return f"{recording.path}{renamed}: {speakers} speaker(s), {len(turns):,} turn(s)"


def main(options: argparse.Namespace) -> str:
    formats = _formats(options.format)
    _check(options)
    recordings, problems = find_recordings(options.audio)
    if not recordings:
        raise UserError(*problems)
    options.output.mkdir(parents=True, exist_ok=True)
    redirect_caches()
    diarization = {"speakers": options.speakers}
    if options.base_url:
        server = {"base_url": options.base_url, "key_variable": options.key_variable}
        system = {"backend": "openai", "model": options.model} | server
    else:
        system = system_for(options.model or DEFAULT_MODEL)
    settings = settings_for(
        system, options.language, diarization=diarization, device=options.device
    )
    by_name, done = {recording.name: recording for recording in recordings}, 0
    with tempfile.TemporaryDirectory() as scratch:
        pipeline = Pipeline(settings, choose_device(settings), Path(scratch))
        for mix in (True, False):
            for batch in _batches([each for each in recordings if _mixes(each, options) == mix]):
                length = timedelta(seconds=round(sum(each.seconds for each in batch)))
                left = f"{done:,} of {len(recordings):,} done"
                print(f"Transcribing {len(batch):,} recording(s) of {length} in all; {left}.")
                for transcript in _transcribe_the_readable(pipeline, batch, mix, problems):
                    problems += _write(transcript, by_name[transcript.call], formats, options)
                    print(_summary(transcript, by_name[transcript.call]), flush=True)
                    done += 1
    outcome = f"{done:,} recording(s) transcribed into {options.output}, as {', '.join(formats)}."
    if problems:
        print(outcome)
        raise UserError(*problems)
    return outcome
