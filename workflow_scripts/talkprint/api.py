"""What a Python program needs: read transcripts, score them, and load a study's tables."""

import importlib
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from talkprint.errors import UserError
from talkprint.formats.transcripts.calls import as_table
from talkprint.wer.score import Score, ScoreOptions, score_files
from talkprint.wer.transcript_files import read_path

# These load Polars and NumPy, which `score` does without, so they are loaded on first use.
if TYPE_CHECKING:
    import polars as pl

    from talkprint.consensus.command import EstimatedRanking, consensus  # noqa: F401
    from talkprint.wer.der_score import DerScore, score_der  # noqa: F401
    from talkprint.wer.ranked_scores import Ranking
_LOADED_ON_USE = {
    "EstimatedRanking": "talkprint.consensus.command",
    "consensus": "talkprint.consensus.command",
    "DerScore": "talkprint.wer.der_score",
    "score_der": "talkprint.wer.der_score",
    "Ranking": "talkprint.wer.ranked_scores",
}

StrPath = str | PathLike[str]


def __getattr__(name: str) -> Any:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_LOADED_ON_USE[name]), name)


def read_transcripts(path: StrPath, pattern: str | None = None) -> "pl.DataFrame":
    """Read a transcript file of any format, or a folder of them, into a row for each turn."""
    from talkprint.storage.tables import AS_WRITTEN

    columns = ("call", "side", "speaker", "channel", "position", "start", "end", "text", "words")
    return as_table(read_path(Path(path), pattern)).with_columns(AS_WRITTEN).select(columns)


def score(
    reference: StrPath,
    hypothesis: StrPath,
    normalizer: str = "paper",
    *,
    skip_missing: bool = False,
    differences: bool = False,
    language: str | None = None,
    collar: float | None = None,
    terms: StrPath | None = None,
) -> Score:
    """Score a file or folder of transcripts against another. Calls are paired by their names."""
    listed = None if terms is None else Path(terms)
    options = ScoreOptions(normalizer, language, skip_missing, differences, collar, listed)
    return score_files(Path(reference), Path(hypothesis), options)


def rank(
    reference: StrPath,
    hypotheses: Iterable[StrPath] | Mapping[str, StrPath],
    normalizer: str = "paper",
    *,
    skip_missing: bool = False,
    differences: bool = False,
    language: str | None = None,
    collar: float | None = None,
    terms: StrPath | None = None,
) -> "Ranking":
    """Score several hypotheses, and rank them by word errors. A mapping gives their names."""
    from talkprint.wer.ranked_scores import name_systems, rank_files

    if isinstance(hypotheses, str | PathLike):
        hypotheses = [hypotheses]
    if isinstance(hypotheses, Mapping):
        paths = {name: Path(path) for name, path in hypotheses.items()}
    else:
        paths = name_systems([Path(path) for path in hypotheses])
    listed = None if terms is None else Path(terms)
    options = ScoreOptions(normalizer, language, skip_missing, differences, collar, listed)
    return rank_files(Path(reference), paths, options)


def load_tables(study: StrPath) -> dict[str, "pl.DataFrame"]:
    """Return the tables of results/<study> by name. Ids and text are as they were written."""
    from talkprint.storage.tables import read_table

    if not (files := sorted(Path(study).glob("data/tables/*.parquet"))):
        raise UserError(f"{study} holds no study's tables. Give results/<study>, after a run.")
    return {file.stem: read_table(file) for file in files}
