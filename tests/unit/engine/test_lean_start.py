"""Snakemake starts without pandas and requests, and still gets them if it asks."""

import subprocess
import sys

PROGRAM = """
import importlib.util, sys
from talkprint.engine.lean_start import lean_snakemake

with lean_snakemake():
    assert importlib.util.find_spec("pandas") is None
    assert not {"pandas.core", "requests.api"} & sys.modules.keys()
    if sys.argv[1] == "asks":
        from snakemake_executor_plugin_slurm.efficiency_report import parse_maxrss
        assert parse_maxrss("2G") == 2048
import pandas, requests
assert pandas.Series([1, 2]).sum() == 3 and requests.codes.ok == 200
"""


def test_the_libraries_load_only_when_asked_for():
    for case in ("asks", "does not ask"):
        subprocess.run([sys.executable, "-c", PROGRAM, case], check=True)
