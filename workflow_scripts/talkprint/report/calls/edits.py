"""What a system wrote in a turn, as edits to the words that the page shows for it."""

from itertools import zip_longest

from rapidfuzz.distance import Levenshtein

from talkprint.text.word_alignment import edits_between
from talkprint.wer.scorers import EDIT_KINDS, Words

# A slot, a kind and the system's word. Word n has slot 2n + 1, and the gap before it has slot 2n.
Edit = tuple[int, str, str]
ALLOWED = "allowed"  # a difference that NIST's alternations or optional words permit


def edits_of(shown: Words, scored: Words, hypothesis: Words) -> list[Edit]:
    """Align as the tables do. `scored` differs from `shown` if another alternative is closer."""
    if shown == scored:  # as always, but for NIST's marks
        return _plain_edits(shown, hypothesis)
    slots: list[int] = []  # of each word in `scored`
    alternatives, edits = set[int](), list[Edit]()
    for block in Levenshtein.opcodes(shown, scored):
        if block.tag == "insert":
            slots += [2 * block.src_start] * (block.dest_end - block.dest_start)
        elif block.tag == "delete":
            edits += [(2 * n + 1, ALLOWED, "") for n in range(block.src_start, block.src_end)]
        else:
            slots += range(2 * block.src_start + 1, 2 * block.src_end, 2)
        if block.tag != "equal":
            alternatives.update(range(block.dest_start, block.dest_end))
    for block in Levenshtein.opcodes(scored, hypothesis):
        kind = EDIT_KINDS.get(block.tag, ALLOWED)
        written = hypothesis[block.dest_start : block.dest_end]
        if block.tag == "insert":
            following = slots[block.src_start] if block.src_start < len(slots) else 2 * len(shown)
            edits += [(following // 2 * 2, kind, word) for word in written]
            continue
        for n, word in zip_longest(range(block.src_start, block.src_end), written):
            if kind != ALLOWED or n in alternatives:
                edits.append((slots[n], kind, word or ""))
    return sorted(edits, key=lambda edit: edit[0])


def _plain_edits(shown: Words, hypothesis: Words) -> list[Edit]:
    return [
        (2 * one + (tag != "insert"), EDIT_KINDS[tag], "" if tag == "delete" else hypothesis[other])
        for tag, one, other in edits_between(shown, hypothesis)
    ]


def error_count(edits: list[Edit]) -> int:
    return len([kind for _, kind, _ in edits if kind != ALLOWED])
