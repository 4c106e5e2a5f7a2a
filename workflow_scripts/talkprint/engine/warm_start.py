"""Start light steps from a process that has already imported their libraries.

Importing takes a second, and most steps need less than that. So a run on one machine keeps a
server, which forks for each job. launch.py hands it the job's arguments, variables and streams.
A tiny study's jobs take less time than forking does, so the server does those itself, in turn.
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
from contextlib import ExitStack, suppress
from typing import Any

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


def start_server(forks: bool = True) -> None:
    """Serve this process's jobs until it ends. If the server cannot start, each starts afresh."""
    os.environ.pop(launch.SERVER_VARIABLE, None)  # another run's, if a job of that started this one
    server = subprocess.Popen(
        [sys.executable, "-I", launch.__file__, launch.SERVE, launch.FORK if forks else ""],
        stdin=subprocess.PIPE,  # which closes when this process ends, however it ends
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | KEEP_MEMORY | ONE_THREAD,
    )
    atexit.register(server.communicate)
    if server.stdout and (address := server.stdout.readline().strip()):
        os.environ[launch.SERVER_VARIABLE] = f"{sys.executable}\n{address}"


def serve(forks: bool) -> None:
    """Print the socket's address, and take jobs until standard input closes."""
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
                if step and not forks:
                    _run_job(connection, streams, handlers)
                elif step and not os.fork():
                    try:
                        listener.close()
                        _run_job(connection, streams, handlers)
                    finally:
                        os._exit(0)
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


def _run_job(connection: socket.socket, streams: list[int], handlers: dict[Any, Any]) -> None:
    """Act as the process that launch.py would have been, and send it the exit status."""
    with ExitStack() as undo:
        for number, stream in enumerate(streams):
            undo.callback(os.close, own := os.dup(number))
            undo.callback(os.dup2, own, number)
            os.dup2(stream, number)
        for stop, handler in handlers.items():
            undo.callback(signal.signal, stop, signal.signal(stop, handler))
        status = _status_of_job(connection)
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
    with suppress(OSError):
        connection.sendall(bytes([status]))


def _status_of_job(connection: socket.socket) -> int:
    has_ended = threading.Event()
    try:
        faulthandler.enable()
        arguments, variables, folder = marshal.load(connection.makefile("rb"))
        os.environ.clear()
        os.environ.update(variables)
        os.chdir(folder)
        tempfile.tempdir = None  # the job may have a TMPDIR of its own
        threading.Thread(target=_end_with, args=[connection.dup(), has_ended], daemon=True).start()
        launch.run_step(arguments)
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
        return ending.code if isinstance(ending.code, int) else int(ending.code is not None)
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        has_ended.set()
    return 0


def _end_with(connection: socket.socket, has_ended: threading.Event) -> None:
    """Whoever stops the job stops launch.py, whose connection then closes."""
    with connection:
        connection.recv(1)
    if not has_ended.is_set():
        os.kill(os.getpid(), signal.SIGTERM)
