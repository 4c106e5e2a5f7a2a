"""Notice when several hypotheses are really the calls that an unquoted pattern expanded to."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from talkprint.errors import UserError
from talkprint.formats.transcripts.calls import likeness, opening_of
from talkprint.formats.transcripts.parsed_turn import use_reference_texts
from talkprint.formats.transcripts.shelf import HeldCalls

UNRELATED = 0.25  # the `likeness` below which two transcripts seem to be of different calls
ENOUGH_WORDS = 20  # to judge that by


def refuse_expanded_pattern(
    reference_path: Path, reference: HeldCalls, hypotheses: Mapping[Path, HeldCalls]
) -> None:
    """Refuse files from one folder that are different calls, and not one call's transcripts."""
    paths = [reference_path, *hypotheses]
    suspects = {path: calls for path, calls in hypotheses.items() if _has_sibling(path, paths)}
    if len(reference) > 1:
        strays = _files_with_own_calls(suspects)
    else:
        strays = _named_as_other_calls(reference_path, min(reference), suspects, hypotheses)
        strays = strays or _unrelated(reference, suspects)
    if strays:
        pattern = strays[0].with_name(f"*{strays[0].suffix}")
        raise UserError(
            f"{strays[0]} and the files beside it seem to be different calls, and not different "
            "systems' transcripts of the same calls. To score them together, give their folder, "
            f"or put the pattern in quotes, as in '{pattern}'. To rank them anyway, put each in a "
            "folder of its own."
        )


def _are_siblings(path: Path, other: Path) -> bool:
    same_kind = (path.parent, path.suffix) == (other.parent, other.suffix)
    return path != other and same_kind and path.is_file() and other.is_file()


def _has_sibling(path: Path, paths: Collection[Path]) -> bool:
    return any(_are_siblings(path, other) for other in paths)


def _files_with_own_calls(suspects: Mapping[Path, HeldCalls]) -> list[Path]:
    """Return the files, if there are several and no call is in two of them."""
    calls = [call for own in suspects.values() for call in own]
    return [*suspects] if len(suspects) > 1 and len(set(calls)) == len(calls) else []


def _named_as_other_calls(
    reference_path: Path,
    call: str,
    suspects: Mapping[Path, HeldCalls],
    every: Mapping[Path, HeldCalls],
) -> list[Path]:
    """Find call2 given against call1, or a file beside the reference that a hypothesis has too."""

    def is_other_call(path: Path, name: str) -> bool:
        if re.sub(r"\d+", "0", name) == re.sub(r"\d+", "0", call):
            return True
        # As in `refs/* vendor/*`, where the reference's own call comes again too.
        others = {own for other, calls in every.items() if other != path for own in calls}
        return _are_siblings(path, reference_path) and {call, name} <= others

    return [
        path
        for path, calls in suspects.items()
        if call not in calls and any(is_other_call(path, name) for name in calls)
    ]


def _unrelated(reference: HeldCalls, suspects: Mapping[Path, HeldCalls]) -> list[Path]:
    """Return the files whose words are unlike the reference's, if that is true of most."""
    [turns] = reference.values()
    use_reference_texts(turns)
    opening = opening_of(turns)
    if len(opening.split()) < ENOUGH_WORDS:
        return []
    unlike = [
        path
        for path, calls in suspects.items()
        if all(likeness(opening, opening_of(turns)) < UNRELATED for turns in calls.values())
    ]
    return unlike if len(unlike) > max(1, len(suspects) / 2) else []
