"""Load a spaCy pipeline. This works only in the spacy environment."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

ENGLISH = "en_core_web_sm"


def load_pipeline(exclude: Sequence[str], folder: Path | None = None) -> Any:
    import spacy
    from thinc.api import NumpyOps, set_current_ops

    set_current_ops(NumpyOps(use_blis=False))  # NumPy's matrix products are a quarter quicker
    return spacy.load(folder or ENGLISH, exclude=exclude)
