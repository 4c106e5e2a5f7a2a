"""Start a step inside a rule's environment: `python -I -S -B launch.py STEP SETTINGS < FILES`.

It loads this package alone. Putting its parent folder on the path would, after an install from
a wheel, let the host's libraries leak into the environment.
"""

# pathlib must not be imported before bytecode is guarded.
# ruff: noqa: PTH109, PTH110, PTH118, PTH120, PTH123

import importlib
import os
import sys

POLARS_NEEDS = {"avx2", "bmi2", "fma", "movbe"}
SERVE, SERVER_VARIABLE, STEP_NAME_BYTES = "--serve", "TALKPRINT_STEP_SERVER", 100
FORK, KILLED = "--fork", 137


def load_package() -> None:
    import importlib.util  # which a job that is handed over has no time for

    package = os.path.join(os.path.dirname(__file__), "__init__.py")
    spec = importlib.util.spec_from_file_location("talkprint", package)
    assert spec and spec.loader
    sys.modules["talkprint"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["talkprint"])


def keep_environment_unchanged() -> None:
    """All studies share an environment, so what is compiled goes elsewhere in the home."""
    import importlib.util

    importlib.import_module("talkprint.engine.bytecode").guard()
    if home := os.environ.get("TALKPRINT_HOME"):
        if importlib.util.find_spec("snakemake") is None:  # or the controller compiles here anyway
            sys.pycache_prefix = os.path.join(home, "scratch", "bytecode")
        sys.dont_write_bytecode = False


def choose_polars() -> None:
    """Polars would always take its slower build, which is for old CPUs. Nodes may differ."""
    if os.path.exists("/proc/cpuinfo"):
        with open("/proc/cpuinfo") as lines:
            flags = next((line for line in lines if line.startswith("flags")), "")
        if POLARS_NEEDS.issubset(flags.split()):
            os.environ.setdefault("POLARS_PREFER_PKG", "32")


def collect_garbage_rarely() -> None:
    """By default, Python looks through the libraries' objects again and again, and as it exits."""
    import atexit
    import gc

    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def hand_over(arguments: list[str]) -> None:
    """Have the run's server (engine/warm_start.py) do the job, and exit. Return if it cannot."""
    python, _, address = os.environ.get(SERVER_VARIABLE, "").partition("\n")
    if python != sys.executable or os.environ.get("OMP_NUM_THREADS") != "1":
        return
    import marshal  # built in, where json takes longer to import than many a step takes to run
    import signal
    import socket

    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(address):
            return
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the job too, which answers it
        socket.send_fds(connection, [arguments[0].encode().ljust(STEP_NAME_BYTES)], [0, 1, 2])
        connection.sendall(marshal.dumps((arguments, dict(os.environ), os.getcwd())))
        status = connection.recv(1)
    sys.exit(status[0] if status else KILLED)


def run_step(arguments: list[str]) -> None:
    importlib.import_module("talkprint.steps").run(*arguments, sys.stdin.read())


if __name__ == "__main__":
    hand_over(sys.argv[1:])
    if sys.flags.no_site:  # a job that is handed over needs no libraries, and starts sooner
        importlib.import_module("site").main()
    load_package()
    keep_environment_unchanged()
    choose_polars()
    collect_garbage_rarely()
    if sys.argv[1] == SERVE:
        importlib.import_module("talkprint.engine.warm_start").serve(forks=FORK in sys.argv)
        os._exit(0)  # the run waits for this, and unloading so many libraries takes time
    else:
        run_step(sys.argv[1:])
