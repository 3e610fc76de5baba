"""The command line and the Python client beside curl, and the explorer's redraws."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import browser
import numpy as np
from gridlens import Client
from harness import BUILD, norm_job, npy_job, print_table, serve_gridlens, show_ms, vectors

ROUNDS = 21
ROWS = 1_000_000
KERNEL = """__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}"""

# From the event to the end of the frame that has all that is in view. The picture's card is busy until then.
TIME_CHANGE = """const [selector, value, done] = arguments, card = document.querySelector("#pictures");
    const control = document.querySelector(selector), start = performance.now();
    new MutationObserver((_, observer) => {
      if (card.ariaBusy) return;
      observer.disconnect();
      setTimeout(() => done(performance.now() - start));
    }).observe(card, { attributeFilter: ["aria-busy"] });
    if (control.tagName === "CANVAS") control.dispatchEvent(new KeyboardEvent("keydown", { key: value }));
    else Object.assign(control, { value }).dispatchEvent(new Event("input"));"""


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


def redraw_rows(url):
    billion, grid = {"grid": "1024x1024", "block": "32x32"}, "[name=grid]"
    changes = [
        ("another grid, about 200 threads", {}, grid, lambda n: f"{4 + n % 2}x{2 + n % 3}"),
        ("another grid, about 2^30 threads", billion, grid, lambda n: f"{1000 + n}x1024"),
        (
            "another grid for a formula, about 2^16 threads",
            {"subject": "formula", "block": "16x16"},
            grid,
            lambda n: f"{10 + n}x16",
        ),
        (
            "another grid for a kernel, about 2^12 threads",
            {"subject": "kernel", "source": KERNEL, "block": "256"},
            grid,
            lambda n: f"{10 + n}",
        ),
        ("another z layer", {"grid": "4x4x8", "block": "8x8x4"}, "[name=z]", lambda n: f"{1 + n}"),
        ("a jump to an index among 2^30", billion, "[name=find]", lambda n: f"{(1 + n) * 40_000_123}"),
        ("zooming in on 2^30 elements", billion, "#data canvas", lambda n: "+" if n % 16 < 12 else "-"),
    ]
    with browser.chromium(url) as page:
        for name, state, selector, value_at in changes:
            page.open(**state)
            times = [
                page.settle().driver.execute_async_script(TIME_CHANGE, selector, value_at(n)) for n in range(ROUNDS)
            ]
            yield [name, show_ms(statistics.median(times)), show_ms(max(times))]


def run():
    with serve_gridlens() as server, tempfile.TemporaryDirectory() as folder:
        url = f"http://127.0.0.1:{server.port}"
        header = ["client", "time", "curl", "ratio (target 1.3)"]
        print_table("Norms of a million 3-vectors", header, transfer_rows(url, Path(folder)))
        if browser.BROWSER and browser.DRIVER:
            print_table("The explorer's redraws", ["change", "median (target 100 ms)", "slowest"], redraw_rows(url))
        else:
            print("\nSkipped the explorer: it needs chromium and chromedriver on the PATH.")
