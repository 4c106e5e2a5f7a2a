"""Compare two texts: the likelihood ratio, the evidence for it, and any reasons to distrust it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial

import numpy as np

from talkprint.attribution.idiolect import MIN_WORDS, NOTABLE_TRUST, WARNING
from talkprint.attribution.idiolect.adaptation import AMPLE_BACKGROUND, MIN_BACKGROUND
from talkprint.attribution.idiolect.calibration import ErrorRates
from talkprint.attribution.idiolect.domain_check import (
    deviations,
    fit_norms,
    mismatches,
    trust_in_pair,
)
from talkprint.attribution.idiolect.features import Speech, Vocabulary, ranked_words
from talkprint.attribution.idiolect.learning import LENGTHS
from talkprint.attribution.idiolect.model import Idiolect
from talkprint.attribution.idiolect.scoring import Scorer
from talkprint.attribution.idiolect.space import FeatureCounts, Points

# The verbal scale, by the ratio at which each grade ends.
STRENGTHS = {2: "next to no", 10: "weak", 100: "moderate", 1000: "moderately strong"}
PASSAGE_WORDS, MAX_SHARED_PASSAGES = 8, 0.2  # texts that share more of their 8-grams are copies
MAX_TOTAL_ERROR = 0.9  # misses plus false alarms; guessing gives 1
HABITS_SHOWN = 5
NOTABLE_CHANGE = 0.3  # in a log10 ratio: a factor of two
UNUSED_BACKGROUND = (
    "The background was not used: it has too few sides, {} besides A and B (a side is one speaker "
    f"in one call). Give {AMPLE_BACKGROUND}, or {MIN_BACKGROUND} if they are clearly unlike the "
    "study's transcripts."
)
NEEDLESS_BACKGROUND = "The background was not used: its {:,} sides are like the study's own."
BACKGROUND_ADVICE = "If they are another kind of talk, give more of that kind with --background."
TURNS_ADVICE = "Give one speaker's whole turns, one on each line."
STYLE_ADVICE = "Transcribe it as those were, or give a --background of transcripts like it."
LEGEND = (
    "A habit supports one speaker if both texts have more of it than is usual, or both less. "
    '"…" stands for any uncommon word, and punctuation is ignored.'
)


@dataclass(frozen=True)
class Evidence:
    habit: str
    count_a: int
    count_b: int
    log10_lr: float  # this habit's contribution to the total


@dataclass(frozen=True)
class Verdict:
    log10_lr: float | None
    words: tuple[int, int]
    summary: str
    fitted_on: str
    error_rates: ErrorRates | None = None
    for_one_speaker: list[Evidence] = field(default_factory=list)
    for_two_speakers: list[Evidence] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # if there are any, the ratio is unreliable
    warning: str = WARNING
    trust: float | None = None  # the factor by which log10_lr was shrunk
    adapted_to: int = 0  # the number of background sides
    notes: list[str] = field(default_factory=list)

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2, default=dict)

    def as_text(self) -> str:
        lines = [self.summary, *(f"- {doubt}" for doubt in self.doubts), *self.notes]
        lines.append(f"A has {self.words[0]:,} words, and B has {self.words[1]:,}.")
        if rates := self.error_rates:
            lines.append(
                f"On held-out texts of about {rates.words:,} words, the ratio pointed the wrong way"
                f" in {rates.misses:.0%} of {rates.positives:,} same-speaker pairs, and in"
                f" {rates.false_alarms:.0%} of {rates.negatives:,} different-speaker pairs."
            )
        tables = {"For one speaker": self.for_one_speaker, "For two": self.for_two_speakers}
        for title, evidence in tables.items():
            if evidence:
                lines += ["", f"{title:<48} In A  In B"]
                lines += [f"  {e.habit:<46}{e.count_a:>5} {e.count_b:>5}" for e in evidence]
        if any(tables.values()):
            lines += ["", LEGEND]
        scope = f"The model was fitted on {self.fitted_on}, and is valid only for similar speech."
        if self.adapted_to:
            scope = (
                f"The model was fitted on {self.fitted_on}, and adapted to {self.adapted_to:,} "
                "background sides. It is valid only for speech like theirs."
            )
        return "\n".join([*lines, "", scope, self.warning])


def compare_texts(
    model: Idiolect, sides: list[Speech], fitted_on: str, background: Sequence[Speech] = ()
) -> Verdict:
    """Compare two sides with a calibrated model. `fitted_on` describes its training data."""
    assert model.space and model.calibration
    words = sides[0].words, sides[1].words
    if min(words) < MIN_WORDS:
        summary = f"There is too little text to compare: each needs {MIN_WORDS} words or more."
        return Verdict(None, words, summary, fitted_on)
    others = [side for side in background if not any(_are_copies(side, own) for own in sides)]
    scorer = Scorer.of(model, others, adapts=bool(others))
    familiar = model.space.vocabulary.words
    if scorer.adapted:
        usual, notes = "the background transcripts", []
        norms = list(fit_norms(LENGTHS, model.space, [(familiar, others)]))
        familiar = [*familiar, *ranked_words(others, min_sides=2)]
    else:
        usual = "the study's transcripts"
        unused = UNUSED_BACKGROUND if len(others) < AMPLE_BACKGROUND else NEEDLESS_BACKGROUND
        notes = [unused.format(len(others))] if background else []
        norms, others = model.usual, []
    points = scorer.embed([*sides, *others])[:2]
    unbounded = scorer.score_pairs(points[:1], points[1:])
    bounded = model.calibration.bounded(unbounded).item()
    z_scores = deviations(norms, model.space, sides)
    trust = 1.0
    if scorer.adapted or model.settings.shrinks:
        trust = trust_in_pair(bounded, z_scores, sides, familiar, model.settings)
    if trust < NOTABLE_TRUST and abs(bounded) * (1 - trust) >= NOTABLE_CHANGE:
        notes.append(f"The texts differ from {usual}, so log10 LR was shrunk from {bounded:+.2f}.")
        notes += [] if background else [BACKGROUND_ADVICE]
    log10_lr = round(bounded * trust, 3) + 0.0  # adding 0 turns -0.0 into 0.0
    verdict = partial(Verdict, trust=trust, adapted_to=len(others), notes=notes)
    rates = model.calibration.rates_near(min(words))
    if doubts := list(_doubts(z_scores, usual, sides, rates)):
        summary = f"The ratio for these texts (log10 LR {log10_lr:+.2f}) cannot be trusted:"
        return verdict(log10_lr, words, summary, fitted_on, doubts=doubts)
    summary = _describe_ratio(log10_lr)
    if abs(unbounded.item() - bounded) > 0.001:
        summary += " The ratio was capped: the study is too small to support a stronger one."
    by_habit = (trust * _habit_ratios(scorer, sides, points)).tolist()
    for_one, for_two = (_evidence(model.space.vocabulary, sides, by_habit, s) for s in (1, -1))
    measured = None if scorer.adapted else rates  # they hold only for the study's kind of talk
    return verdict(log10_lr, words, summary, fitted_on, measured, for_one, for_two)


def _habit_ratios(scorer: Scorer, sides: list[Speech], points: Points) -> np.ndarray:
    """Return what each of the fitted model's habits adds to the log10 ratio of two sides."""
    assert scorer.calibration
    vectors = points.vectors
    if scorer.space:  # pooled vectors also hold other sides' habits
        part = scorer.space.parts[0][0]
        vectors = part.vectors(FeatureCounts.of(sides, part.space.vocabulary))
    slope = scorer.calibration.line(points.words[:1], points.words[1:])[0].item()
    return vectors.prod(0) * slope * (1 / points.cohort_std).mean()


