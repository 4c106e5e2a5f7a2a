"""The settings that differ between releases. A saved model names its own, and keeps its ratios."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Recipe:
    drops_echoes: bool  # in `compare`
    shrinks: bool  # the ratios of an unadapted model
    prior_count: float  # smoothing, so that rare features and short sides stay near the average
    max_deviations: float | None  # a feature is clipped there, as a burst of it is a topic's
    suppressions: int  # how often adaptation suppresses the fitted nuisance directions
    min_own_share: float  # the background's own habits are not learnt for less of the cosine
    second_pull: float  # toward the matches of a side's matches
    uses_coherence: bool  # to carry the calibration over to a background
    discounts: bool  # `compare` subtracts what a shared style may add, rather than scaling a ratio


SECOND = Recipe(
    drops_echoes=True,
    shrinks=True,
    prior_count=5,
    max_deviations=None,
    suppressions=1,
    min_own_share=0,
    second_pull=0,
    uses_coherence=False,
    discounts=False,
)
RECIPES = {
    1: replace(SECOND, drops_echoes=False, shrinks=False),
    2: SECOND,
    3: Recipe(
        drops_echoes=True,
        shrinks=True,
        prior_count=2,
        max_deviations=4,
        suppressions=2,
        min_own_share=0.05,
        second_pull=2,
        uses_coherence=True,
        discounts=True,
    ),
}
LATEST = max(RECIPES)
