"""One function for each rule, grouped by stage. It takes the rule's files and settings by name."""

import inspect
import json
import os
import pkgutil
import sys
from pathlib import Path
from typing import Any, get_origin

from pydantic import validate_call

from talkprint.errors import PROBLEMS_FILE, UserError, full_disk


def set_up_libraries() -> None:
    # Snakemake sets OMP_NUM_THREADS to the job's threads, but these libraries do not read it.
    for variable in ("POLARS_MAX_THREADS", "RAYON_NUM_THREADS"):
        os.environ.setdefault(variable, os.environ.get("OMP_NUM_THREADS", "1"))
    # After each product, NumPy's idle threads would spin for 2**26 cycles on a network's cores.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # torch keeps CPU kernels for each length of clip, which comes to gigabytes in a shard.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "16")


def _arguments(main: Any, files: dict[str, list[str]], wildcards: dict[str, str]) -> dict[str, Any]:
    """A parameter gets a list of files, or else one file if there is any, or else a wildcard."""
    parameters = inspect.signature(main).parameters
    arguments: dict[str, Any] = {k: value for k, value in wildcards.items() if k in parameters}
    for name, paths in files.items():
        if get_origin(parameters[name].annotation) is list:
            arguments[name] = paths
        else:
            arguments[name] = paths[0] if paths else None
    return arguments


def run(step: str, settings: str, job: str) -> None:
    set_up_libraries()
    call(step, settings, job)


def call(step: str, settings: str, job: str) -> None:
    """`settings` is a JSON object, and `job` is one with the `files` and the `wildcards`."""
    main = pkgutil.resolve_name(f"{__name__}.{step.replace('.', ':')}")
    try:
        validate_call(main)(**_arguments(main, **json.loads(job)) | json.loads(settings))
    except UserError as error:
        if PROBLEMS_FILE in os.environ:
            Path(os.environ[PROBLEMS_FILE]).write_text(json.dumps(error.problems))
        sys.exit(f"talkprint: {error}")
    except KeyboardInterrupt:
        sys.exit("talkprint: interrupted. Finished calls are kept; run the same command to go on.")
    except OSError as error:
        if not (problem := full_disk(error)):
            raise
        sys.exit(f"talkprint: {problem}")
