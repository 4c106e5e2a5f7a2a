"""Which experiments a study runs, given what its corpus holds."""

from typing import get_args

from talkprint.config import Experiment, Settings
from talkprint.config.backends import backend_of
from talkprint.corpus.model import ListedCall
from talkprint.planning import english_only

ALL: tuple[Experiment, ...] = get_args(Experiment)
PREREQUISITES: dict[Experiment, tuple[Experiment, ...]] = {
    "floors": ("attribution",),
    "probing": ("attribution",),
    "generalization": ("attribution", "probing"),
}


def voters(settings: Settings) -> list[str]:
    """Return the systems that heard the calls for themselves, and so can judge each other."""
    systems = settings.systems.items()
    return [name for name, system in systems if not backend_of(system).reads(system)]


def listening_needs(settings: Settings, calls: list[ListedCall]) -> list[tuple[bool, str]]:
    """Return what quality estimation needs in order to use the audio, and why each is unmet."""
    alone = "and the config lists fewer than two recognisers"
    has_labels = any(call.has_reference for call in calls) or settings.quality.train_study
    return [
        (any(call.decodable for call in calls), f"the corpus has no audio, {alone}"),
        (
            any(not (s.is_simulated or s.is_copy) for s in settings.systems.values()),
            "the config lists no recognisers",
        ),
        (
            bool(has_labels) or len(voters(settings)) > 1,
            f"the corpus has no reference transcripts, quality.train_study is not set, {alone}",
        ),
        english_only.quality_need(settings),
    ]


def obstacles(settings: Settings, calls: list[ListedCall]) -> dict[Experiment, str]:
    """Return the reason for each experiment that cannot run."""
    reference = any(call.has_reference for call in calls)
    transcripts = reference + len(settings.systems)
    speakers = settings.corpus.speakers != "call" and any(call.has_speakers for call in calls)
    several = len(voters(settings)) > 1
    systems = [system for system in settings.systems.values() if not system.is_copy]
    listed = "only anonymised copies" if settings.systems else "no systems"
    text = (transcripts > 0, "there is no transcript, human or recognised")
    human = (reference, "the corpus has no reference transcripts")
    corrected = (True, "")  # corrected passages are references to WER alone
    trials = [
        text,
        (speakers, "speakers are not known across calls"),
        (bool(settings.models), "the config lists no models"),
    ]
    needs: dict[Experiment, list[tuple[bool, str]]] = {
        "wer": [
            corrected if settings.corpus.corrections else human,
            (bool(systems), f"the config lists {listed}"),
        ],
        "attribution": trials,
        "masking": [text],
        "floors": [*trials, human],
        "probing": trials,
        "generalization": [*trials, (transcripts > 1, "there is only one transcript of each call")],
        "consensus": [(several, "the config lists fewer than two recognisers")],
        "quality": [] if several else listening_needs(settings, calls),
    }
    for name, need in english_only.needs(settings).items():
        needs[name].append(need)
    unmet = {name: [why for met, why in needs[name] if not met] for name in ALL}
    return {name: reasons[0] for name, reasons in unmet.items() if reasons}


def choose(named: list[Experiment] | None, blocked: dict[Experiment, str]) -> list[Experiment]:
    """Return the named experiments and their prerequisites, or else all that can run."""
    wanted = set(ALL if named is None else named)
    wanted.update(base for name in list(wanted) for base in PREREQUISITES.get(name, ()))
    if wanted == {"masking"}:  # masked text is only of use to these two
        wanted |= {"wer", "attribution"}
    return [name for name in ALL if name in wanted and name not in blocked]
