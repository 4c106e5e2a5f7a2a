"""Two texts lined up, for a reader."""

from collections.abc import Iterator
from itertools import groupby

from rapidfuzz.distance import Levenshtein


def differences(said: list[str], heard: list[str]) -> Iterator[tuple[str, str]]:
    """Yield stretches of what was said and what was heard, by turns equal and unequal."""
    for _, edits in groupby(Levenshtein.opcodes(said, heard), lambda edit: edit.tag == "equal"):
        first, last = (run := list(edits))[0], run[-1]
        yield (
            " ".join(said[first.src_start : last.src_end]),
            " ".join(heard[first.dest_start : last.dest_end]),
        )


def marked(said: list[str], heard: list[str]) -> str:
    """Write the differences as [-missed-]{+invented+}, as git and wdiff do."""
    return " ".join(
        one if one == other else f"[-{one}-]" * bool(one) + f"{{+{other}+}}" * bool(other)
        for one, other in differences(said, heard)
    )
