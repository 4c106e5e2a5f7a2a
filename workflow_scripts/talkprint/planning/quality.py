"""What the quality experiment will do: which systems, and what each is trained on."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from talkprint.asr.backends.transformers import TransformersSystem
from talkprint.config import QualitySettings, Settings
from talkprint.corpus.model import ListedCall
from talkprint.errors import UserError
from talkprint.planning.experiments import listening_needs, voters
from talkprint.pretrained.records import ModelSource
from talkprint.quality.files import (
    NO_TEXT_ESTIMATORS,
    STAND_IN,
    Index,
    estimator_file,
    examples_file,
    text_estimators_file,
)


@dataclass(frozen=True)
class Source:
    """A system, of this study or another, whose transcripts an estimator learns from."""

    name: str
    examples: str
    estimators: str

    @classmethod
    def of(cls, results: Path, system: str, study: str | None = None) -> "Source":
        files = (str(file(results, system)) for file in (examples_file, estimator_file))
        return cls(f"{study}/{system}" if study else system, *files)


class QualityPlan:
    def __init__(self, settings: Settings, results: Path, calls: list[ListedCall]) -> None:
        self._settings, self._results = settings.quality, results
        self.listens = all(met for met, _ in listening_needs(settings, calls))
        # What the estimators that use the audio learn from: references, or else the consensus.
        self.fits = self.listens and any(call.has_reference for call in calls)
        self.on_stand_in = self.listens and not (self.fits or settings.quality.train_study)
        self._has_peers = len(voters(settings)) > 1
        wants_text = not self.listens or self.on_stand_in or settings.quality.stand_in
        self.reads_text = self._has_peers and wants_text
        self.aligner = ModelSource(id=settings.quality.aligner)
        self.language_model = ModelSource(id=settings.quality.language_model)
        self.is_aligner = {
            name: isinstance(system, TransformersSystem)
            and system.model == self.aligner.id
            and not system.audio
            for name, system in settings.systems.items()
            if not (system.is_simulated or system.is_copy)
        }
        self.systems = list(self.is_aligner)

    @cached_property
    def _other_study(self) -> Index | None:
        if not (folder := self._settings.train_study) or not self.listens:
            return None
        try:
            return Index.of_study(folder)
        except UserError as error:
            raise UserError(f"config, quality.train_study: {error}") from None

    def borrowed(self, system: str) -> Source | None:
        if not (index := self._other_study) or not (folder := self._settings.train_study):
            return None
        source = Source.of(folder, index.closest(system), index.study)
        return replace(source, name=f"{source.name} on {STAND_IN}") if index.stand_in else source

    @property
    def borrowed_text_estimators(self) -> Path | None:
        folder = self._settings.train_study
        return text_estimators_file(folder) if folder and not self.listens else None

    def estimator_sources(self, system: str) -> list[Source]:
        own = Source.of(self._results, system) if self.fits or self.on_stand_in else None
        return [source for source in (own, self.borrowed(system)) if source]

    def heterogeneous(self, system: str) -> Source | None:
        """Return the other study, or else the next recogniser in the config."""
        if len(self.systems) == 1 or self._other_study:
            return self.borrowed(system)
        following = self.systems[(self.systems.index(system) + 1) % len(self.systems)]
        return Source.of(self._results, following)

    def problems(self) -> list[str]:
        folder, borrowed = self._settings.train_study, self.borrowed_text_estimators
        if folder and folder.resolve() == self._results.resolve():
            return [
                f"config, quality.train_study: {folder} is this study. Name another one, or "
                "remove the key."
            ]
        if self._settings.stand_in and not self._has_peers:
            return [
                "config, quality.stand_in: a consensus needs at least two recognisers. Add one, "
                "or remove the key."
            ]
        if borrowed and not borrowed.is_file():
            return [f"config, quality.train_study: {folder} {NO_TEXT_ESTIMATORS}"]
        return self._model_problems() if self.listens else []

    def _model_problems(self) -> list[str]:
        sources = {"aligner": self.aligner, "language_model": self.language_model}
        if unknown := [key for key, source in sources.items() if source.problem()]:
            return [
                f'config, quality.{key}: "{sources[key].id}" is neither a folder nor a Hugging '
                f"Face id. Correct it, or give one such as {getattr(QualitySettings(), key)}."
                for key in unknown
            ]
        try:
            if not (index := self._other_study):
                return []
        except UserError as error:
            return list(error.problems)
        pairs = {
            "aligner": (self.aligner, index.aligner),
            "language_model": (self.language_model, index.language_model),
        }
        return [
            f'config, quality.{key}: this study uses "{used_here.id}", but {index.study} used '
            f'"{used_there.id}", so their features differ. Use the same model.'
            for key, (used_here, used_there) in pairs.items()
            if str(used_here.folder or used_here.id) != used_there.id
        ]
