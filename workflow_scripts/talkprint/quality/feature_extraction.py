"""Extract the features that need only a turn's audio and hypothesis, cached for each call."""

import time
from pathlib import Path

import polars as pl

from talkprint.pretrained.records import FetchedModel
from talkprint.quality.acoustics import LONGEST_TURN_SECONDS, Acoustics, Alphabet
from talkprint.quality.features import BY_WORD, acoustic, agreement, by_word, decoder, textual
from talkprint.quality.forced_alignment import align
from talkprint.storage.files import digest
from talkprint.storage.table_cache import TableCache
from talkprint.storage.tables import TURN, Row
from talkprint.text.normalize import words as normalised

RECIPE = 1  # part of every cache key: raise it when a feature changes


def turn_features(
    acoustics: Acoustics,
    text: str,
    surprisal: textual.Surprisal,
    alphabet: Alphabet,
    decoded: list[Row] | None,
) -> Row:
    """Return a turn's features. Only the `asr` group uses `decoded`, the decoder's own words."""
    words = normalised(text)
    if decoded and any(word["confidence"] is None for word in decoded):
        decoded = None
    alignment = align(words, acoustics.emissions, alphabet, acoustics.duration)
    return {
        **acoustic.signal(acoustics),
        **acoustic.hybrid(acoustics, words, alignment.spans),
        **textual.textual(words, surprisal),
        **textual.wording(text, words, surprisal),
        **agreement.aligner_fit(acoustics, words, alignment),
        **({} if decoded is None else decoder.confidences(decoded)),
        **by_word.word_features(acoustics, words, alignment, surprisal, decoded),
        "heard_words": len(normalised(acoustics.aligner_hypothesis)),
    }


def as_table(rows: list[Row]) -> pl.DataFrame:
    names = dict.fromkeys(name for row in rows for name in row)
    lists = pl.List(pl.Float32)
    return pl.DataFrame(rows, {n: lists if n.startswith(BY_WORD) else pl.Float32 for n in names})


def extract_features(
    transcript: pl.DataFrame,
    acoustics: pl.DataFrame,
    alphabet: Alphabet,
    language_model: FetchedModel,
    cache_folder: Path,
    label: str,
) -> tuple[pl.DataFrame, float]:
    """Return a row of features for each turn, and the CPU seconds that they first took."""
    turns = transcript.select(*TURN, "text", "words").join(acoustics, on=TURN)
    turns = turns.sort("call", "position").filter(pl.col("duration") <= LONGEST_TURN_SECONDS)
    calls = turns.partition_by("call")
    contents = (call.select("key", "position", "text", "words").rows() for call in calls)
    keys = [digest(RECIPE, language_model.revision, content) for content in contents]
    cache = TableCache(cache_folder / "features")
    entries = {key: entry for key in keys if (entry := cache.get(key))}
    if missing := {key: c for key, c in zip(keys, calls, strict=True) if key not in entries}:
        from talkprint.quality.language_model import LanguageModel  # only on a cache miss

        model = LanguageModel(language_model.id, language_model.path)
        started = time.process_time()
        texts = [normalised(text) for call in missing.values() for text in call["text"]]
        surprisals = iter(model.score(texts, label))
        scoring_per_turn = (time.process_time() - started) / len(texts)
        for key, call in missing.items():
            started = time.process_time()
            rows = []
            for turn in call.iter_rows(named=True):
                audio, surprisal = Acoustics.from_row(turn, alphabet), next(surprisals)
                rows.append(turn_features(audio, turn["text"], surprisal, alphabet, turn["words"]))
            table = as_table(rows)
            seconds = time.process_time() - started + scoring_per_turn * len(rows)
            entries[key] = cache.put(key, table, cpu_seconds=seconds)
    cache.pack()
    tables = [c.select(TURN).hstack(entries[key][0]) for key, c in zip(keys, calls, strict=True)]
    seconds = sum(entries[key][1]["cpu_seconds"] for key in keys)
    return pl.concat([turns.select(TURN).clear(), *tables], how="diagonal"), seconds
