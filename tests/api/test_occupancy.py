"""The occupancy of /v1/inspect and /v1/plan against cudaOccupancyMaxActiveBlocksPerMultiprocessor's."""

import functools
import json
import subprocess
import sys

import pytest
from daemon import ROOT

sys.path.append(str(ROOT / "tests/compare"))
import toolkit

PROGRAM = ROOT / "tests/compare/occupancy.cu"


@pytest.fixture(scope="module")
def rows(server, tmp_path_factory):
    """The runtime's answers for the server's first GPU, whose architecture is the default of both endpoints."""
    gpus = server.devices()["devices"]
    if not gpus:
        pytest.skip("needs a GPU")
    program = tmp_path_factory.mktemp("occupancy") / "occupancy"
    toolkit.nvcc(toolkit.WARNINGS, f"-arch={gpus[0]['arch']}", "-o", program, PROGRAM)
    found = [json.loads(line) for line in subprocess.check_output([program], timeout=60).splitlines()]
    assert len({row["registers"] for row in found}) >= 6
    assert len({row["blocks_per_sm"] for row in found}) >= 8
    return found


def assert_agrees(rows, answer):
    answers = toolkit.in_parallel(answer, rows)
    wrong = [f"{row}: got {ours}" for row, ours in zip(rows, answers, strict=True) if row | ours != row]
    print(f"{len(rows) - len(wrong)} of {len(rows)} agree", *wrong, sep="\n")
    assert not wrong


def test_inspect_agrees_with_the_runtime(server, rows):
    @functools.cache
    def kernels_at(block, shared_bytes):
        request = {"source": PROGRAM.read_text(encoding="utf-8"), "block": block, "shared_bytes": shared_bytes}
        reply = server.call("/v1/inspect", request)
        assert reply.status == 200, reply.content
        return {kernel["name"]: kernel for kernel in reply.json["kernels"]}

    def answer(row):
        kernel = kernels_at(row["block"], row["dynamic_bytes"])[row["kernel"]]
        return {
            "registers": kernel["registers"],
            "static_bytes": kernel["shared_bytes"],
            "blocks_per_sm": kernel["occupancy"]["blocks_per_sm"],
        }

    assert_agrees(rows, answer)


def test_plan_agrees_with_the_runtime(server, rows):
    def answer(row):
        request = {"extent": 10**6, "block": row["block"], "registers": row["registers"]}
        reply = server.call("/v1/plan", request | {"shared_bytes": row["static_bytes"] + row["dynamic_bytes"]})
        if reply.status != 200:
            reply.problem(422, "launch_limit")
            return {"blocks_per_sm": 0}
        return {"blocks_per_sm": reply.json["occupancy"]["blocks_per_sm"]}

    # A plan cannot be told of a kernel's named barriers.
    assert_agrees([row for row in rows if row["kernel"] != "barriers"], answer)
