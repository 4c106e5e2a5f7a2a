"""All that would make a job fail, as far as it can be known beforehand."""

import os
from collections.abc import Iterator
from itertools import product

from talkprint.anonymization import SHARE_FOLDER
from talkprint.attribution.trial_file import read_trial_file
from talkprint.corpus import listing
from talkprint.corpus.audio_copies import listed_copies
from talkprint.corpus.metadata_table import read_metadata_table
from talkprint.errors import UserError
from talkprint.formats.uem import regions_of
from talkprint.planning import english_only, voices
from talkprint.planning.plan import Plan
from talkprint.text.normalizers import normalizer_for
from talkprint.wer.term_finders import ListedTerms


def problems_of(plan: Plan) -> list[str]:
    language = english_only.problems(plan.settings)
    return [
        *_experiments(plan),
        *language,
        *_models(plan),
        *_systems(plan),
        *_copies(plan),
        *_audio(plan),
        *_lists(plan),
    ]


def missing_keys(plan: Plan) -> Iterator[str]:
    """These do not stop a run, since calls that are cached need no key."""
    for name in plan.made_by("upload"):
        variable = getattr(plan.settings.systems[name], "key_source", None)
        if variable and not os.environ.get(variable):
            yield f"{variable} is NOT SET, and {name} needs it: run `export {variable}=YOUR-KEY`."


def _experiments(plan: Plan) -> Iterator[str]:
    settings = plan.settings
    for name in settings.experiments or []:
        if name in plan.obstacles:
            yield (
                f'config, experiments: "{name}" cannot run, as {plan.obstacles[name]}. '
                "Change that, or remove this experiment."
            )
    if not plan.transcripts:
        yield "The corpus has no transcripts, and the config lists no systems. Add either."
    if settings.wer.calls == "test-trials" and "attribution" in plan.obstacles:
        yield (
            f"config, wer.calls: there are no test trials, as {plan.obstacles['attribution']}. "
            'Use "all".'
        )
    if settings.der.uem:
        try:
            regions_of(settings.der.uem, {call.call for call in plan.calls})
        except UserError as error:
            yield from (f"config, der.uem: {problem}" for problem in error.problems)
    if settings.trials.file:
        try:
            read_trial_file(settings.trials.file, {call.call for call in plan.calls})
        except UserError as error:
            yield from error.problems


def _lists(plan: Plan) -> Iterator[str]:
    """Read the list of terms and the tables of metadata now, as their jobs run last."""
    settings = plan.settings
    try:
        if settings.wer.term_list:
            normalize = normalizer_for(settings.wer.normalizer, settings.language)
            ListedTerms(settings.wer.term_list, normalize)
        for table in settings.corpus.metadata:
            read_metadata_table(table, {call.call for call in plan.calls})
    except UserError as error:
        yield from error.problems


def _models(plan: Plan) -> Iterator[str]:
    if plan.tagger_source and not plan.tagger_source.folder:
        yield f'config, tagger_model: "{plan.tagger_source.id}" is not a folder. Correct the path.'
    sources = [*plan.recogniser_sources.values(), *plan.model_sources.values()]
    yield from filter(None, (source.problem() for source in sources))
    yield from voices.problems(plan.settings, plan.calls, plan.results)
    yield from plan.diarization.problems({call.call for call in plan.calls})
    yield from plan.idiolect.problems()
    if plan.runs("quality"):
        yield from plan.quality.problems()


def _systems(plan: Plan) -> Iterator[str]:
    for position, (name, system) in enumerate(plan.settings.systems.items()):
        yield from (f"config, systems.{name}.{problem}" for problem in system.problems())
        for source in plan.reads(name):
            if source in plan.copies:
                yield (
                    f'config, systems.{name}.of: "{source}" is an anonymised copy. Name its '
                    "original instead."
                )
            elif source not in plan.transcripts or source in [*plan.settings.systems][position:]:
                yield (
                    f'config, systems.{name}: it is made from "{source}", which the corpus lacks '
                    "and no system above it provides. Add that, or remove this system."
                )


def _copies(plan: Plan) -> Iterator[str]:
    """A key must not be sent with a copy, nor be overwritten by another."""
    taken = {path.resolve() for s in plan.settings.systems.values() for path in s.input_files()}
    corpus = plan.settings.corpus.path
    barred = [folder.resolve() for folder in (plan.results / SHARE_FOLDER, corpus) if folder]
    for name, key in product(plan.copies, ("key", "review")):
        if path := getattr(plan.settings.systems[name], key):
            place = path.resolve()
            if place in taken or place.is_dir() or any(map(place.is_relative_to, barred)):
                yield (
                    f'config, systems.{name}.{key}: "{path}" is a folder, is used for something '
                    "else, or lies in the corpus or in what is sent. Give a file of its own."
                )
            taken.add(place)


def _audio(plan: Plan) -> Iterator[str]:
    corpus = plan.settings.corpus
    if plan.audio_systems and not any(call.decodable for call in plan.calls):
        needed = {
            "fisher": "the packages LDC2004S13 and LDC2005S13, and the LDC encoding",
            "folder": "recordings in the folder",
        }.get(corpus.format, "a file for each side; in a table, the column audio")
        yield (
            f"config, {', '.join(f'systems.{name}' for name in plan.audio_systems)}: "
            f"the corpus has no audio to decode (that takes {needed}). "
            "Add them, or remove each such system."
        )
    if not plan.reads_audio:
        return
    from_commands = [call.call for call in plan.calls if call.needs_command]
    if from_commands and not corpus.run_commands:
        yield (
            f"{corpus.path}: the audio of {len(from_commands):,} call(s), such as "
            f'"{from_commands[0]}", comes from shell commands, which run only with your '
            "permission. Read them, and if you trust them, set corpus.run_commands: true."
        )
    yield from listing.audio_problems(plan.calls, plan.audio_versions)
    for name, folder in plan.audio_folders.items():
        try:
            if not folder.is_dir():
                raise UserError(f'"{folder}" is not a folder. Correct the path.')
            if from_commands:
                raise UserError(
                    "copies are found by file name, so the corpus must give files, not commands."
                )
            problems = listing.audio_problems(listed_copies(plan.calls, folder))
        except UserError as error:
            problems = list(error.problems)
        yield from (f"config, systems.{name}.audio: {problem}" for problem in problems)
