"""Other inputs and outputs, on each backend beside the wire, and the host memory that large requests take."""

import statistics

import numpy as np
import orjson
from harness import (
    BUILD,
    NPY,
    Job,
    json_job,
    norm_job,
    npy_job,
    print_table,
    serve,
    serve_gridlens,
    show_ms,
    vectors,
)

ROUNDS = 3


def list_jobs():
    rows = vectors(300_000)
    x, y, z = (np.ascontiguousarray(column) for column in rows.T)
    launch = {"grid": [301, 97, 3], "block": [7, 5, 3]}
    every_column = "block,thread,index,block_x,block_y,block_z,thread_x,thread_y,thread_z,x,y,z,warp,lane"
    for count in (100, 300, 1000, 3000):
        yield f"{count:,} vectors", norm_job(count)
    for count in (1000, 10_000, 100_000):
        yield f"{count:,} vectors, .npy", npy_job(vectors(count))
    for blocks in (16, 64, 256, 1024):
        yield f"table of {256 * blocks:,} threads", json_job("/v1/map", {"grid": blocks, "block": 256})
    yield "300,000 rows, indented", json_job("/v1/norm", rows, orjson.OPT_INDENT_2)
    yield "300,000 objects", json_job("/v1/norm", [dict(zip("xyz", row, strict=True)) for row in rows.tolist()])
    yield "300,000 as x, y, z", json_job("/v1/norm", {"x": x, "y": y, "z": z})
    yield "300,000 rows, float32", json_job("/v1/norm", {"vectors": rows.astype(np.float32), "dtype": "float32"})
    yield "300,000 rows, exponents", json_job("/v1/norm", rows * 1e-30)
    yield "300,000 rows near 0.0001", json_job("/v1/norm", rows * 3e-4)
    yield (
        "300,000 rows, 25 decimals",
        Job("/v1/norm", b"[%s]" % b",".join(b"[%.25f,%.25f,%.25f]" % tuple(row) for row in rows.tolist())),
    )
    yield "2,000,000 rows of short integers", json_job("/v1/norm", (vectors(2_000_000) * 99).astype(np.int64))
    yield "one row of 900,000", json_job("/v1/norm", rows.ravel())
    yield "10,000 x 768 float32 .npy", npy_job(vectors(10_000, 768).astype(np.float32))
    yield "40,000 x 128 uint8 .npy", npy_job((abs(vectors(40_000, 128)) * 255).astype(np.uint8))
    yield "40,000 x 128 Fortran-order .npy", npy_job(np.asfortranarray(vectors(40_000, 128)))
    yield "one row of 6,000,000, .npy", npy_job(vectors(2_000_000).ravel())
    yield "2,000,000 Fortran-order rows, .npy", npy_job(np.asfortranarray(vectors(2_000_000)))
    yield "2,000,000 rows, .npy to CSV", npy_job(vectors(2_000_000), "format=csv")
    yield (
        "1,000,000 threads, 14 columns, CSV",
        json_job("/v1/map", launch | {"columns": every_column, "limit": 10**6, "format": "csv"}),
    )
    yield "3,000,000 threads, .npy", json_job("/v1/map", launch | {"limit": 3 * 10**6, "format": "npy"})
    yield "diagram of 65,536", json_job("/v1/map", {"grid": [16, 16], "block": [16, 16], "format": "diagram"})
    for count in (1000, 10_000, 1_000_000):
        yield f"locate {count:,}", json_job("/v1/locate", launch | {"indices": np.arange(count) * 7919 % 9_000_000})
    indices = np.arange(1_000_000) * 7919 % 9_000_000
    yield "locate 1,000,000, .npy", npy_job(indices).at("/v1/locate?grid=301,97,3&block=7,5,3&format=npy")
    arrays = npy_job(indices % 300_000).body + npy_job(x).body
    yield "gather 1,000,000, .npy", Job("/v1/gather?grid=1000&block=1000&format=npy", arrays, NPY)


def measure(gridlens, wire, job, backends):
    """Gives the middle round of each backend, and of the wire. They take turns."""
    reply_bytes = gridlens.time(job, seconds=0)["reply_bytes"]
    turns = [*((gridlens, job.on(backend)) for backend in backends), (wire, job.at(f"/{reply_bytes}"))]
    rounds = [[server.time(each, seconds=0.06)["ms"] for server, each in turns] for _ in range(ROUNDS)]
    return list(map(statistics.median, zip(*rounds, strict=True)))


def run(has_gpu):
    backends = ("auto", "gpu", "cpu") if has_gpu else ("cpu",)
    rows = []
    with serve_gridlens() as gridlens, serve(BUILD / "bench_wire") as wire:
        for name, job in list_jobs():
            first, *others, wire_ms = times = measure(gridlens, wire, job, backends)
            beside_others = [f"{first / min(others):.2f}"] if others else []
            rows.append([name, *map(show_ms, times), f"{first / wire_ms:.1f}", *beside_others])
    header = ["job", *backends, "wire", f"{backends[0]} / wire", *["auto / the better"] * has_gpu]
    print_table("Other jobs", header, rows)


def run_memory(has_gpu):
    mib = 1 << 20
    row = b"[0.8414709848078965, -0.5403023058681398, 0.1411200080598672], "
    count = 500 * mib // len(row)
    jobs = [
        ("table of 2^28 threads", json_job("/v1/map", {"grid": 2**20, "block": 256, "columns": ["index"]}), 0),
        ("500 MiB of JSON", Job("/v1/norm", b"[" + row * count + b"[1,2,3]]"), 500),
        ("120 MiB of one-digit JSON", Job("/v1/norm", b"[" + b"[1,2,3]," * (15 * mib) + b"[1,2,3]]"), 360),
        ("384 MiB of .npy", npy_job(np.ones((16 * mib, 3))), 384),
    ]
    rows = []
    for backend in ("gpu", "cpu") if has_gpu else ("cpu",):
        for name, job, data_mib in jobs:
            with serve_gridlens() as gridlens:
                idle = gridlens.memory_mib("VmRSS")
                gridlens.time(job.on(backend), seconds=0)
                peak = gridlens.memory_mib("VmHWM")
                rows.append([name, backend, round(idle), round(peak - idle), data_mib + 64])
    print_table("Host memory, MiB", ["job", "backend", "idle", "peak above idle", "target"], rows)
