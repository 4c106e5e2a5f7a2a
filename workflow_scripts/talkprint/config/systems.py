"""The settings that systems have in common. Each backend adds its own keys in a subclass."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator

from talkprint.config.section import OneOrMore, Section, UserPath

Split = Literal["train", "val", "test"]
Crosstalk = Literal["keep", "drop"]
# These keys do not change the words, or reach the cache key in another form.
NEVER_IN_CACHE_KEY = set(
    "splits audio model revision batch_size cpu_precision command crosstalk price_per_hour".split()
)
# Existing caches hold these. Any other key counts only if it differs from its default, so that
# adding a key to a backend leaves its cached transcripts valid.
ALWAYS_IN_CACHE_KEY = """
backend mode language beam_size search tokens encoder decoder joiner keep_unk checkpoint beam
max_contexts max_states output rate max_seconds version wer seed
""".split()


class AnySystem(Section):
    is_simulated: ClassVar[bool] = False
    is_copy: ClassVar[bool] = False  # it rewrites a transcript, and so has no error rate
    backend: str
    splits: OneOrMore[Split] | None = Field(None, min_length=1)
    price_per_hour: float | None = Field(None, ge=0, allow_inf_nan=False)  # of audio

    def without_price(self) -> Self:
        """Return the settings for the system's jobs, which a new price must not make run again."""
        if self.price_per_hour is None:
            return self
        return self.model_validate(self.model_dump(exclude_unset=True, exclude={"price_per_hour"}))

    @property
    def cache_settings(self) -> dict[str, Any]:
        keys = {*ALWAYS_IN_CACHE_KEY, *self.model_dump(exclude_defaults=True)}
        return self.model_dump(include=keys - NEVER_IN_CACHE_KEY)

    @property
    def drops_crosstalk(self) -> bool:
        return getattr(self, "crosstalk", None) == "drop"

    @property
    def backend_overrides(self) -> dict[str, Any]:
        """The fields of the backend's record that these settings replace."""
        return {}

    def language_name(self, code: str) -> str | None:
        """Return the recogniser's own name for a study's language, or None if it takes none."""
        return None

    def in_language(self, code: str) -> Self:
        """Return the system for a study in this language. A language of its own is kept."""
        name = self.language_name(code)
        if name in (None, getattr(self, "language", None)) or "language" in self.model_fields_set:
            return self
        return self.model_copy(update={"language": name})

    def among(self, systems: Mapping[str, "AnySystem"]) -> "AnySystem":
        """Return the system as it is when made from those above it in a study."""
        return self

    def input_files(self) -> list[Path]:
        """Return the user's files, apart from audio, whose change changes the transcripts."""
        return []

    def problems(self) -> Iterator[str]:
        """Yield what would make this system's jobs fail, each as "key: problem"."""
        yield from ()


class AudioBasedSystem(AnySystem):
    audio: UserPath | None = None
    crosstalk: Crosstalk = "drop"


class AudioSystem(AudioBasedSystem):
    """A model that talkprint runs itself."""

    model: str
    revision: str = "main"
    mode: Literal["packed", "turns"] = "packed"
    language: str = "en"
    beam_size: int = Field(1, ge=1, le=20)
    batch_size: int | None = Field(None, ge=1)

    @property
    def downloads(self) -> tuple[str, ...]:
        """Patterns for the model's files. By default, those of a Hugging Face model."""
        return ()

    @property
    def named_files(self) -> dict[str, str]:
        """Keys whose patterns must each match one of the model's files. Only those are fetched."""
        return {}

    def for_model(self, folder: Path) -> Self:
        """Return the system with any settings that depend on the files of its model."""
        return self

    @field_validator("language")
    @classmethod
    def _language_is_a_code(cls, language: str) -> str:
        if not re.fullmatch("[a-z]{2,3}", language.lower()):
            raise ValueError(f'"{language}" is no language code. Use one such as en or de.')
        return language.lower()
