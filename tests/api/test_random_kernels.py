"""Random kernels against a brute-force count. GRIDLENS_TEST_SEED picks other ones."""

import os

import pytest
import random_kernels

SEED = os.environ.get("GRIDLENS_TEST_SEED", "1")


def summary_of(findings):
    """Gives each kind's count and lowest index."""
    return {
        kind: (sum(each["count"] for each in found), min(each["index"] for each in found))
        for kind in {each["kind"] for each in findings}
        if (found := [each for each in findings if each["kind"] == kind])
    }


@pytest.mark.parametrize("number", range(48))
def test_counts_and_witnesses_are_exact(server, backend, number):
    kernel, requests = random_kernels.generate(f"{SEED}/{number}")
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