def _describe_ratio(log10_lr: float) -> str:
    times = 10 ** abs(log10_lr)
    if times < 1.05:
        return "These words are as likely from one speaker as from two (log10 LR 0.0)."
    strength = next((name for limit, name in STRENGTHS.items() if times < limit), "strong")
    likelier, other = ("one speaker", "two") if log10_lr > 0 else ("two speakers", "one")
    return (
        f"These words are about {float(f'{times:.2g}'):,g} times as likely from {likelier} as from "
        f"{other} (log10 LR {log10_lr:+.2f}). That is {strength} support for {likelier}. This "
        "likelihood ratio (LR) rests on the words alone, and is not a probability."
    )


def _evidence(vocabulary: Vocabulary, sides: list[Speech], lrs: list, sign: int) -> list[Evidence]:
    """Return the habits that occur in either text and add most of this sign to the log10 ratio."""
    a, b = (vocabulary.count(side).astype(int).tolist() for side in sides)
    columns = [n for n, lr in enumerate(lrs) if sign * lr > 0 and (a[n] or b[n])]
    strongest = sorted(columns, key=lambda n: -abs(lrs[n]))[:HABITS_SHOWN]
    return [Evidence(vocabulary.describe(n), a[n], b[n], round(lrs[n], 3)) for n in strongest]


def _doubts(
    z_scores: np.ndarray, usual: str, sides: list[Speech], rates: ErrorRates
) -> Iterator[str]:
    for name, ways in zip("AB", mismatches(z_scores), strict=True):
        if ways:
            advice = TURNS_ADVICE if any(way.is_layout for way in ways) else STYLE_ADVICE
            yield f"{name} is unlike {usual}: {'; '.join(str(way.doubt) for way in ways)}. {advice}"
    if _are_copies(*sides):
        yield "The two texts share long passages, as copies and scripts do."
    if rates.misses + rates.false_alarms > MAX_TOTAL_ERROR:
        yield f"With about {rates.words:,} words, this model does no better than a guess."


def _are_copies(side: Speech, other: Speech) -> bool:
    one, two = _passages(side), _passages(other)
    return len(one & two) > MAX_SHARED_PASSAGES * min(len(one), len(two))


def _passages(side: Speech) -> set[tuple[int, ...]]:
    words = tuple(side.ids.tolist())
    return {words[end - PASSAGE_WORDS : end] for end in range(PASSAGE_WORDS, len(words) + 1)}
