"""Measure what a copy has lost: words by their class, and the topic."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from talkprint.anonymization.annotation import annotated_turn
from talkprint.anonymization.tokens import Token, tokenize
from talkprint.anonymization.word_lists import (
    INTERJECTIONS,
    NEGATIONS,
    SOUNDS_OF_NO,
    is_number,
    words,
)
from talkprint.stats import Estimate, Resampling, pooled_rate
from talkprint.storage.tables import SIDE, Row

AUXILIARIES = words("""
    am is are was were be been being do does did have has had 's 'm 're 've 'd ai
""")
# Two fillers are made of verbs. Switchboard's own annotation marks them as fillers too.
FILLER_PHRASES = {("you", "know"), ("i", "mean")}
SAME_NEGATION = {"n't": "not"} | dict.fromkeys(SOUNDS_OF_NO, "no")
LEAST_TEST_SIDES = 20


def _is_open_class(token: Token) -> bool:
    closed = token.word in AUXILIARIES or token.word in NEGATIONS or token.word in INTERJECTIONS
    return token.tag[:2] in ("NN", "VB", "JJ", "RB") and not closed and not token.is_fragment


def _counted(tokens: Iterable[Token]) -> Counter[str]:
    return Counter(SAME_NEGATION.get(token.word, token.word) for token in tokens)


def _words_by_class(tokens: list[Token]) -> dict[str, Counter[str]]:
    """Count words. A content word counts once, as saying it again adds no content."""
    content = {
        token.word
        for before, token in zip([None, *tokens], tokens, strict=False)
        if _is_open_class(token) and not token.stop and len(token.word) > 1
        if (before.word if before else "", token.word) not in FILLER_PHRASES
    }
    return {
        "words": _counted(token for token in tokens if token.word[0] not in "[<"),
        "open-class words": _counted(filter(_is_open_class, tokens)),
        "content words": Counter(content),
        "numbers": _counted(token for token in tokens if is_number(token.word)),
        "negations": _counted(token for token in tokens if token.word in NEGATIONS),
    }


def _rate(counts: pl.DataFrame, resampling: Resampling) -> Estimate:
    """Pool the columns `kept` and `of`, which have a row for each call."""
    kept, total = (counts[name].to_numpy().astype(float) for name in ("kept", "of"))
    return pooled_rate(kept, total, resampling.counts(len(counts)))


def words_kept(turns: pl.DataFrame, resampling: Resampling, moved: bool = False) -> Iterator[Row]:
    """Yield the share of each class that is still in its turn, or in its side if words `moved`.

    `turns` has ANNOTATIONS and `copy`. A name or a synonym that was replaced counts as lost.
    """
    rows = []
    for call in turns.sort("call").partition_by("call"):
        kept, total = Counter[str](), Counter[str]()
        if moved:
            units = [side.to_dicts() for side in call.partition_by("side")]
        else:
            units = [[row] for row in call.iter_rows(named=True)]
        for unit in units:
            left = _counted(t for row in unit for t in tokenize(row["copy"] or "").tokens)
            tokens = [token for row in unit for token in annotated_turn(row).tokens]
            for name, said in _words_by_class(tokens).items():
                kept[name] += (said & left).total()
                total[name] += said.total()
        rows += [(name, kept[name], total[name]) for name in total]
    table = pl.DataFrame(rows, schema=["measure", "kept", "of"], orient="row")
    for (name,), counts in table.partition_by("measure", as_dict=True).items():
        share = _rate(counts, resampling).columns("value")
        yield {"measure": f"{name} kept", **share, "count": counts["of"].sum()}


def topic_accuracy(
    turns: pl.DataFrame, sides: pl.DataFrame, resampling: Resampling
) -> Iterator[Row]:
    """Fit a classifier on the train sides and test it on the test sides, before and after."""
    texts = turns.group_by(SIDE).agg(pl.col("text", "copy").str.join(" "))
    known = sides.drop_nulls("topic").join(texts, on=SIDE).filter(pl.col("text") != "").sort(SIDE)
    train, test = known.filter(split="train"), known.filter(split="test")
    if train["topic"].n_unique() < 2 or len(test) < LEAST_TEST_SIDES:
        return
    rates = []
    for column in ("text", "copy"):
        classifier = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))
        # The extra word keeps scikit-learn from refusing sides that are all empty.
        classifier.fit(train[column] + " none", train["topic"])
        right = np.equal(classifier.predict(test[column] + " none"), test["topic"].to_numpy())
        by_call = test.with_columns(kept=right).group_by("call").agg(pl.sum("kept"), of=pl.len())
        rates.append(_rate(by_call.sort("call"), resampling))
    measures = {"topic accuracy before": rates[0], "topic accuracy after": rates[1]}
    for name, rate in (measures | {"topic accuracy change": rates[1] - rates[0]}).items():
        yield {"measure": name, **rate.columns("value"), "count": len(test)}


def mean_similarity(turns: pl.DataFrame, resampling: Resampling) -> Iterator[Row]:
    """Average the column `similarity`, with calls as the units of resampling."""
    if len(turns):
        by_call = turns.group_by("call").agg(kept=pl.sum("similarity"), of=pl.len()).sort("call")
        mean = _rate(by_call, resampling)
        interval = Estimate(mean.draws, units=mean.units)  # a mean of cosines is no proportion
        yield {"measure": "sentence similarity", **interval.columns("value"), "count": len(turns)}
