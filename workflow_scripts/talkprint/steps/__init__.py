"""One entry point for each rule. A step's flags are the parameters of its `main`."""

import argparse
import importlib
import inspect
import os
import sys
from typing import get_origin

from pydantic import validate_call

from talkprint.errors import UserError, full_disk


def set_up_libraries() -> None:
    # Snakemake sets OMP_NUM_THREADS to the job's threads, but these libraries do not read it.
    for variable in ("POLARS_MAX_THREADS", "RAYON_NUM_THREADS"):
        os.environ.setdefault(variable, os.environ.get("OMP_NUM_THREADS", "1"))
    # torch keeps CPU kernels for each length of clip, which comes to gigabytes in a shard.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "16")


def run(step: str, arguments: list[str]) -> None:
    set_up_libraries()
    module = importlib.import_module(f"talkprint.steps.{step}")
    parser = argparse.ArgumentParser(step, description=module.__doc__, allow_abbrev=False)
    for name, parameter in inspect.signature(module.main).parameters.items():
        optional = parameter.default is not parameter.empty
        many = get_origin(parameter.annotation) is list
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            # Snakemake writes nothing after the flag of an input that a job does not have.
            nargs="*" if many else "?" if optional else None,
            required=not optional,
        )
    given = {k: v for k, v in vars(parser.parse_args(arguments)).items() if v is not None}
    try:
        validate_call(module.main)(**given)
    except UserError as error:
        sys.exit(f"talkprint: {error}")
    except KeyboardInterrupt:
        sys.exit("talkprint: interrupted. Finished calls are kept; run the same command to go on.")
    except OSError as error:
        if not (problem := full_disk(error)):
            raise
        sys.exit(f"talkprint: {problem}")
