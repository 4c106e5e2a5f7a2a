"""Models in ONNX through sherpa-onnx, whose wheel runs on the CPU alone."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from talkprint.asr.backends.sherpa.families import FAMILIES, TRIPLE, model_type_of
from talkprint.asr.whisper_languages import whisper_code
from talkprint.config.backends import Backend
from talkprint.config.language_codes import base_language, is_english
from talkprint.config.systems import AudioSystem
from talkprint.errors import UserError, suggest
from talkprint.pretrained.named_files import closest_layouts, find_files, names_in

PARTS = sorted({part for family in FAMILIES.values() for part in family.files})


class SherpaSystem(AudioSystem):
    backend: Literal["sherpa-onnx"]
    family: str | None = Field(None, json_schema_extra={"enum": [*FAMILIES, None]})
    search: Literal["greedy", "modified-beam"] = "greedy"
    beam_size: int = Field(4, ge=1, le=20)
    tokens: str = TRIPLE["tokens"]
    encoder: str = TRIPLE["encoder"]
    decoder: str = TRIPLE["decoder"]
    joiner: str = TRIPLE["joiner"]
    files: dict[str, str] = Field(default_factory=dict)
    study_language: SkipJsonSchema[str | None] = None  # until the family is known

    @field_validator("family")
    @classmethod
    def _family_is_known(cls, family: str) -> str:
        if family not in FAMILIES:
            raise ValueError(f'"{family}" is unknown. {suggest(family, FAMILIES)}')
        return family

    @model_validator(mode="after")
    def _named_parts_are_a_familys(self) -> Self:
        if not self.layouts:
            parts = ", ".join(FAMILIES[self.family].files if self.family else PARTS)
            raise ValueError(f"no one model has all the files that are named. Name only: {parts}.")
        return self

    def in_language(self, code: str) -> Self:
        if is_english(code) or "language" in self.model_fields_set:
            return self
        return self.model_copy(update={"study_language": code})

    def for_model(self, folder: Path) -> Self:
        """Only a family that takes a language gets the study's, so others keep their cache keys."""
        if not (code := self.study_language):
            return self
        name = self.family_in(folder)
        language = whisper_code(code) if name == "whisper" else base_language(code)
        update: dict[str, Any] = {"language": language} if FAMILIES[name].language_options else {}
        return self.model_copy(update=update | {"study_language": None})

    @property
    def layouts(self) -> dict[str, dict[str, str]]:
        """The patterns of the files of each family that the model may be of."""
        chosen, layouts = self.model_dump(include=set(TRIPLE), exclude_defaults=True), {}
        chosen |= self.files
        for name, family in FAMILIES.items():
            if self.family in (None, name) and chosen.keys() <= family.files.keys():
                layouts[name] = {**family.files, **chosen}
        return layouts

    @property
    def named_files(self) -> dict[str, str]:
        layouts = self.layouts.items()
        return {f"{name}/{part}": file for name, files in layouts for part, file in files.items()}

    @property
    def downloads(self) -> tuple[str, ...]:
        """These name the model's folder, so a released config must keep them, in this order."""
        names = self.tokens, self.encoder, self.decoder, self.joiner, self.family
        return tuple(f"*{name}" for name in (*names, *self.files.values()) if name)

    def find_files(self, folder: Path, family: str) -> dict[str, Path]:
        return find_files(self.model, self.layouts[family], folder)

    def family_in(self, folder: Path) -> str:
        """Tell the family by the names of the files, and among those alike by their metadata."""
        first, *_ = alike = closest_layouts(self.layouts, names_in(folder))
        files = self.find_files(folder, first)
        if len(alike) == 1:
            return first
        main = next(iter(files.values()))
        stated = model_type_of(main) or ""
        for name in (*alike, *FAMILIES):  # another's metadata means that one of its files is lost
            if stated.startswith(FAMILIES[name].model_types):
                return name
        if first == "zipformer":  # icefall's older exports state no type
            return first
        raise UserError(
            f"The family of {self.model} is not clear, as the metadata of {main.name} has "
            f"{f'the model_type {stated}' if stated else 'no model_type'}. "
            f"Set this system's family to one of: {', '.join(alike)}."
        )


BACKEND = Backend(
    f"{__name__}.loading",
    settings=SherpaSystem,
    environment={"cpu": "sherpa-onnx"},
    megabytes={"sherpa-onnx": 800},
    precision={"cpu": "as exported"},
)
