"""Kernels with loops, small blocks and faults, at the sizes that people launch."""

import functools
import http.client
import json
import random
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Server, print_table, serve_gridlens, show_ms

sys.path.append(str(Path(__file__).parents[1] / "kernels"))
import corpus

Request = dict[str, Any]
FORMS = {form.name: form.request for form in corpus.load()}
SETTLING_SECONDS = 1.5
SIDE = 4096
AREA = SIDE * SIDE
SQUARE = {"length": AREA}
SAXPY = """__global__ void saxpy(float *y, const float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] += x[i];
}"""


def scaled(form: str, grid: int | list[int], block: int | list[int], args: list[Any], **more: Any) -> Request:
    return dict(FORMS[form], grid=grid, block=block, args=args, **more)


def jobs() -> Iterator[tuple[str, str, Request, str | None]]:
    """Gives each job's name, endpoint and request, and for a check its verdict."""
    pick = random.Random(1)
    naive = scaled("matmul_naive_correct", [256, 256], [16, 16], [[SIDE, SIDE, SQUARE]] * 3)
    yield "naive matrix product, 4,096", "check", naive, "ok"
    yield "its accesses", "access", naive, None
    for name, form, verdict in [("tiled", "correct", "ok"), ("tiled, a barrier missing", "faulty", "faulty")]:
        tiled = scaled(f"matmul_tiled_{form}", [256, 256], [16, 16], [SQUARE] * 3 + [SIDE] * 3)
        tiled["source"] = tiled["source"].replace("TILE 8", "TILE 16")
        yield f"the product {name}", "check", tiled, verdict
    args = [SIDE, SIDE, SIDE, 1.5, SQUARE, SQUARE, 0.5, SQUARE]
    blocked = scaled("matmul_registers_correct", [32, 32], 256, args, kernel="sgemm<128, 128, 8, 8, 8>")
    yield "the product blocked in registers", "check", blocked, "ok"
    args = [{"length": 12 * 1024 * 64}] * 4 + [1024, 32, 0.125]
    attention = scaled("attention_tiled_correct", [8, 12], 128, args, kernel="attend<64>", shared_bytes=16384)
    yield "tiled attention, 12 heads of 1,024 x 64", "check", attention, "ok"
    softmax = scaled("softmax_block_correct", SIDE, 256, [SQUARE, SQUARE, SIDE], shared_bytes=1024)
    yield "softmax that reads its output, 4,096 x 4,096", "check", softmax, "ok"
    bodies = scaled("nbody_correct", 64, 256, [{"length": 16384}] * 3 + [16384, 0.01], shared_bytes=4096)
    yield "n-body, 16,384 bodies", "check", bodies, "ok"
    yield "1,000 rows of its table", "map", bodies | {"buffer": "near", "limit": 1000}, None
    reduction = scaled("reduce_tree_correct", AREA // 256, 128, [{"length": AREA // 256}, SQUARE, AREA])
    yield "tree reduction, 2^24", "check", reduction, "ok"
    args = [{"length": 256}, {"values": [pick.randrange(100) for _ in range(2**20)]}, 2**20]
    yield "histogram of 2^20 given values", "check", scaled("histogram_shared_correct", 256, 256, args), "ok"
    single = {"source": SAXPY, "grid": AREA, "block": 1, "args": [SQUARE, SQUARE, AREA]}
    yield "2^24 blocks of one thread", "check", single, "ok"
    step = scaled("bitonic_step_faulty", 2**14, 256, [{"length": 2**22}, 4096, 8192])
    yield "a sorting step in which all 2^22 threads collide", "check", step, "faulty"
    stencil = scaled("stencil_2d_correct", [256, 512], [16, 8], [SQUARE, SQUARE, SIDE, SIDE, 0.2])
    yield "tiled stencil, 4,096 x 4,096", "check", stencil, "ok"
    yield "a million rows of its table", "map", stencil | {"buffer": "now", "limit": 10**6}, None
    indices = [pick.randrange(AREA) for _ in range(10**6)]
    yield "the owners of a million of its elements", "locate", stencil | {"buffer": "now", "indices": indices}, None


def time_once(server: Server, path: str, body: bytes, verdict: str | None) -> float:
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.connect()
    started = time.perf_counter()
    connection.request("POST", path, body)
    reply = connection.getresponse()
    content = reply.read()
    ms = (time.perf_counter() - started) * 1000
    connection.close()
    if reply.status != 200 or (verdict and json.loads(content)["verdict"] != verdict):
        raise RuntimeError(f"not the reply that was to be timed: {content[:500]!r}")
    return ms


def time_settled(server: Server, endpoint: str, backend: str, body: bytes, verdict: str | None) -> float:
    """The first request compiles. Under auto, later ones may have the GPU's kernels compiled in the background."""
    request = functools.partial(time_once, server, f"/v1/{endpoint}?backend={backend}", body, verdict)
    request()
    until = time.monotonic() + (SETTLING_SECONDS if backend == "auto" else 0)
    while time.monotonic() < until:
        request()
    return statistics.median(request() for _ in range(3))


def rows(backends: list[str]) -> Iterator[list[str]]:
    with serve_gridlens() as server:
        for name, endpoint, request, verdict in jobs():
            body = json.dumps(request, separators=(",", ":")).encode()
            yield [
                name,
                endpoint,
                *(show_ms(time_settled(server, endpoint, each, body, verdict)) for each in backends),
            ]


def run(has_gpu: bool) -> None:
    backends = ["auto", "gpu", "cpu"] if has_gpu else ["cpu"]
    print_table("Kernels at full size, compiled before", ["job", "endpoint", *backends], rows(backends))
