"""The command line and the Python client beside curl."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from gridlens import Client
from harness import BUILD, norm_job, npy_job, print_table, serve_gridlens, show_ms, vectors

ROUNDS = 21
ROWS = 1_000_000


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*words):
    return lambda: subprocess.run(list(map(str, words)), check=True)


def beside_curl(name, ours, curl):
    """They take turns, so that a busy moment slows both."""
    rounds = [(seconds_of(ours), seconds_of(curl)) for _ in range(ROUNDS + 1)][1:]
    ms, curl_ms = (1000 * statistics.median(column) for column in zip(*rounds, strict=True))
    return [name, show_ms(ms), show_ms(curl_ms), f"{ms / curl_ms:.2f}x"]


def transfer_rows(url, folder):
    for kind, job in [("npy", npy_job(vectors(ROWS))), ("json", norm_job(ROWS).at("/v1/norm?format=json"))]:
        file, ours, theirs = (folder / f"{name}.{kind}" for name in ("points", "ours", "theirs"))
        file.write_bytes(job.body)
        # -T streams the file, which is faster than --data-binary.
        curl = command(
            "curl",
            "-sSf",
            "-XPOST",
            "-T",
            file,
            "-H",
            f"Content-Type: {job.content_type}",
            "-o",
            theirs,
            url + job.path,
        )
        yield beside_curl(
            f"`gridlens norm`, {kind} both ways",
            command(BUILD / "gridlens", "norm", file, "-o", ours, "--url", url),
            curl,
        )
        if kind == "npy":
            with Client(url) as client:
                assert np.array_equal(client.norm(vectors(ROWS)), np.load(theirs))
                assert np.array_equal(np.load(ours), np.load(theirs))
                yield beside_curl("`Client.norm`, array to array", lambda: client.norm(vectors(ROWS)), curl)


def run():
    with serve_gridlens() as server, tempfile.TemporaryDirectory() as folder:
        url = f"http://127.0.0.1:{server.port}"
        header = ["client", "time", "curl", "ratio (target 1.3)"]
        print_table("Norms of a million 3-vectors", header, transfer_rows(url, Path(folder)))
