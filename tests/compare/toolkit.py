"""Finds NVIDIA's tools and runs them under a time limit."""

import contextlib
import functools
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORKERS = min(16, len(os.sched_getaffinity(0)))
WARNINGS = "-Xcompiler=-Wall,-Wextra,-Werror"


class ToolError(Exception):
    pass


@functools.cache
def find(tool):
    if found := shutil.which(tool):
        return found
    nvcc = subprocess.check_output([HERE.parents[1] / "deploy/dependencies.sh", "nvcc"], text=True).strip()
    return shutil.which(tool, path=Path(nvcc).parent) or sys.exit(f"{tool} is neither on the PATH nor beside nvcc.")


def run(command, seconds):
    """Gives the exit status, or None if time ran out, and all that was printed."""
    with subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output = process.communicate(timeout=seconds)[0]
            return process.returncode, output
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            return None, f"{process.communicate()[0]}\nCut off after {seconds} s."


def nvcc(*words):
    status, output = run([find("nvcc"), "-std=c++20", *words], 120)
    if status != 0:
        raise ToolError(f"nvcc {' '.join(map(str, words))}\n{output}")


def in_parallel(work, items):
    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(work, items))
