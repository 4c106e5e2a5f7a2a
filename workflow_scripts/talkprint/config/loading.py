"""Read and validate a config, and explain its errors."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError

from talkprint.config.backends import BACKENDS
from talkprint.config.settings import NAME_PATTERN, Settings
from talkprint.config.yaml_text import NoRepeatsLoader, parse_yaml
from talkprint.errors import UserError, suggest


def read_config(path: Path) -> dict[str, Any]:
    try:
        values = parse_yaml(path.read_bytes(), path, NoRepeatsLoader)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Give --configfile a YAML file.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = error.note or "Correct the YAML there (indent with spaces)"
        raise UserError(f"{path}, line {line}: {error.problem}. {fix}.") from None
    except yaml.YAMLError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(values, dict):
        raise UserError(f"{path} holds no settings. It needs at least study: and corpus:.")
    return values


def validate(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(dict(values))
    except ValidationError as error:
        raise UserError(*(_explain(found, values) for found in error.errors())) from None


def _explain(error: Mapping[str, Any], config: Mapping[str, Any]) -> str:
    location, value = error["loc"], error["input"]
    place = f"config, {'.'.join(map(str, location))}"
    match error["type"]:
        case "extra_forbidden":
            known = _keys_beside(location, config)
            return f"{place}: unknown key. {suggest(str(location[-1]), known)}"
        case "missing":
            return f"{place}: this key is missing. Add it."
        case "unknown_backend" if not value.get("backend"):
            return f"{place}: no backend is given. Add backend: with one of {', '.join(BACKENDS)}."
        case "unknown_backend":
            backend = str(value["backend"])
            return f'{place}.backend: "{backend}" is unknown. {suggest(backend, BACKENDS)}'
        case "string_type" | "path_type" if not isinstance(value, dict | list):
            return f"{place}: YAML read this as {value}, not as text. Put it in quotes."
        case "string_pattern_mismatch" if error["ctx"]["pattern"] == NAME_PATTERN:
            return f'{place}: "{value}" cannot name a folder. Use letters, digits, ".", "_", "-".'
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"{place}: got {value!r}. Write keys and values here, as in {{key: value}}."
        case "value_error":
            return f"{place}: {error['ctx']['error']}"
    return f"{place}: got {value!r}. {error['msg'].replace('Input', 'It')}."


def _keys_beside(location: tuple[Any, ...], config: Mapping[str, Any]) -> list[str]:
    section: type[BaseModel] = Settings
    if location[0] == "systems":
        section = BACKENDS[config["systems"][location[1]]["backend"]].settings
    else:
        for key in (key for key in location[:-1] if isinstance(key, str)):
            annotation: Any = section.model_fields[key].annotation
            section = get_args(annotation)[0] if get_args(annotation) else annotation
    return list(section.model_fields)
