"""Turns gridlens' requests into real launches: a cubin from nvcc, and a file that launcher.cpp reads."""

import dataclasses
import itertools
import re
from pathlib import Path

import numpy as np
from toolkit import HERE, WARNINGS, ToolError, in_parallel, nvcc

BUILDS = {"optimised": "-lineinfo", "debug": "-G"}
LAUNCHER = "launcher"
DESCRIBER = "describe_parameters"


@dataclasses.dataclass
class Launch:
    name: str
    request: dict
    cooperative: bool = False
    build: str = "optimised"
    # `prepare` sets either the error, or the other two.
    error: str | None = None
    path: Path | None = None
    symbol: str | None = None


@dataclasses.dataclass
class Compiled:
    cubin: Path
    symbol: str
    parameter_sizes: list
    types: list  # of each number and each buffer's elements, in the order of the arguments


def stand_ins(arguments, positions):
    return ", ".join(
        f"{{{stand_ins(each, positions)}}}"
        if isinstance(each, list)
        else f"parameters::{'Buffer' if isinstance(each, dict) else 'Number'}<{next(positions)}>()"
        for each in arguments
    )


def text_of(request):
    """The source as it is, followed by what instantiates the kernel and reports its parameters."""
    kernel, arguments = request["kernel"], stand_ins(request["args"], itertools.count())
    return f"""{request["source"]}
#include "parameters.cuh"
auto *instantiated_kernel = &{kernel};
extern "C" __global__ void {DESCRIBER}() {{ parameters::Of<decltype(instantiated_kernel)>::take({arguments}); }}
"""


def compile_text(text, build, arch, folder):
    folder.mkdir()
    source, cubin = folder / "kernel.cu", folder / "kernel.cubin"
    source.write_text(text, encoding="utf-8")
    nvcc("-cubin", f"-arch={arch}", BUILDS[build], "-I", HERE, "--keep", "--keep-dir", folder, "-o", cubin, source)
    ptx = next(folder.glob("*.ptx")).read_text(encoding="utf-8")
    entries = [entry for entry in re.findall(r"\.entry (\w+)\(([^)]*)\)", ptx) if entry[0] != DESCRIBER]
    if len(entries) != 1:
        raise ToolError(f"The source must have one kernel, not {[symbol for symbol, _ in entries]}.")
    symbol, parameters = entries[0]
    sizes = re.findall(r"\.[usfb](\d+) [^,\[]*(?:\[(\d+)\])?", parameters)
    notes = sorted({tuple(map(int, note)) for note in re.findall(r"// argument (\d+) kind (\d+) bytes (\d+)", ptx)})
    return Compiled(
        cubin,
        symbol,
        [int(bits) // 8 * int(count or 1) for bits, count in sizes],
        [np.dtype(f"{chr(kind)}{size}") for _, kind, size in notes],
    )


def contents_of(buffer, dtype):
    if "values" in buffer:
        return np.array(buffer["values"]).astype(dtype)
    length, pick = buffer["length"], np.random.default_rng(list(buffer["name"].encode()))
    if length == 1:  # a total or a counter
        return np.zeros(1, dtype)
    if dtype.kind == "V":  # Such bytes make a small positive number in every floating-point format.
        return pick.integers(0x30, 0x3C, length * dtype.itemsize, np.uint8)
    if dtype.kind == "f":
        return pick.uniform(-1, 1, length).astype(dtype)
    return pick.integers(-50 if dtype.kind == "i" else 0, 100, length).astype(dtype)


def pack(argument, types, buffers):
    """Gives the bytes, their alignment, and each pointer's offset and buffer. Adds new buffers to `buffers`."""
    if isinstance(argument, dict):
        buffers.setdefault(argument["name"], contents_of(argument, next(types)))
        return bytes(8), 8, [(0, list(buffers).index(argument["name"]))]
    if not isinstance(argument, list):
        number = np.array(argument, next(types))
        return number.tobytes(), number.itemsize, []
    packed, widest, pointers = b"", 1, []
    for member in argument:
        data, alignment, inner = pack(member, types, buffers)
        packed += bytes(-len(packed) % alignment)
        pointers += [(len(packed) + offset, buffer) for offset, buffer in inner]
        packed, widest = packed + data, max(widest, alignment)
    return packed + bytes(-len(packed) % widest), widest, pointers


def three_axes(size):
    return [*np.atleast_1d(size), 1, 1][:3]


def write_launch(launch, compiled, folder):
    request, types, buffers = launch.request, iter(compiled.types), {}
    parameters = [pack(argument, types, buffers) for argument in request["args"]]
    if (sizes := [len(data) for data, _, _ in parameters]) != compiled.parameter_sizes:
        raise ToolError(f"The arguments have {sizes} bytes, but the parameters {compiled.parameter_sizes}.")
    path = folder / f"{launch.name}.{launch.build}"
    words = [compiled.cubin.relative_to(folder), compiled.symbol]
    words += [*three_axes(request["grid"]), *three_axes(request["block"])]
    words += [request.get("shared_bytes", 0), int(launch.cooperative), len(buffers)]
    for name, contents in buffers.items():
        words.append(f"{path.name}.{name}")
        (folder / words[-1]).write_bytes(contents.tobytes())
    words.append(len(parameters))
    for data, _, pointers in parameters:
        words += [len(data), *data, len(pointers), *itertools.chain(*pointers)]
    path.write_text(" ".join(map(str, words)), encoding="utf-8")
    launch.path, launch.symbol = path, compiled.symbol


def prepare(launches, arch, folder):
    """Builds the launcher, and each different text once."""
    nvcc(WARNINGS, "-cudart=none", "-o", folder / LAUNCHER, HERE / "launcher.cpp", "-ldl")
    groups = {}
    for launch in launches:
        groups.setdefault((text_of(launch.request), launch.build), []).append(launch)

    def prepare_group(key):
        group = groups[key]
        try:
            compiled = compile_text(*key, arch, folder / f"{group[0].name}-{group[0].build}")
            for launch in group:
                write_launch(launch, compiled, folder)
        except ToolError as error:
            for launch in group:
                launch.error = None if launch.path else str(error)

    # Texts with headers take longest, so they start first.
    in_parallel(prepare_group, sorted(groups, key=lambda key: -key[0].count("#include")))


def command(launches, seconds_each):
    return [launches[0].path.with_name(LAUNCHER), seconds_each, *(launch.path for launch in launches)]


def outcomes(output):
    """The launcher's word for each launch that it reached."""
    return re.findall(r"launcher: (done|faulted|hung|refused)", output)
