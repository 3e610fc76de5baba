"""/v1/check on the GPU, beside PyTorch and compute-sanitizer, and beside the CPU on other kinds of launch."""

import importlib.util
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from check import FLIP, SIDE, SPREAD, SWAP, guarded, in_place, row_major, spread, square, time_once, transpose
from harness import print_table, serve_gridlens, show_ms

WIDE = 2**15
MAIN = f"""int main() {{
  float *to, *from;
  cudaMalloc(&to, sizeof(float) * {SIDE} * {SIDE});
  cudaMalloc(&from, sizeof(float) * {SIDE} * {SIDE});
  flip<1><<<dim3({SIDE} / 32, {SIDE} / 32), dim3(32, 8)>>>(to, from, {SIDE}, {SIDE});
  return cudaDeviceSynchronize();
}}"""
STRIDE = """__global__ void scale(float *x, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] *= 2;
}"""
PRODUCT = """__global__ void product(float *c, const float *a, const float *b, int n) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  for (int k = 0; k < n; k++) c[y * n + x] += a[y * n + k] * b[k * n + x];
}"""


def time_again(server, request, backend="gpu", verdict="ok"):
    time_once(server, request, None, backend, verdict)
    return statistics.median(time_once(server, request, False, backend, verdict) for _ in range(5))


def time_pytorch(index_of):
    """In 32 bits, and only the two axes' combination is as large as the launch."""
    import torch

    times = []
    for _ in range(4):
        started = time.perf_counter()
        axis = torch.arange(WIDE, device="cuda", dtype=torch.int32)
        counts = torch.bincount(index_of(axis[None, :], axis[:, None]).ravel(), minlength=WIDE * WIDE)
        if not (counts == 1).all():
            raise RuntimeError("PyTorch's indices are not one to one")
        times.append((time.perf_counter() - started) * 1000)
        del counts
    torch.cuda.empty_cache()
    return min(times)


def time_sanitizer():
    """Whole processes, without the compile."""
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "flip.cu"), Path(folder, "flip")
        source.write_text(f"{FLIP}\n{MAIN}\n")
        subprocess.run(["nvcc", "-arch=native", "-lineinfo", source, "-o", program], check=True)
        started = time.perf_counter()
        for tool in ("memcheck", "racecheck"):
            command = ["compute-sanitizer", "--error-exitcode", "9", "--tool", tool, program]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return (time.perf_counter() - started) * 1000


def target_rows():
    with serve_gridlens() as server:
        yield ["row-major formula, 2^32 threads", show_ms(time_again(server, row_major(2**16))), "", "target 10 ms"]
        for name, index, code, index_of in [
            ("transposed", "x * side + y", "", lambda x, y: x * WIDE + y),
            ("Morton", "x | y << 1", SPREAD, lambda x, y: spread(x) | spread(y) << 1),
        ]:
            row = [f"{name} formula, 2^30 threads", show_ms(ms := time_again(server, square(WIDE, index, code)))]
            if importlib.util.find_spec("torch"):
                peer_ms = time_pytorch(index_of)
                yield [*row, show_ms(peer_ms), f"{peer_ms / ms:.1f}x PyTorch (target 2)"]
            else:
                yield [*row, "", "PyTorch is not installed"]
    peer_ms = time_sanitizer()
    for backend in ("auto", "gpu"):
        with serve_gridlens() as server:
            time_once(server, guarded(1), True)  # waits for the compiler to start
            ms = time_once(server, transpose(SIDE), True, backend)
        note = f"{peer_ms / ms:.1f}x memcheck plus racecheck (target 20)"
        yield [f"16,384 x 16,384 transpose, compile included, {backend}", show_ms(ms), show_ms(peer_ms), note]


def other_rows():
    matrices = [{"name": name, "length": 1024**2} for name in "cab"]
    for name, request, verdict in [
        ("guarded formula, 1,000 threads", guarded(1000), "ok"),
        ("guarded formula, 10^9 threads", guarded(10**9), "ok"),
        ("odd block and pitch, 10^9 threads", {"grid": [4500, 2900], "block": [7, 11], "pitch": 31501}, "ok"),
        ("scrambled formula, 2^28 threads", square(SIDE, "(y * side + x) * 2654435761u % (1 << 28)"), "ok"),
        ("a product that wraps, 2^32 threads", square(2**16, "(int)y * side + (int)x"), "faulty"),
        ("rows that overlap, 2^30 threads", square(WIDE, "y * (side - 1) + x"), "faulty"),
        ("grid-stride kernel, 2^30 elements", in_place(2**30, STRIDE) | {"grid": 2048}, "ok"),
        ("transpose kernel, 16,384 x 16,384", transpose(SIDE), "ok"),
        (
            "matrix product, 1,024",
            {"grid": [64, 64], "block": [16, 16], "source": PRODUCT, "args": [*matrices, 1024]},
            "ok",
        ),
        ("neighbour across a barrier, 2^24", in_place(2**24, SWAP), "ok"),
    ]:
        with serve_gridlens() as server:
            time_once(server, request | {"grid": 1}, None, "cpu", None)
            times = [
                time_once(server, request, None, backend, verdict) for backend in ("cpu", "gpu", "gpu", "auto")
            ]
        yield [name, *map(show_ms, times)]


def run():
    print_table("Large checks on the GPU", ["job", "gridlens", "peer", "note"], target_rows())
    print_table("Checks on both backends", ["job", "cpu", "gpu, first", "gpu, again", "auto, then"], other_rows())
