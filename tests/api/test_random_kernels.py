"""Random kernels against a brute-force count. GRIDLENS_TEST_SEED picks other ones."""

import os
import random

import pytest
import random_kernels
from random_kernels import Access, Barrier, Kernel, Loop

SEED = os.environ.get("GRIDLENS_TEST_SEED", "1")


def summary_of(findings):
    """Gives each kind's count and lowest index."""
    return {
        kind: (sum(each["count"] for each in found), min(each["index"] for each in found))
        for kind in {each["kind"] for each in findings}
        if (found := [each for each in findings if each["kind"] == kind])
    }


def long_loops(seed):
    """As random_kernels.generate, with loops that are even for many rounds, and many small blocks."""
    pick = random.Random(seed)
    indices = ["t + i * n", "t + i * k", "(b * n + t) * 40 + i", "120 - i * k - t", "b * n + t", "i", "b + 3 * i"]
    guards = [None] * 4 + ["i < 3 * t + 9", "i != 17", "i + b >= 25", "t % 3 == 0", "30 - i > k"]

    def access():
        buffer, kind = pick.choice(["data", "data", "tile"]), pick.choice(["read", "read", "write", "atomic"])
        return Access(buffer, kind, 4, pick.choice(indices), pick.choice(guards))

    body = []
    for _ in range(2):
        body.append(
            Loop(pick.choice(["40", "30 + t", "20 + 5 * b"]), [access() for _ in range(pick.randint(1, 2))])
        )
        body += [Barrier("__syncthreads()")] * pick.randint(0, 1)
    kernel, requests = Kernel(4, body), []
    for grid, block in pick.sample([(1, [33, 1]), (11, [1, 1]), (7, [3, 2]), (2, [16, 1])], 2):
        data = {"name": "data", "length": pick.choice([96, 2000])}
        arguments = [data, pick.randint(0, 5), {"name": "sums", "length": 256}]
        requests.append({"grid": grid, "block": block, "source": kernel.source, "args": arguments})
    return kernel, requests


@pytest.mark.parametrize("number", range(12))
def test_long_loops_are_listed_and_located_exactly(server, backend, number):
    kernel, requests = long_loops(f"{SEED}/{number}")
    for request in requests:
        lanes, rows = request["block"][0] * request["block"][1], []
        for access, offset, touch in random_kernels.accesses_of(kernel, request):
            rows += [(touch.block, touch.thread, offset // 4)] * (access.buffer == "data")
        first, asked = len(rows) * 2 // 3, {"buffer": "data", "backend": backend}
        page = server.call("/v1/map", request, offset=first, limit=150, **asked).json["columns"]
        assert list(zip(page["block"], page["thread"], page["index"], strict=True)) == rows[first : first + 150]
        indices = [7, 2**40, 33, -3, 7, 100, 34, 7]
        found = server.call("/v1/locate", request | {"indices": indices, "from_block": 0}, **asked).json["results"]
        for index, result in zip(indices, found, strict=True):
            owners = sorted({block * lanes + thread for block, thread, touched in rows if touched == index})
            assert (result["index"], result["count"]) == (index, len(owners))
            assert [who["block"][0] * lanes + who["slot"] for who in result["owners"]] == owners[:8]
            assert result["in_block"] == any(owner < lanes for owner in owners)


@pytest.mark.parametrize(
    ("generate", "number"),
    [(random_kernels.generate, number) for number in range(48)] + [(long_loops, number) for number in range(24)],
)
def test_counts_and_witnesses_are_exact(server, backend, generate, number):
    kernel, requests = generate(f"{SEED}/{number}")
    print(f"seed {SEED}:\n{kernel.source}")
    for request in requests:
        print(request["grid"], request["block"], request["args"])
        reply = server.call("/v1/check", request, backend=backend)
        assert reply.status == 200, reply.content
        report, is_faulty = reply.json, False
        assert all(each["certain"] for each in report["findings"])
        # The reply says in what unit it counts the tile. The compiler drops a tile that no line uses.
        tile = report["buffers"].get("tile", {"length": random_kernels.SHARED_BYTES})
        for buffer, length in {"data": request["args"][0]["length"], "tile": tile["length"]}.items():
            accessed, faults = random_kernels.faults_of(kernel, request, buffer, length)
            counts = {
                "accesses": len(accessed),
                "out_of_bounds": len(faults["out_of_bounds"]),
                "collisions": len(faults["collision"]),
            } | ({"gaps": len(faults["gap"])} if buffer == "data" else {})
            if accessed:
                assert {name: report["buffers"][buffer][name] for name in counts} == counts, buffer
            errors = {kind: (len(where), min(where)) for kind, where in faults.items() if where and kind != "gap"}
            found = [each for each in report["findings"] if (each["buffer"], each["severity"]) == (buffer, "error")]
            assert summary_of(found) == errors, buffer
            is_faulty |= bool(errors)
        assert report["verdict"] == ("faulty" if is_faulty else "ok")
