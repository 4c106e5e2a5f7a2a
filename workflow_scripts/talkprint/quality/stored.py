"""Fitted models as JSON that holds numbers and names only, so that loading runs no code."""

import base64
import io
import zlib
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator


def _encode(array: np.ndarray) -> str:
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return base64.b64encode(zlib.compress(buffer.getvalue())).decode()


def _decode(value: Any) -> np.ndarray:
    if isinstance(value, np.ndarray):
        return value
    try:
        return np.load(io.BytesIO(zlib.decompress(base64.b64decode(value))), allow_pickle=False)
    except (zlib.error, EOFError, TypeError) as error:
        raise ValueError(f"a damaged array: {error}") from None


Array = Annotated[np.ndarray, PlainValidator(_decode), PlainSerializer(_encode, when_used="json")]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
