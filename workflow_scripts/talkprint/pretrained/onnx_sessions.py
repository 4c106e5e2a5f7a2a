"""Open a model with ONNX Runtime, on the device that the job was given."""

import os
from collections.abc import Mapping
from typing import Any

from talkprint.config import Device
from talkprint.pretrained.devices import Library, unusable_gpu

ONNX_RUNTIME = Library("ONNX Runtime", 7.0)
MOST_THREADS = 8  # more make decoding no faster
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def use_the_free_cores() -> None:
    """Outside a study, no scheduler says how many threads the steps may have."""
    os.environ.setdefault("OMP_NUM_THREADS", str(min(len(os.sched_getaffinity(0)), MOST_THREADS)))


def job_threads() -> int:
    return int(os.environ.get("OMP_NUM_THREADS", 1))


def open_session(
    model: str | bytes,
    device: Device,
    weights: Mapping[str, Any] | None = None,
    threads: int | None = None,
) -> Any:
    """`weights` holds an array for each tensor that the model marks as external."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or job_threads()
    if weights:
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
        options.add_external_initializers(list(weights), values)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # An LSTM's state decays towards zero in silence, where denormal numbers are slow.
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    if device == "cuda":
        onnxruntime.preload_dlls(directory="")  # from NVIDIA's wheels
    session = onnxruntime.InferenceSession(model, options, providers=[PROVIDERS[device]])
    if PROVIDERS[device] not in session.get_providers():  # it falls back with only a warning
        raise unusable_gpu(ONNX_RUNTIME, "its CUDA provider did not start")
    return session
