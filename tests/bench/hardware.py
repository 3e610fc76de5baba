"""/v1/plan beside the wire, and /v1/access and /v1/inspect."""

import statistics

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


def rows(server):
    yield plan_row(server)
    for name, request in [
        ("a row-major formula", row_major(1024)),
        ("an in-place kernel", in_place(2**20)),
        ("a tiled transpose", transpose(2048)),
        ("the same with bank conflicts", transpose(2048) | {"kernel": "flip<0>"}),
    ]:
        job = json_job("/v1/access", request)
        server.time(job, seconds=0)
        yield [f"access of 2^20 threads, {name}", show_ms(server.time(job, seconds=0.5)["ms"]), "target 100 ms"]
    job = json_job("/v1/inspect", {"source": FLIP, "kernel": "flip<1>"})
    yield ["inspect, a tiled transpose", show_ms(server.time(job, seconds=0.5)["ms"]), "compile included"]


def run():
    with serve_gridlens() as server:
        print_table("Plans, accesses and inspection, on the CPU", ["job", "time", "note"], rows(server))
