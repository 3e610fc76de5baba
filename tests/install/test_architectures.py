"""The daemon holds code that each GPU of the toolkit can run, by the compatibility rules of CUDA's manuals."""

import os
import re
import shutil
import subprocess

import pytest
from daemon import BUILD, ROOT

OLDEST = 75
TEGRA = {87, 88, 101, 110}


def numbers(pattern, *command):
    return [int(number) for number in re.findall(pattern, subprocess.check_output(command, text=True))]


def can_run(gpu, cubins, ptx):
    is_later_in_its_family = any(each // 10 == gpu // 10 and each < gpu for each in cubins)
    return gpu in cubins or (is_later_in_its_family and gpu not in TEGRA) or any(each <= gpu for each in ptx)


def test_every_gpu_of_the_toolkit_has_code_and_only_tegra_needs_the_driver_to_compile_it():
    cache = dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M))
    if cache["CMAKE_CUDA_ARCHITECTURES"] != cache["GRIDLENS_ALL_ARCHITECTURES"]:
        pytest.skip("this build has its own CMAKE_CUDA_ARCHITECTURES")
    nvcc = cache["CMAKE_CUDA_COMPILER"]
    folders = [os.path.dirname(nvcc), os.environ["PATH"], str(ROOT / ".deps/cuobjdump/bin")]
    cuobjdump = shutil.which("cuobjdump", path=":".join(folders)) or pytest.skip("needs cuobjdump")
    gpus = [gpu for gpu in numbers(r"sm_(\d+)", nvcc, "--list-gpu-code") if gpu >= OLDEST]
    cubins = numbers(r"sm_(\d+)\.cubin", cuobjdump, "--list-elf", BUILD / "gridlensd")
    ptx = numbers(r"sm_(\d+)\.ptx", cuobjdump, "--list-ptx", BUILD / "gridlensd")

    files = len(list(ROOT.glob("cuda/kernels/*.cu")))
    assert {codes.count(each) for codes in (cubins, ptx) for each in codes} == {files}
    assert gpus and [gpu for gpu in gpus if not can_run(gpu, cubins, ptx)] == []
    assert {gpu for gpu in gpus if not can_run(gpu, cubins, [])} <= TEGRA
