"""/v1/plan and /v1/gather beside their peers, and /v1/access, /v1/inspect, /v1/probe and /v1/norm/compare."""

import json
import statistics

import numpy as np
import peers
from check import FLIP, in_place, row_major, transpose
from harness import BUILD, json_job, print_table, serve, serve_gridlens, show_ms

ROUNDS = 5


def plan_row(server):
    job = json_job("/v1/plan", {"extent": [1920, 1080, 3]})
    length = len(server.time(job, seconds=0, keep_reply=True)["reply"])
    with serve(BUILD / "bench_wire") as wire:
        rounds = [
            (server.time(job, seconds=0.3)["ms"], wire.time(job.at(f"/{length}"), seconds=0.3)["ms"])
            for _ in range(ROUNDS)
        ]
    ms, wire_ms = map(statistics.median, zip(*rounds, strict=True))
    return ["a plan", show_ms(ms), f"{ms / wire_ms:.2f}x the wire's {show_ms(wire_ms)} (target 1.5)"]


def rows(server, has_gpu):
    yield plan_row(server)
    for name, request in [
        ("a row-major formula", row_major(1024)),
        ("an in-place kernel", in_place(2**20)),
        ("a tiled transpose", transpose(2048)),
        ("the same with bank conflicts", transpose(2048) | {"kernel": "flip<0>"}),
    ]:
        for backend, target in [("cpu", 100), ("gpu", 5)][: 1 + has_gpu]:
            job = json_job("/v1/access", request).on(backend)
            server.time(job, seconds=0)
            ms = server.time(job, seconds=0.3)["ms"]
            yield [f"access of 2^20 threads, {name}", show_ms(ms), f"{backend}, target {target} ms"]
    job = json_job("/v1/inspect", {"source": FLIP, "kernel": "flip<1>"})
    yield ["inspect, a tiled transpose", show_ms(server.time(job, seconds=0.5)["ms"]), "compile included"]


def gather_job():
    """Half of the threads want their left neighbour's value, and the others any."""
    count, random = 2**20, np.random.default_rng(0)
    indices = np.where(random.random(count) < 0.5, np.roll(np.arange(count), 1), random.integers(0, count, count))
    arrays = {"indices": indices, "values": random.uniform(-1, 1, count)}
    return json_job("/v1/gather", {"grid": [64, 64], "block": [16, 16]} | arrays)


def reply_to(server, job):
    return json.loads(server.time(job, seconds=0, keep_reply=True)["reply"])


def probe_rows(server):
    most = server.devices()["limits"]["probe_warps"]
    for name, grid, block in [
        ("64 threads", 2, 32),
        ("the most warps, in blocks of 1024 threads", most // 32, 1024),
        ("the most warps, in blocks of one thread", most, 1),
    ]:
        job = json_job("/v1/probe", {"grid": grid, "block": block, "limit": 64})
        kernel_ms = reply_to(server, job)["timings"]["compute_ms"]
        yield [name, show_ms(server.time(job, seconds=0.3)["ms"]), show_ms(kernel_ms)]


def compare_rows(server):
    for dtype in ("float64", "float32"):
        reply = reply_to(server, json_job("/v1/norm/compare", {"dtype": dtype}))
        for way in [{"name": "copy", "fraction_of_copy": 1, "registers": ""} | reply["copy"], *reply["variants"]]:
            noise = (way["slowest_ms"] - way["fastest_ms"]) / 2 / way["ms"]
            speed = f"{way['gb_per_s']:,.0f} ±{noise:.0%}"
            yield [dtype, way["name"], speed, f"{way['fraction_of_copy']:.2f}", way["registers"]]


def run(has_gpu):
    with serve_gridlens() as server:
        print_table("Plans, accesses and inspection", ["job", "time", "note"], rows(server, has_gpu))
        if has_gpu:
            print_table("Probes, with a page of 64 threads", ["launch", "time", "kernel"], probe_rows(server))
            header = ["dtype", "way", "GB/s", "of a copy", "registers"]
            print_table("Ways to load 2^24 3-vectors", header, compare_rows(server))
    gather = ("2^20 values", gather_job(), 1, ("FastAPI",), ("FastAPI", 4), None)
    peers.print_jobs("A gather, as JSON", [gather], ("FastAPI",), has_gpu)
