"""A system that is an anonymised copy of another. Its rules run `talkprint.anonymization`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from pydantic import field_validator

from talkprint.config.backends import Backend
from talkprint.config.section import UserPath
from talkprint.config.systems import AnySystem
from talkprint.errors import UserError
from talkprint.formats.term_lists import read_terms
from talkprint.pretrained.records import ModelSource
from talkprint.storage.tables import REFERENCE

Level = Literal["identifiers", "style"]


class AnonymizedSystem(AnySystem):
    is_copy = True
    backend: Literal["anonymized"]
    of: str = REFERENCE
    level: Level = "identifiers"
    tags: bool = False
    link_speakers: bool = False
    even_turns: bool = False
    rewriter: str | None = None  # a Hugging Face id, or a folder
    # These are files, so that the report's list of settings holds no name.
    hide: UserPath | None = None
    keep: UserPath | None = None
    key: UserPath | None = None
    review: UserPath | None = None

    @field_validator("splits")
    @classmethod
    def _copies_every_split(cls, splits: object) -> None:
        raise ValueError("a copy has every call of its original. Remove this key.")

    def among(self, systems: Mapping[str, AnySystem]) -> AnySystem:
        if self.of in systems and systems[self.of].is_simulated:
            return SimulatedCopy(**self.model_dump(exclude_unset=True))
        return self

    @property
    def rewriter_source(self) -> ModelSource | None:
        return ModelSource(id=self.rewriter) if self.rewriter else None

    def input_files(self) -> list[Path]:
        return [path for path in (self.hide, self.keep) if path]

    def problems(self) -> Iterator[str]:
        for key in ("even_turns", "rewriter"):
            if getattr(self, key) and self.level != "style":
                yield f"{key}: this is a part of the level style. Choose that level, or remove it."
        if self.rewriter_source and (problem := self.rewriter_source.problem()):
            yield f"rewriter: {problem}"
        for key, path in (("hide", self.hide), ("keep", self.keep)):
            try:
                _ = path and read_terms(path)
            except UserError as error:
                yield from (f"{key}: {problem}" for problem in error.problems)


class SimulatedCopy(AnonymizedSystem):
    is_simulated = True


BACKEND = Backend(__name__, settings=AnonymizedSystem, rule="anonymize", reads=lambda s: [s.of])
