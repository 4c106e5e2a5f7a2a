"""Anonymise a table of turns."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

import polars as pl

from talkprint.anonymization import rewrites
from talkprint.anonymization.annotation import ANNOTATIONS, annotated_turn
from talkprint.anonymization.identifiers import Terms, find_identifiers
from talkprint.anonymization.names import is_only_a_name, names_in
from talkprint.anonymization.stand_ins import NamePools, StandIns, put_tags
from talkprint.anonymization.style import plain_style
from talkprint.anonymization.style.turn_lengths import even_out
from talkprint.anonymization.tokens import Kind, Phrases, Token, Turn, spans
from talkprint.anonymization.word_lists import FUNCTION_WORDS
from talkprint.anonymization.word_times import retell, rewritten_words, span_times
from talkprint.asr.backends.anonymized import AnonymizedSystem
from talkprint.errors import UserError
from talkprint.formats.term_lists import read_terms
from talkprint.progress import progress
from talkprint.storage.tables import TURNS, Row, Schema

REPLACED, DOUBTFUL = "replaced", "doubtful"
FINDINGS: Schema = {
    "call": pl.String,
    "turn": pl.Int64,  # within the call, from 1
    "speaker": pl.String,
    "start": pl.Float64,  # of the span, or of its turn if the words have no times
    "end": pl.Float64,
} | dict.fromkeys(("status", "kind", "original", "stand_in", "context"), pl.String)
CONTEXT_CHARACTERS = 40
# About half of spoken English is function words. Other languages share a few of their spellings.
LEAST_ENGLISH, WORDS_TO_JUDGE = 0.12, 100


@dataclass(frozen=True)
class Copy:
    turns: pl.DataFrame  # the rows that were given, in their order and with their ids
    findings: pl.DataFrame

    def draft(self) -> pl.DataFrame:
        """Return the sentences that a rewriting model is to see."""
        sentences = rewrites.sentences_to_rewrite(self.turns["text"])
        return pl.DataFrame({"sentence": sentences}, schema={"sentence": pl.String})

    def rewritten(self, accepted: Mapping[str, str]) -> "Copy":
        """Put in the rewrites of the `draft` that were accepted."""
        rows = self.turns.select("text", "words", "start", "end").to_dicts()
        for row in rows:
            if row["text"]:
                retell(row, rewrites.with_rewrites(row["text"], accepted))
        changed = pl.DataFrame(rows, schema={name: TURNS[name] for name in ("text", "words")})
        return Copy(self.turns.with_columns(changed), self.findings)


def anonymize(turns: pl.DataFrame, options: AnonymizedSystem, rng: random.Random) -> Copy:
    """Rewrite the text, words and topic of turns that have ANNOTATIONS.

    Each call's turns are read in the order of `position`. `rng` must be unknown to the recipient.
    """
    said = _vocabulary(turns)
    ids = pl.concat([turns["call"], turns["speaker"]]).drop_nulls().unique()
    hide = Phrases(
        [*_listed(options.hide), *ids.filter(ids.str.contains(r"\d") & (ids.str.len_chars() > 3))]
    )
    ordered = turns.with_row_index("row").sort("call", "position")
    calls = ordered.partition_by("call")

    # A first reading finds the names, so that the second knows those of every call.
    terms, known, replaced = (
        Terms(hide, Phrases(_listed(options.keep))),
        dict[str, Kind](),
        set[str](),
    )
    for rows in progress(calls, "reading calls", "calls"):
        for token, kind in names_in([t for turn in _marked(rows, terms) for t in turn.tokens]):
            replaced.add(token.word)
            if is_only_a_name(token, kind):
                known.setdefault(token.word, kind)
    terms, pools = Terms(terms.hide, terms.keep, known), NamePools.avoiding(said, replaced)

    texts, findings = [], [pl.DataFrame(schema=FINDINGS)]
    for rows in progress(calls, "rewriting calls", "calls"):
        call, timed = _marked(rows, terms), rows.drop(*ANNOTATIONS).to_dicts()
        if options.tags:
            put_tags(call)
        else:
            StandIns(pools, rng).put(call)
        findings.append(pl.DataFrame(list(_findings(call, timed)), schema=FINDINGS))
        if options.level == "style":
            plain_style(call, rng)
        rewritten = list(map(_rewritten, call, timed))
        if options.even_turns:
            even_out(rewritten)
        schema = {"row": ordered.schema["row"], "text": pl.String, "words": TURNS["words"]}
        texts.append(pl.DataFrame(rewritten, schema=schema))
    copy = turns.drop(*ANNOTATIONS).with_columns(pl.concat(texts).sort("row").drop("row"))
    return Copy(_without_names_in_topics(copy, known), pl.concat(findings))


def _listed(path: Path | None) -> list[str]:
    return [term.text for term in read_terms(path)] if path else []


def _vocabulary(turns: pl.DataFrame) -> set[str]:
    """Return the words of the text and of the ids. Refuse a text that is not English."""
    words = pl.col("text").str.to_lowercase().str.extract_all(r"\p{L}+").explode().drop_nulls()
    counts = turns.select(words).group_by("text").len()
    total, english = int(counts["len"].sum()), counts.filter(pl.col("text").is_in(FUNCTION_WORDS))
    if total >= WORDS_TO_JUDGE and english["len"].sum() < LEAST_ENGLISH * total:
        raise UserError(
            "The text does not seem to be English, so its names and numbers would be missed. "
            "Only English transcripts can be anonymised."
        )
    ids = turns.select(text=pl.concat_str("call", "speaker", separator=" ", ignore_nulls=True))
    return {*counts["text"], *ids.unique().select(words)["text"]}


def _marked(rows: pl.DataFrame, terms: Terms) -> list[Turn]:
    read = rows.select("speaker", "text", *ANNOTATIONS).iter_rows(named=True)
    call = [annotated_turn(row, index) for index, row in enumerate(read)]
    find_identifiers(call, terms)
    return call


def _rewritten(turn: Turn, row: Row) -> Row:
    text = None if row["text"] is None else turn.rewritten()
    return row | {"text": text, "words": rewritten_words(turn, row["words"])}


def _doubts(turn: Turn) -> Iterator[tuple[Kind, list[Token]]]:
    for doubt, run in groupby(turn.tokens, lambda token: None if token.kind else token.doubt):
        if doubt:
            yield doubt, list(run)


def _findings(call: Sequence[Turn], rows: list[Row]) -> Iterator[Row]:
    for number, (turn, row) in enumerate(zip(call, rows, strict=True), start=1):
        found = sorted(chain(spans(turn), _doubts(turn)), key=lambda span: span[1][0].start)
        times = span_times(turn, row, [tokens for _, tokens in found])
        for (kind, tokens), (start, end) in zip(found, times, strict=True):
            first, last = tokens[0].start, tokens[-1].start + len(tokens[-1].text)
            stand_in = "".join(token.out + token.gap for token in tokens[:-1]) + tokens[-1].out
            yield {
                "call": row["call"],
                "turn": number,
                "speaker": row["speaker"],
                "start": start,
                "end": end,
                "status": REPLACED if tokens[0].kind else DOUBTFUL,
                "kind": kind.value,
                "original": turn.text[first:last],
                "stand_in": stand_in if tokens[0].kind else None,
                "context": turn.text[
                    max(0, first - CONTEXT_CHARACTERS) : last + CONTEXT_CHARACTERS
                ],
            }


def _without_names_in_topics(turns: pl.DataFrame, names: dict[str, Kind]) -> pl.DataFrame:
    """Number the names in topics, so that two topics stay two."""
    if "topic" not in turns:
        return turns
    numbers: dict[str, int] = {}

    def tag(word: re.Match[str]) -> str:
        name = word[0].lower()
        return f"[NAME {numbers.setdefault(name, len(numbers) + 1)}]" if name in names else word[0]

    topics = turns["topic"].drop_nulls().unique(maintain_order=True)
    cleaned = {topic: re.sub(r"[^\W\d_]+", tag, topic) for topic in topics}
    return turns.with_columns(pl.col("topic").replace(cleaned))
