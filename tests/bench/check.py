"""/v1/check on the CPU: large formulas beside NumPy, first and repeated requests, and memory."""

import http.client
import json
import statistics
import time

import numpy as np
from harness import json_job, print_table, serve_gridlens, show_ms

SIDE = 2**14
PLACE = "size_t x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
SPREADS = [(8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)]
SPREAD = "".join(f"{v} = ({v} | {v} << {by}) & {keep:#x};\n" for v in "xy" for by, keep in SPREADS)
FLIP = """template <int Pad> __global__ void flip(float *to, const float *from, int w, int h) {
  __shared__ float tile[32][32 + Pad];
  for (int r = threadIdx.y; r < 32; r += blockDim.y)
    tile[r][threadIdx.x] = from[(blockIdx.y * 32 + r) * w + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int r = threadIdx.y; r < 32; r += blockDim.y)
    to[(blockIdx.x * 32 + r) * h + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][r];
}"""
SCALE = """__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}"""
SWAP = """__global__ void swap(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float other = x[i ^ 1];
  __syncthreads();
  x[i] = other;
}"""


def square(side, index, code=""):
    return {"grid": [side // 32, side // 8], "block": [32, 8], "code": PLACE + code, "index": index} | {
        "params": {"side": side}
    }


def row_major(side):
    return square(side, "y * side + x")


def transpose(side):
    buffers = [{"name": name, "length": side * side} for name in ("to", "from")]
    launch = {"grid": [side // 32, side // 32], "block": [32, 8]}
    return launch | {"source": FLIP, "kernel": "flip<1>", "args": [*buffers, side, side]}


def guarded(count):
    code = "int i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i >= n) return;\n"
    return {
        "grid": -(-count // 256),
        "block": 256,
        "code": code,
        "index": "i",
        "params": {"n": count},
        "size": count,
    }


def in_place(count, source=SCALE):
    return {
        "grid": -(-count // 256),
        "block": 256,
        "source": source,
        "args": [{"name": "x", "length": count}, count],
    }


def time_once(server, request, compiles, backend="cpu", verdict="ok"):
    """Gives the milliseconds of one request. It must compile or not, and get its verdict, unless those are None."""
    connection, body = http.client.HTTPConnection("127.0.0.1", server.port), json.dumps(request).encode()
    connection.connect()
    started = time.perf_counter()
    connection.request("POST", f"/v1/check?backend={backend}", body)
    content = connection.getresponse().read()
    ms = (time.perf_counter() - started) * 1000
    connection.close()
    reply = json.loads(content)
    if verdict not in (None, reply.get("verdict")) or compiles not in (None, "compile_ms" in reply["timings"]):
        raise RuntimeError(f"not the reply that was to be timed: {reply}")
    return ms


def time_compiled(server, small, large):
    time_once(server, small, compiles=True)
    return statistics.median(time_once(server, large, compiles=False) for _ in range(3))


def spread(values):
    for by, keep in SPREADS:
        values = (values | values << by) & keep
    return values


def time_numpy(index_of):
    """Each axis is an arange, and only their combination is as large as the launch."""
    started = time.perf_counter()
    axis = np.arange(SIDE)
    counts = np.bincount(index_of(axis[None, :], axis[:, None]).ravel(), minlength=SIDE * SIDE)
    if not (counts == 1).all():
        raise RuntimeError("NumPy's indices are not one to one")
    return (time.perf_counter() - started) * 1000


def large_rows(cores):
    with serve_gridlens() as server:
        ms = time_compiled(server, row_major(32), row_major(2**16))
        rate = f"{2**32 / ms / 1000 / cores:,.0f} million threads a second a core (target 300)"
        yield ["row-major formula, 2^32 threads", show_ms(ms), "", rate]
        for name, index, code, index_of in [
            ("transposed", "x * side + y", "", lambda x, y: x * SIDE + y),
            ("Morton", "x | y << 1", SPREAD, lambda x, y: spread(x) | spread(y) << 1),
        ]:
            ms = time_compiled(server, square(32, index, code), square(SIDE, index, code))
            numpy_ms = time_numpy(index_of)
            yield [f"{name} formula, 2^28 threads", show_ms(ms), show_ms(numpy_ms), f"{numpy_ms / ms:.1f}x NumPy"]
    with serve_gridlens() as server:
        ms = time_once(server, transpose(SIDE), compiles=True)
        yield ["16,384 x 16,384 transpose kernel", show_ms(ms), "", "a server's first request, compile included"]


def small_rows():
    with serve_gridlens() as server:
        for name, field, request, other in [
            ("formula, 1,000 threads", "code", guarded(500), guarded(1000)),
            ("in-place kernel, 1,000 threads", "source", in_place(500), in_place(1000)),
            ("transpose kernel, 64 x 64", "source", transpose(32), transpose(64)),
        ]:
            unseen = [other | {field: f"{other[field]}\nenum {{ version{number} }};"} for number in range(9)]
            new_ms = statistics.median(time_once(server, each, compiles=True) for each in unseen)
            time_once(server, request, compiles=True)
            time_once(server, other, compiles=False)
            again_ms = server.time(json_job("/v1/check", other).on("cpu"), seconds=0.5)["ms"]
            yield [name, show_ms(new_ms), show_ms(again_ms)]


def memory_rows():
    for name, elements, small, large in [
        ("row-major formula", 2**32, row_major(32), row_major(2**16)),
        ("in-place kernel, own element", 2**28, in_place(256), in_place(2**28)),
        ("in-place kernel, neighbour across a barrier", 2**26, in_place(256, SWAP), in_place(2**26, SWAP)),
    ]:
        with serve_gridlens() as server:
            time_once(server, small, compiles=True)
            idle = server.memory_mib("VmRSS")
            ms = time_once(server, large, compiles=False)
            peak = server.memory_mib("VmHWM") - idle
            yield [
                name,
                f"2^{elements.bit_length() - 1}",
                show_ms(ms),
                round(peak),
                f"{peak * 2**23 / elements:.2f}",
            ]


def run(cores):
    print_table("Large checks", ["job", "gridlens", "NumPy arange, bincount", "note"], large_rows(cores))
    print_table("Small checks", ["job", "new code (target 150 ms)", "other arguments (target 1 ms)"], small_rows())
    print_table(
        "Memory of a check (target for a formula: 1 bit an element)",
        ["job", "elements", "time", "peak above idle, MiB", "bits an element"],
        memory_rows(),
    )
