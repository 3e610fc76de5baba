"""The norm kernel's bandwidth beside a device copy, PyTorch and CuPy."""

import importlib.util
import json
import statistics
import subprocess

from harness import BUILD, print_table

ROW_LENGTHS = (3, 17, 128, 4096, 2**26)
OTHER_ROW_LENGTHS = (1, 2, 4, 16, 24, 50, 100, 384, 769, 1000, 5000, 100_003)
BYTES = 2 << 30


def measure_ours(lengths):
    output = subprocess.check_output([BUILD / "bench_kernel", *map(str, lengths)], text=True)
    return [json.loads(line) for line in output.splitlines()]


def measure_libraries(dtype, columns):
    """Gives GB/s for torch.linalg.vector_norm, the same under torch.compile, and cupy.linalg.norm."""
    import cupy

    values = cupy.random.default_rng(1).standard_normal(
        (BYTES // cupy.dtype(dtype).itemsize // columns, columns), dtype
    )

    def rate(work):
        times = []
        for _ in range(5):
            start, stop = cupy.cuda.Event(), cupy.cuda.Event()
            work()
            start.record()
            work()
            stop.record()
            stop.synchronize()
            times.append(cupy.cuda.get_elapsed_time(start, stop))
        return round((values.nbytes + len(values) * values.itemsize) / statistics.median(times) / 1e6)

    with_cupy = rate(lambda: cupy.linalg.norm(values, axis=1))
    if not importlib.util.find_spec("torch"):
        return ["not installed", "not installed", with_cupy]
    import torch

    def norm(rows):
        return torch.linalg.vector_norm(rows, dim=1)

    torch.compiler.reset()
    tensor, compiled = torch.from_dlpack(values), torch.compile(norm, dynamic=False)
    return [rate(lambda: norm(tensor)), rate(lambda: compiled(tensor)), with_cupy]


def describe(row):
    return [row["columns"], row["dtype"], row["gridlens"], row["copy"], f"{row['gridlens'] / row['copy']:.0%}"]


def run(with_libraries):
    header = ["row", "type", "gridlens", "copy", "of copy"]
    if with_libraries:
        rows = (
            describe(row) + measure_libraries(row["dtype"], row["columns"]) for row in measure_ours(ROW_LENGTHS)
        )
        print_table("Norm kernel, GB/s (target: 95% of copy)", [*header, "PyTorch", "torch.compile", "CuPy"], rows)
    else:
        rows = [describe(row) for row in measure_ours(OTHER_ROW_LENGTHS)]
        print_table("Norm kernel at more row lengths, GB/s", header, rows)
