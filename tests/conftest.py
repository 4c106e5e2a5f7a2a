import os
from pathlib import Path

import assemblyai_server
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

collect_ignore = ["envs"]  # workflow/test_environments.py runs these inside their environments


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the costly tests")


def pytest_runtest_setup(item):
    if "slow" in item.keywords and not item.config.getoption("--slow"):
        pytest.skip("costly; pass --slow")


@pytest.fixture(scope="session")
def public_data():
    """Return a function that finds a public corpus, or skips the test."""
    root = Path(os.environ.get("TALKPRINT_DATA", Path(__file__).parents[2] / "shared" / "data"))

    def find(name):
        if not (root / name).exists():
            pytest.skip(f"needs {name} in the folder that TALKPRINT_DATA names")
        return (root / name).absolute()

    return find


@pytest.fixture
def assemblyai(monkeypatch):
    monkeypatch.setenv("ASSEMBLYAI_API_KEY", assemblyai_server.KEY)
    with assemblyai_server.Server() as server:
        yield server
        server.shutdown()
