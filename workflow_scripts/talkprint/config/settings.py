"""A study's settings. config/schema.json is generated from `Settings`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from talkprint.config.backends import System
from talkprint.config.diarization import DiarizationSettings
from talkprint.config.language_codes import is_english, is_unspaced, language_code
from talkprint.config.section import OneOrMore, Section, UserPath
from talkprint.errors import UserError, suggest
from talkprint.storage.tables import REFERENCE, SPLITS

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"
Name = Annotated[str, Field(pattern=NAME_PATTERN, max_length=80)]
Experiment = Literal[
    "wer", "attribution", "masking", "floors", "probing", "generalization", "quality", "consensus"
]
Normalizer = Literal["paper", "standard", "whisper", "none"]
ExportFormat = Literal["txt", "srt", "vtt", "json", "stm", "rttm"]
Scorer = Literal["rapidfuzz", "meeteval"]
Cap = Annotated[int, Field(ge=1)] | Literal["all"]


class CorpusSettings(Section):
    format: str
    path: UserPath | None = None
    speakers: Literal["corpus", "call", "table"] = "corpus"
    encoding: Literal["ldc", "bbn"] | None = None
    references: str | None = None
    table: UserPath | None = None
    corrections: UserPath | None = None
    metadata: OneOrMore[UserPath] = Field([])
    exclude: OneOrMore[str] = Field([])
    run_commands: bool = False

    @model_validator(mode="before")
    @classmethod
    def _folders_default_to_a_speaker_table(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("format") == "folder":
            return values | {"speakers": values.get("speakers") or "table"}
        return values

    @field_validator("references", "table", "speakers")
    @classmethod
    def _only_folders_have_these(cls, value: Any, info: ValidationInfo) -> Any:
        if info.data.get("format") != "folder" and value not in ("corpus", "call"):
            raise ValueError("only the folder format takes this. Remove it.")
        return value

    @field_validator("encoding", mode="before")
    @classmethod
    def _only_fisher_has_encodings(cls, encoding: Any, info: ValidationInfo) -> Any:
        if info.data.get("format") != "fisher":
            raise ValueError("only the fisher format has encodings. Remove this key.")
        return str(encoding).lower()

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments for this format's importer."""
        if self.format == "folder":
            keys = {"references", "table", "exclude", "corrections"}
            chosen = self.model_dump(include=keys, exclude_none=True)
            chosen |= {"metadata": self.metadata} if self.metadata else {}
            return chosen | {"labels_are_people": self.speakers == "corpus"}
        return {"encoding": self.encoding} if self.encoding else {}


KNOWN_MODELS: dict[str, dict[str, str]] = {
    "pangrams": {"kind": "pangrams"},
    "idiolect": {"kind": "idiolect"},
    "sbert": {"model": "sentence-transformers/all-MiniLM-L12-v2"},
    "cisr": {"model": "AnnaWegmann/Style-Embedding"},
    "styledistance": {"model": "StyleDistance/styledistance"},
    "luar": {"kind": "luar", "model": "rrivera1849/LUAR-MUD"},
}
TRAINED_ON_ENGLISH = {known["model"] for known in KNOWN_MODELS.values() if "model" in known}
DEFAULT_MODELS = ["pangrams", "sbert", "idiolect"]


class AttributionModel(Section):
    """An attribution model. A string gives a known name, a Hugging Face id or a folder."""

    name: str
    kind: Literal["pangrams", "sentence", "luar", "idiolect"] = "sentence"
    model: str | None = None
    revision: str = "main"
    cpu_precision: Literal["auto", "float32"] = "auto"  # auto is int8 for a BERT, such as SBERT

    @model_validator(mode="before")
    @classmethod
    def _fill_in_from_name(cls, value: Any) -> Any:
        value = {"name": value} if isinstance(value, str) else value
        if not isinstance(value, dict) or not isinstance(name := value.get("name"), str):
            return value
        if value.get("kind") == "idiolect" and (name.lower() != "idiolect" or value.get("model")):
            raise ValueError("idiolect takes no other name, and no model. Write just idiolect.")
        if name.lower() in KNOWN_MODELS and not (name.lower() == "idiolect" and value.get("model")):
            return KNOWN_MODELS[name.lower()] | value | {"name": name.lower()}
        if value.get("model") or value.get("kind") == "pangrams":
            return value
        if "/" in name or Path(name).is_dir():
            return value | {"model": name}
        raise ValueError(
            f'"{name}" is not a known model, a Hugging Face id or a folder. '
            + suggest(name, KNOWN_MODELS)
        )

    @property
    def slug(self) -> str:
        """The name as it appears in file names."""
        return re.sub(r"[^A-Za-z0-9_-]+", "-", self.name).strip("-")[-100:]

    def obstacle(self, language: str | None) -> str | None:
        """Return why it cannot read this language, if it cannot."""
        if self.model in TRAINED_ON_ENGLISH and not is_english(language):
            return f"it was trained on English, not {language}"
        if self.kind == "idiolect" and is_unspaced(language):
            return f"it finds words by the spaces between them, which {language} does not write"
        return None


