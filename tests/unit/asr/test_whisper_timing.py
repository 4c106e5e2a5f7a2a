import numpy as np
import pytest
from scipy.ndimage import median_filter
from talkprint.asr.whisper_timing import first_steps, running_median, token_starts


def paths(rows, columns, path=((0, 0),)):
    """Every way from corner to corner, by moves to the right, down or both."""
    row, column = path[-1]
    if (row, column) == (rows - 1, columns - 1):
        yield path
    for cell in (row, column + 1), (row + 1, column), (row + 1, column + 1):
        if cell[0] < rows and cell[1] < columns:
            yield from paths(rows, columns, (*path, cell))


@pytest.mark.parametrize("seed", range(40))
def test_the_warping_is_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    match = rng.normal(size=rng.integers(1, 7, 2)).astype(np.float32)
    best = max(paths(*match.shape), key=lambda path: sum(match[cell] for cell in path))
    entered = [min(column for row, column in best if row == n) for n in range(len(match))]
    assert first_steps(match).tolist() == entered


def test_the_running_median_is_scipys():
    values = np.random.default_rng(0).normal(size=(3, 2, 200)).astype(np.float32)
    expected = median_filter(values, (1, 1, 7), mode="mirror")
    np.testing.assert_array_equal(running_median(values), expected)


def test_a_token_starts_where_the_heads_begin_to_look_for_it():
    scores = np.zeros((4, 2, 100), np.float32)  # the first token is the prompt's
    for token, (first, after) in enumerate([(0, 30), (30, 45), (45, 100)], start=1):
        scores[token, :, first:after] = 8
    np.testing.assert_allclose(token_starts(scores, skipped=1), [0, 0.6, 0.9])
