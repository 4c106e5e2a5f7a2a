"""The call list and the audio check that planning needs, cached because every job plans again."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from talkprint import audio
from talkprint.config import CorpusSettings
from talkprint.corpus import open_format
from talkprint.corpus.corrections import correction_files
from talkprint.corpus.exclusion import exclude_from_listing
from talkprint.corpus.model import ONE_TURN_SECONDS, ListedCall
from talkprint.errors import UserError
from talkprint.formats.transcripts import format_module
from talkprint.home import PACKAGE
from talkprint.storage.files import digest, fingerprint, write_text

T = TypeVar("T")
CACHE = Path(".snakemake/talkprint")


def _cached(key: str, shape: type[T], compute: Callable[[], T]) -> T:
    path, adapter = CACHE / f"{key[:32]}.json", TypeAdapter(shape)
    with suppress(FileNotFoundError, ValueError):
        return adapter.validate_json(path.read_bytes())
    value = compute()
    write_text(path, adapter.dump_json(value).decode())
    return value


def source_files(settings: CorpusSettings) -> list[Path]:
    corpus_format, path = open_format(settings)
    further = [*filter(None, [settings.table]), *correction_files(settings.corrections)]
    return [*corpus_format.source_files(path), *further]


def transcript_modules(files: list[Path]) -> list[str]:
    """Return the modules of the transcript formats that these files are in."""
    key = digest("formats", fingerprint([*files, *sorted(PACKAGE.glob("formats/**/*.py"))]))
    return _cached(key, list[str], lambda: sorted({*filter(None, map(format_module, files))}))


def list_calls(settings: CorpusSettings, version: str) -> list[ListedCall]:
    """List the calls in order. `version` must change whenever the files or their reader do."""
    corpus_format, path = open_format(settings)
    key = digest(settings.format, settings.options, path, version, [*ListedCall.model_fields])

    def compute() -> list[ListedCall]:
        if hasattr(corpus_format, "list_calls"):
            return list(map(_with_length, corpus_format.list_calls(path, **settings.options)))
        return list(map(_with_length, corpus_format.read(path, **settings.options).listing()))

    calls = exclude_from_listing(_cached(key, list[ListedCall], compute), settings.exclude)
    return sorted(calls, key=lambda listed: listed.call)


def _with_length(listed: ListedCall) -> ListedCall:
    """Count the whole of a recording that has no turn times as speech."""
    lengths = []
    for path in {use.path for use in listed.audio if not use.timed}:
        with suppress(UserError):  # planning names every unreadable file at once
            lengths.append(audio.describe(Path(path))[1])
    if not lengths:
        return listed
    unsettled = listed.unsettled or max(lengths) > ONE_TURN_SECONDS
    # A short recording with a transcript is one utterance, unless that names several speakers.
    mixed = listed.mixed and (unsettled or not listed.has_reference)
    found = {"speech_seconds": sum(lengths), "unsettled": unsettled or mixed, "mixed": mixed}
    return listed.model_copy(update=found)


def unpaired(calls: list[ListedCall]) -> list[str]:
    """Warn if there are recordings and references, but no call has both."""
    recorded = {listed.call for listed in calls if listed.decodable}
    transcribed = {listed.call for listed in calls if listed.has_reference}
    if not (recorded and transcribed) or recorded & transcribed:
        return []
    return [
        f'NO CALL HAS BOTH audio and a reference: "{min(recorded)}" has only audio, and '
        f'"{min(transcribed)}" only text. If they belong together, give them one name.'
    ]


def audio_fingerprint(calls: list[ListedCall]) -> str:
    return fingerprint(use.path for listed in calls for use in listed.audio)


def audio_problems(calls: list[ListedCall], version: object = None) -> list[str]:
    """Check every audio file's channels and length against what its call expects.

    `version` must change whenever a file does. It spares looking at them all again.
    """
    uses, code = to_json([listed.audio for listed in calls]), sorted(PACKAGE.glob("audio/*.py"))
    key = digest(uses.decode(), version or audio_fingerprint(calls), fingerprint(code))
    return _cached(
        key, list[str], lambda: [p for listed in calls for p in audio_problems_of(listed)]
    )


def audio_problems_of(listed: ListedCall) -> list[str]:
    problems, lengths = [], dict[str, audio.Length]()
    for use in listed.audio:
        path = Path(use.path)
        try:
            length = lengths[use.path] = lengths.get(use.path) or audio.measure(path)
        except UserError as error:
            problems.append(str(error))
            continue
        if use.channel is not None and use.channel >= length.channels:
            problems.append(
                f"{path} has {length.channels} channel(s), but the call needs {use.channel + 1}. "
                "Point at the recording with all channels, or correct the channel."
            )
        elif problem := audio.shortfall(path, length, use.last_start, use.last_end):
            problems.append(problem)
    return [f'call "{listed.call}": {problem}' for problem in dict.fromkeys(problems)]