def default_models(language: str | None) -> list[AttributionModel]:
    models = map(AttributionModel.model_validate, DEFAULT_MODELS)
    return [model for model in models if not model.obstacle(language)]


class SplitSettings(Section):
    val: float = Field(0.0, ge=0, le=1)
    test: float = Field(0.5, ge=0, le=1)

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.val + self.test > 1:
            raise ValueError(f"val {self.val} and test {self.test} exceed 1. Lower one of them.")
        return self


class BySplit(Section):
    """A cap for each split, or one number for all. A split that is left out has no cap."""

    train: Cap = "all"
    val: Cap = "all"
    test: Cap = "all"

    @model_validator(mode="before")
    @classmethod
    def _one_for_all(cls, value: Any) -> Any:
        if isinstance(value, list) and len(value) == len(SPLITS):
            value = dict(zip(SPLITS, value, strict=True))
        caps = value if isinstance(value, dict) else dict.fromkeys(SPLITS, value)
        for cap in caps.values():
            if cap not in ("all", None) and not (str(cap).isdecimal() and int(cap) > 0):
                raise ValueError(f'got {cap}. Give a whole number from 1, or "all".')
        return caps

    def of(self, split: str) -> float:
        cap = getattr(self, split)
        return float("inf") if cap == "all" else cap


class BenchmarkSettings(Section):
    positives_per_topic: BySplit = BySplit(train=120, val=60, test=60)
    base_negatives_per_topic: BySplit = BySplit(train=160, val=80, test=80)
    base_window: BySplit = BySplit(train=2, val=2, test=2)
    hard_window: BySplit = BySplit(train=8, val=12, test=10)
    female_positives: BySplit = BySplit(train=5000, val=5000, test=5000)
    male_positives: BySplit = BySplit(train=5000, val=5000, test=5000)
    harder_negatives: BySplit = BySplit(train=2000)


