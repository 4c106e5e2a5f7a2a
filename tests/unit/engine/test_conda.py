import asyncio
import os

from talkprint.engine import bootstrap, conda


def test_conda_is_installed_while_snakemake_plans_in_an_event_loop(tmp_path, monkeypatch):
    """The download is a stand-in, which needs an event loop as the real one does."""

    def install(prefix, specs):
        asyncio.run(asyncio.sleep(0))
        (prefix / "lib/python3/site-packages").mkdir(parents=True)
        (prefix / "lib/python3/site-packages/talkprint_bytecode.pth").touch()

    async def plan():
        for _ in range(2):
            conda.provide_conda(install=True)

    monkeypatch.setattr(bootstrap, "install", install)
    monkeypatch.setenv("TALKPRINT_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    asyncio.run(plan())
    assert os.get_exec_path() == [str(tmp_path / "conda/condabin"), str(tmp_path)]
