"""Two implementations of cpWER (concatenated minimum-permutation word error rate) for one call.

Each takes the words of every speaker, and returns the substitutions, deletions and insertions.
"""

from operator import itemgetter

from talkprint.text.speaker_matching import best_assignment, pad_speakers
from talkprint.text.word_alignment import edits_between

Words = list[str]
EDIT_KINDS = {"replace": "substitution", "delete": "deletion", "insert": "insertion"}


def cp_errors(reference: list[Words], hypothesis: list[Words]) -> tuple[int, ...]:
    tags: list[str] = []
    rows, columns = pad_speakers(reference, hypothesis)
    for row, column in best_assignment(rows, columns):
        tags += map(itemgetter(0), edits_between(rows[row], columns[column]))
    return tuple(map(tags.count, EDIT_KINDS))


def meeteval_errors(reference: list[Words], hypothesis: list[Words]) -> tuple[int, ...]:
    from meeteval.wer import cp_word_error_rate

    texts = (
        {str(number): " ".join(words) for number, words in enumerate(speakers)}
        for speakers in (reference, hypothesis)
    )
    best = cp_word_error_rate(*texts, reference_sort=False, hypothesis_sort=False)
    return best.substitutions, best.deletions, best.insertions


SCORERS = {"rapidfuzz": cp_errors, "meeteval": meeteval_errors}