class TrialSettings(Section):
    protocol: Literal["all-pairs", "benchmark"] = "all-pairs"
    file: UserPath | None = None
    skip_turns: int = Field(5, ge=0)
    min_turns: int = Field(6, ge=1)
    max_negatives: int = Field(100_000, ge=1)
    caps: BenchmarkSettings = BenchmarkSettings()

    @field_validator("caps")
    @classmethod
    def _caps_are_the_benchmarks(cls, caps: BenchmarkSettings, info: ValidationInfo) -> Any:
        if caps != BenchmarkSettings() and info.data.get("protocol") == "all-pairs":
            raise ValueError("only one protocol has caps. Add protocol: benchmark, or remove them.")
        return caps

    @model_validator(mode="before")
    @classmethod
    def _benchmark_needs_one_turn(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("protocol") == "benchmark":
            return values | {"min_turns": values.get("min_turns") or 1}
        return values


class WerSettings(Section):
    calls: Literal["all", "test-trials"] = "all"
    normalizer: Normalizer = "paper"
    scorer: Scorer = "rapidfuzz"
    collar: float = Field(5.0, ge=0, allow_inf_nan=False)
    terms: Literal["auto", "none"] | UserPath = Field("auto", union_mode="left_to_right")
    sampled_words: int | None = Field(200_000, gt=0)

    @property
    def term_list(self) -> Path | None:
        return self.terms if isinstance(self.terms, Path) else None


class DerSettings(Section):
    collar: float = Field(0.0, ge=0, allow_inf_nan=False)
    skip_overlap: bool = False
    uem: UserPath | None = None


class FloorSettings(Section):
    word: str = Field("window", pattern=r"^\w+$")
    lengths: Literal["set", "cut"] = "set"


class ProbeSettings(Section):
    max_trials: int = Field(4000, ge=2)
    max_iter: int = Field(800, ge=1)


class IdiolectSettings(Section):
    adapt: bool = True
    errors_from: str | None = None
    train_study: UserPath | None = None


class QualitySettings(Section):
    aligner: str = "facebook/wav2vec2-base-960h"
    language_model: str = "HuggingFaceTB/SmolLM2-135M"
    tau: list[Annotated[float, Field(ge=0, lt=1)]] = Field([0.05, 0.4], min_length=1, max_length=10)
    train_study: UserPath | None = None
    stand_in: bool = False
    draws: int = Field(3, ge=1, le=100)
    search: int = Field(5, ge=1, le=1000)
    max_turns: int = Field(2000, ge=20, le=20_000)
    min_examples: int = Field(10, ge=2)

    @field_validator("tau", mode="before")
    @classmethod
    def _one_number_is_a_list(cls, tau: Any) -> Any:
        values = tau if isinstance(tau, list) else [tau]
        if large := [value for value in values if isinstance(value, int | float) and value >= 1]:
            raise ValueError(f"got {large[0]}. Give a WER as a fraction below 1, such as 0.4.")
        return values

    @field_validator("tau")
    @classmethod
    def _each_once(cls, tau: list[float]) -> list[float]:
        return list(dict.fromkeys(tau))


class StatisticsSettings(Section):
    resamples: int = Field(1000, ge=20, le=100_000)
    min_trials: int = Field(10, ge=1)


class ReportSettings(Section):
    quotes: bool = True
    audio: bool = True
    audio_hours: float = Field(10, ge=0)
    minutes_to_correct: float = Field(10, gt=0, le=10_000)

    @property
    def has_sound(self) -> bool:
        return self.audio and self.quotes


class Settings(Section):
    study: Name
    corpus: CorpusSettings
    language: str | None = None
    systems: dict[Name, System] = Field({})
    segments: Literal["auto", "vad", "diarize"] = "auto"
    diarization: DiarizationSettings = DiarizationSettings()
    link_voices: Literal["auto"] | bool = "auto"
    calls_per_job: int = Field(200, ge=1)
    limit_calls: int | None = Field(None, ge=1)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    cache: UserPath | None = None
    seed: int = Field(0, ge=0)
    tagger: Literal["spacy", "stanza"] = "spacy"
    tagger_model: UserPath | None = None
    models: OneOrMore[AttributionModel] = Field(DEFAULT_MODELS, validate_default=True)
    experiments: OneOrMore[Experiment] | None = None
    splits: SplitSettings = SplitSettings()
    trials: TrialSettings = TrialSettings()
    wer: WerSettings = WerSettings()
    der: DerSettings = DerSettings()
    floors: FloorSettings = FloorSettings()
    probing: ProbeSettings = ProbeSettings()
    idiolect: IdiolectSettings = IdiolectSettings()
    quality: QualitySettings = QualitySettings()
    statistics: StatisticsSettings = StatisticsSettings()
    exports: OneOrMore[ExportFormat] = Field(["txt", "srt", "vtt", "json"])
    report: ReportSettings = ReportSettings()

    @model_validator(mode="before")
    @classmethod
    def _benchmark_has_its_own_shares(cls, values: Any) -> Any:
        trials = values.get("trials") if isinstance(values, dict) else None
        if not isinstance(trials, dict) or trials.get("protocol") != "benchmark":
            return values
        shares = values.get("splits") or {}
        defaults = {"test": 0.25, "val": 0.25}
        return values | {"splits": defaults | shares} if isinstance(shares, dict) else values

    @model_validator(mode="after")
    def _default_models_suit_the_language(self) -> Self:
        if "models" in self.model_fields_set or is_english(self.language):
            return self
        return self.model_copy(update={"models": default_models(self.language)})

    @field_validator("language", mode="before")
    @classmethod
    def _language_is_a_code(cls, language: Any) -> str:
        try:  # YAML reads no, the code of Norwegian, as false
            return language_code("no" if language is False else str(language))
        except UserError as error:
            raise ValueError(str(error)) from None

    @field_validator("systems", mode="before")
    @classmethod
    def _empty_list_is_no_systems(cls, systems: Any) -> Any:
        return {} if systems == [] else systems

    @field_validator("systems")
    @classmethod
    def _reference_is_taken(cls, systems: dict[str, System]) -> dict[str, System]:
        if REFERENCE in map(str.lower, systems):
            raise ValueError(f'"{REFERENCE}" names the human transcript. Rename that system.')
        return systems

    @field_validator("systems")
    @classmethod
    def _systems_get_the_language(
        cls, systems: dict[str, System], info: ValidationInfo
    ) -> dict[str, System]:
        language = info.data.get("language") or "en"
        return {name: system.in_language(language) for name, system in systems.items()}

    @field_validator("systems")
    @classmethod
    def _systems_know_their_sources(cls, systems: dict[str, System]) -> dict[str, System]:
        above: dict[str, System] = {}
        for name, system in systems.items():
            above[name] = system.among(above)
        return above

    @field_validator("models")
    @classmethod
    def _models_differ(cls, models: list[AttributionModel]) -> list[AttributionModel]:
        slugs = [model.slug for model in models]
        if twice := [model.name for model in models if slugs.count(model.slug) > 1]:
            raise ValueError(f'"{twice[0]}" is listed twice. Remove one, or give it another name.')
        return models
