"""A vector for each side, and the products of many pairs of them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from talkprint.attribution.pairs import Indices

ROWS_PER_BLOCK = 512
FEW_OF_ALL_PAIRS = 0.01  # below this share, a whole matrix product wastes more than it saves
# Equal texts must tie, whatever order the matrix product summed them in.
TIE_DECIMALS = 12


@dataclass(frozen=True)
class Vectors:
    sides: Indices  # rising
    values: Any  # a row for each side, dense or sparse

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> Self:
        table = table.sort("index")
        values = np.stack([*table["vector"].to_numpy()]) if len(table) else np.zeros((0, 1))
        return cls(table["index"].to_numpy(), values)

    def to_table(self) -> pl.DataFrame:
        vectors = pl.Series(self.values.astype(np.float32)).cast(pl.List(pl.Float32))
        return pl.DataFrame({"index": self.sides, "vector": vectors})

    def rows(self, trials: pl.DataFrame) -> tuple[NDArray[np.bool_], Indices, Indices]:
        """Return which trials have both sides here, and the rows of those sides."""
        first, second = trials["first"].to_numpy(), trials["second"].to_numpy()
        covered = np.isin(first, self.sides) & np.isin(second, self.sides)
        first, second = (np.searchsorted(self.sides, side[covered]) for side in (first, second))
        return covered, first, second

    def products(self, trials: pl.DataFrame) -> NDArray[np.float64]:
        """Return each trial's dot product, or NaN if a side is missing."""
        covered, first, second = self.rows(trials)
        found = np.empty(len(first))
        for block in np.unique(first // ROWS_PER_BLOCK):
            inside = first // ROWS_PER_BLOCK == block
            rows, row = np.unique(first[inside], return_inverse=True)
            columns, column = np.unique(second[inside], return_inverse=True)
            if len(row) < FEW_OF_ALL_PAIRS * len(rows) * len(columns):
                found[inside] = self._one_by_one(first[inside], second[inside])
                continue
            product = self.values[rows] @ self.values[columns].T
            dense = product if isinstance(product, np.ndarray) else product.toarray()
            found[inside] = dense[row, column]
        return spread(found, covered)

    def _one_by_one(self, first: Indices, second: Indices) -> NDArray[np.floating]:
        blocks = (slice(n, n + ROWS_PER_BLOCK) for n in range(0, len(first), ROWS_PER_BLOCK))
        return np.concatenate(
            [(self.values[first[b]] * self.values[second[b]]).sum(1) for b in blocks]
        )

    def cosines(self, trials: pl.DataFrame) -> NDArray[np.float64]:
        """Score trials. A side in which nothing was recognised scores 0 with every other."""
        values = self.values.astype(np.float64)
        values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-30)
        return Vectors(self.sides, values).products(trials).round(TIE_DECIMALS)


def spread(values: NDArray[np.floating], covered: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Put the values of the covered trials in their places, with NaN for the rest."""
    everything = np.full(len(covered), np.nan)
    everything[covered] = values
    return everything
