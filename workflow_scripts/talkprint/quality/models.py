"""Fitted models as plain arrays. A saved one predicts without scikit-learn."""

from typing import Annotated, Any, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field

from talkprint.storage.fitted_models import Array, Stored

KNOTS = 33


def sigmoid(x: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(x / 2)) / 2


class RankScaler(Stored):
    """Maps each feature to its rank among the training turns, with mean 0 and variance 1."""

    features: list[str]
    knots: Array  # a row of quantiles for each feature

    @classmethod
    def fit(cls, turns: pl.DataFrame, features: list[str]) -> Self:
        values = turns.select(features).to_numpy().astype(float)
        knots = np.nanquantile(values, np.linspace(0, 1, KNOTS), axis=0).T
        return cls(features=features, knots=knots)

    def apply(self, turns: pl.DataFrame) -> np.ndarray:
        ranks, values = np.linspace(-(3**0.5), 3**0.5, KNOTS), turns.select(self.features)
        # Averaging the interpolation from both directions gives tied values their middle rank.
        columns = [
            (np.interp(x, knots, ranks) + np.interp(-x, -knots[::-1], ranks[::-1])) / 2
            for x, knots in zip(values.to_numpy().astype(float).T, self.knots, strict=True)
        ]
        return np.nan_to_num(np.column_stack(columns)).astype(np.float32)


class Linear(Stored):
    kind: Literal["linear"] = "linear"
    weights: Array
    bias: float

    @classmethod
    def from_sklearn(cls, fitted: Any) -> Self:
        return cls(weights=np.ravel(fitted.coef_), bias=np.ravel(fitted.intercept_)[0])

    def predict(self, x: np.ndarray) -> np.ndarray:
        return x @ self.weights + self.bias


class SupportVectorMachine(Stored):
    kind: Literal["rbf"] = "rbf"
    vectors: Array
    gamma: float
    output: Linear

    @classmethod
    def from_sklearn(cls, fitted: Any) -> Self:
        output = Linear(weights=fitted.dual_coef_[0], bias=fitted.intercept_[0])
        vectors = fitted.support_vectors_.astype(np.float32)
        return cls(vectors=vectors, gamma=fitted.gamma, output=output)

    def predict(self, x: np.ndarray) -> np.ndarray:
        x, vectors = x.astype(float), self.vectors.astype(float)
        distances = (x**2).sum(1)[:, None] - 2 * x @ vectors.T + (vectors**2).sum(1)
        return self.output.predict(np.exp(-self.gamma * distances))


class Forest(Stored):
    """The nodes of all trees, concatenated. Both children of a leaf are the leaf itself."""

    kind: Literal["forest"] = "forest"
    depth: int = Field(le=10_000)
    roots: Array
    feature: Array
    threshold: Array
    children: Array
    value: Array

    @classmethod
    def from_sklearn(cls, trees: list[Any], threshold: float) -> Self:
        """A classifier's values are shifted by its `threshold`, so that above 0 means good."""
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(tree, name) for tree in trees])

        children = np.column_stack([joined("children_left"), joined("children_right")])
        itself, offsets = np.arange(len(children))[:, None], np.repeat(roots, sizes)[:, None]
        value = joined("value")[:, 0, 0] - threshold
        return cls(
            depth=max(tree.max_depth for tree in trees),
            roots=roots,
            feature=joined("feature").clip(0).astype(np.int16),
            threshold=joined("threshold").astype(np.float32),
            children=np.where(children < 0, itself, children + offsets).astype(np.int32),
            value=value.astype(np.float32),
        )

    def predict(self, x: np.ndarray) -> np.ndarray:
        nodes, rows = np.tile(self.roots, (len(x), 1)), np.arange(len(x))[:, None]
        for _ in range(self.depth):
            right = x[rows, self.feature[nodes]] > self.threshold[nodes]
            nodes = self.children[nodes, right.view(np.int8)]
        return self.value[nodes].mean(axis=1, dtype=float)


Model = Annotated[Linear | SupportVectorMachine | Forest, Field(discriminator="kind")]


class FoldEnsemble(Stored):
    """The mean of one method's models from all folds. A classifier's score above 0 means good."""

    columns: list[int]  # the selected features
    members: list[Model]

    def predict(self, x: np.ndarray) -> np.ndarray:
        selected = x[:, self.columns]
        return np.mean([member.predict(selected) for member in self.members], axis=0)
