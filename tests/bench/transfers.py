"""Each kind of job through curl, the command line and the Python client."""

import contextlib
import dataclasses
import functools
import itertools
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import gridlens
import numpy as np
import orjson
from harness import BUILD, NPY, json_job, norm_job, npy_job, print_table, serve_gridlens, show_ms, vectors

ROWS = 1_000_000
GRID, BLOCK = (50, 100), (20, 10)
LAUNCH = "grid=50,100&block=20,10"
OPTIONS = "-g 50,100 -b 20,10"
PROGRAM = BUILD.resolve() / "gridlens"
FEWEST_ROUNDS, MOST_ROUNDS, SECONDS_A_JOB = 3, 21, 1.5
COLUMNS = "block,thread,index,block_x,block_y,block_z,thread_x,thread_y,thread_z,x,y,z,warp,lane"
SCALE = (
    "__global__ void k(float *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] *= 2; }"
)


@dataclasses.dataclass
class Comparison:
    name: str
    path: str  # for curl, with the file that it sends
    file: str | None
    words: str | None = None  # for the command line, whose standard input is indices.txt
    call: Callable[[], object] | None = None


def norm_jobs(client):
    rows, integers = vectors(ROWS), (vectors(ROWS) * 100).astype(int)
    arrays = {
        "float64": rows,
        "float32": rows.astype(np.float32),
        "Fortran order": np.asfortranarray(rows),
        "one long row": rows.ravel(),
    }
    for name, array in arrays.items():
        Path("in.npy").write_bytes(npy_job(array).body)
        call = functools.partial(client.norm, array)
        yield Comparison(f"norms, .npy, {name}", "norm?format=npy", "in.npy", "norm in.npy --format npy", call)
    Path("in.npy").write_bytes(npy_job(rows).body)
    strided = np.repeat(rows, 2, axis=1)[:, ::2]
    yield Comparison("norms, a strided array", "norm?format=npy", "in.npy", call=lambda: client.norm(strided))
    lists = rows.tolist()
    Path("in.json").write_bytes(norm_job(ROWS).body)
    yield Comparison("norms, JSON or lists", "norm", "in.json", "norm in.json --json", lambda: client.norm(lists))
    for name, job in {
        "indented": json_job("", rows, orjson.OPT_INDENT_2),
        "objects": json_job("", [{"x": x, "y": y, "z": z} for x, y, z in lists]),
        "x, y and z": json_job("", dict(zip("xyz", rows.T.copy(), strict=True))),
    }.items():
        Path("in.json").write_bytes(job.body)
        yield Comparison(f"norms, JSON, {name}", "norm", "in.json", "norm in.json --json")
    for name, array in {"17 digits": rows, "short integers": integers}.items():
        text = json_job("", array).body
        Path("in.json").write_bytes(text)
        Path("in.csv").write_bytes(b"x,y,z\r\n" + text[2:-2].replace(b"],[", b"\r\n"))
        yield Comparison(f"norms, CSV (curl sends JSON), {name}", "norm?format=csv", "in.json", "norm in.csv")


def launch_jobs(client):
    page = f"map?{LAUNCH}&columns={COLUMNS}&format"
    words = f"map {OPTIONS} --columns {COLUMNS} --format"
    call = functools.partial(client.map, GRID, BLOCK, columns=COLUMNS)
    yield Comparison("map, all columns, .npy", f"{page}=npy", None, f"{words} npy", call)
    yield Comparison("map, all columns, CSV", f"{page}=csv", None, f"{words} csv")
    yield Comparison("map, as a table (curl gets JSON)", f"map?{LAUNCH}", None, f"map {OPTIONS}")

    indices, values = np.random.default_rng(1).permutation(ROWS), vectors(ROWS)[:, 0].copy()
    Path("in.json").write_bytes(json_job("", {"indices": indices}).body)
    Path("indices.txt").write_text("\n".join(map(str, indices.tolist())))
    call = functools.partial(client.locate, GRID, BLOCK, indices)
    yield Comparison("locate", f"locate?{LAUNCH}", "in.json", f"locate - {OPTIONS} --json", call)
    yield Comparison("locate, as a table", f"locate?{LAUNCH}", "in.json", f"locate - {OPTIONS}")

    Path("in.json").write_bytes(json_job("", {"indices": indices, "values": values}).body)
    call = functools.partial(client.gather, GRID, BLOCK, indices, values)
    yield Comparison("gather", f"gather?{LAUNCH}", "in.json", f"gather in.json {OPTIONS} --json", call)
    yield Comparison("gather, as a table", f"gather?{LAUNCH}", "in.json", f"gather in.json {OPTIONS}")

    Path("in.cu").write_text(SCALE)
    Path("in.json").write_bytes(json_job("", {"source": SCALE, "args": [{"length": ROWS}, ROWS]}).body)
    call = functools.partial(client.check, 4000, 256, source=SCALE, args=[gridlens.Buffer(ROWS), ROWS])
    words = f"check in.cu -g 4000 -b 256 -a :{ROWS} -a {ROWS}"
    yield Comparison("check of a compiled kernel", "check?grid=4000&block=256", "in.json", words, call)


def small_jobs(client):
    Path("in.json").write_text("[[3, 4, 0]]")
    yield Comparison("one vector", "norm", "in.json", "norm in.json", lambda: client.norm([[3, 4, 0]]))
    script = [sys.executable, "-c", "import gridlens; gridlens.Client().plan(1000)"]
    call = functools.partial(run_program, script, PYTHONPATH=str(Path(gridlens.__file__).parents[1]))
    yield Comparison("a plan, with Python's start", "plan?extent=1000", None, "plan 1000", call)


def run_program(words, **variables):
    with open("indices.txt", "rb") as given:
        subprocess.run(words, stdin=given, stdout=subprocess.DEVNULL, env=os.environ | variables, check=True)


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def timed_row(url, job):
    """The clients take turns, so that a busy moment slows them all."""
    curl = ["curl", "-sSf", f"{url}/v1/{job.path}"]
    if job.file:  # -T streams the file, which is faster than --data-binary
        curl += ["-XPOST", "-T", job.file, *(["-H", f"Content-Type: {NPY}"] if job.file.endswith(".npy") else [])]
    command = job.words and functools.partial(run_program, [PROGRAM, *shlex.split(job.words)])
    works = [functools.partial(run_program, curl), command, job.call]
    works[0]()  # which warms the server
    rounds = []
    while len(rounds) < FEWEST_ROUNDS or (len(rounds) < MOST_ROUNDS and np.nansum(rounds) < SECONDS_A_JOB):
        rounds.append([seconds_of(work) if work else np.nan for work in works])
    medians = (statistics.median(column) for column in zip(*rounds, strict=True))
    return [job.name, *("" if np.isnan(seconds) else show_ms(1000 * seconds) for seconds in medians)]


def run():
    with serve_gridlens() as server, tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        url = os.environ["GRIDLENS_URL"] = f"http://127.0.0.1:{server.port}"
        Path("indices.txt").touch()
        with gridlens.Client() as client:
            jobs = itertools.chain(norm_jobs(client), launch_jobs(client), small_jobs(client))
            header = ["job", "curl", "`gridlens`", "Python"]
            print_table("A million vectors, threads or indices", header, (timed_row(url, job) for job in jobs))
