"""Start light steps from a process that has already imported their libraries.

Importing takes a second, and most steps need less than that. So a run on one machine keeps a
server, which forks for each job. launch.py hands it the job's arguments, variables and streams.
"""

import atexit
import faulthandler
import gc
import importlib
import marshal
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from typing import Any, NoReturn

from talkprint import launch

# glibc would return large buffers to the kernel, and fault them in again: a third of Whisper's
# time on a CPU.
KEEP_MEMORY = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_TRIM_THRESHOLD_": "2000000000",
}
# Thread pools do not survive a fork, so a job with more threads starts afresh.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
STREAMS = 3


def start_server() -> None:
    """Serve this process's jobs until it ends. If the server cannot start, each starts afresh."""
    os.environ.pop(launch.SERVER_VARIABLE, None)  # another run's, if a job of that started this one
    server = subprocess.Popen(
        [sys.executable, "-I", launch.__file__, launch.SERVE],
        stdin=subprocess.PIPE,  # which closes when this process ends, however it ends
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | KEEP_MEMORY | ONE_THREAD,
    )
    atexit.register(server.communicate)
    if server.stdout and (address := server.stdout.readline().strip()):
        os.environ[launch.SERVER_VARIABLE] = f"{sys.executable}\n{address}"


def serve() -> None:
    """Print the socket's address, and fork for each job until standard input closes."""
    handlers = {
        stop: signal.signal(stop, signal.SIG_IGN) for stop in (signal.SIGINT, signal.SIGTERM)
    }
    # Only its owner can enter the folder, and so connect.
    with (
        tempfile.TemporaryDirectory(prefix="talkprint.") as folder,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        listener.bind(f"{folder}/steps")
        listener.listen(socket.SOMAXCONN)
        print(listener.getsockname(), flush=True)
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as connection:
                step, streams, *_ = socket.recv_fds(connection, launch.STEP_NAME_BYTES, STREAMS)
                _import_step(step.decode().strip())
                if step and not os.fork():
                    listener.close()
                    _run_job(connection, streams, handlers)
                for stream in streams:
                    os.close(stream)
            _collect_jobs(os.WNOHANG)
    _collect_jobs(0)


def _import_step(step: str) -> None:
    with suppress(Exception):  # the job will meet the same fault, and log it
        importlib.import_module("talkprint.steps").set_up_libraries()
        importlib.import_module(f"talkprint.steps.{step.partition('.')[0]}")
    gc.freeze()  # or each job's garbage collector would copy all these pages


def _collect_jobs(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _run_job(connection: socket.socket, streams: list[int], handlers: dict[Any, Any]) -> NoReturn:
    """Become the process that launch.py would have been, and send it the exit status."""
    status = 1
    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        faulthandler.enable()
        arguments, variables, folder = marshal.load(connection.makefile("rb"))
        os.environ.clear()
        os.environ.update(variables)
        os.chdir(folder)
        tempfile.tempdir = None  # the job may have a TMPDIR of its own
        threading.Thread(target=_end_with, args=[connection], daemon=True).start()
        launch.run_step(arguments)
        status = 0
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        with suppress(OSError):
            connection.sendall(bytes([status]))
        os._exit(status)


def _end_with(connection: socket.socket) -> None:
    """Whoever stops the job stops launch.py, whose connection then closes."""
    connection.recv(1)
    os.kill(os.getpid(), signal.SIGTERM)
