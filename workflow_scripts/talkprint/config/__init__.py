"""A study's settings, and loading them."""

# ruff: noqa: F401
import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from talkprint.config.section import Device, Section, UserPath
    from talkprint.config.settings import (
        AttributionModel,
        BenchmarkSettings,
        CorpusSettings,
        DerSettings,
        Experiment,
        FloorSettings,
        IdiolectSettings,
        QualitySettings,
        Settings,
        SplitSettings,
        TrialSettings,
        WerSettings,
    )
    from talkprint.config.systems import AudioSystem


def __getattr__(name: str) -> Any:
    """Load the settings only on use, as pydantic would double a short command's time."""
    for module in ("section", "systems", "settings") if name[0].isupper() else ():
        if found := getattr(importlib.import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
