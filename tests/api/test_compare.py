"""The timed ways to load 3-vectors. The server checks each way's norms itself, and refuses if one is wrong."""

import pytest
from daemon import running

PATH = "/v1/norm/compare"
NAMES = [
    "structs",
    "separate_arrays",
    "loads_128_bit",
    "several_per_thread",
    "shared_staging",
    "cub_block_load",
    "gridlens",
]


@pytest.mark.parametrize(("dtype", "size"), [("float64", 8), ("float32", 4)])
@pytest.mark.parametrize("count", [1, 3, 32, 255, 1024, 1025, 300_007])
def test_gpu_variants_are_right_at_ragged_counts_and_their_figures_agree(server, gpu, dtype, size, count):
    reply = server.call(PATH, {"count": count, "dtype": dtype})
    assert reply.status == 200, reply.content
    found = reply.json
    assert (found["backend"], found["count"], found["dtype"]) == ("gpu", count, dtype)
    assert found["bytes"] == 4 * size * count
    assert [variant["name"] for variant in found["variants"]] == NAMES
    for timed in [found["copy"], *found["variants"]]:
        assert 0 < timed["fastest_ms"] <= timed["ms"] <= timed["slowest_ms"] <= found["timings"]["total_ms"]
        assert timed["gb_per_s"] == pytest.approx(found["bytes"] / timed["ms"] / 1e6, rel=0.1, abs=1e-4)
    for variant in found["variants"]:
        assert variant["fraction_of_copy"] == pytest.approx(found["copy"]["ms"] / variant["ms"], rel=0.1, abs=1e-4)
        assert 8 <= variant["registers"] <= 255


def test_gpu_default_is_too_large_for_the_cache(server, gpu):
    found = server.call(PATH, {}).json
    assert (found["count"], found["dtype"]) == (2**24, "float64")
    assert found["bytes"] > 4 * found["cache_bytes"] > 0


def test_gpu_memory_limit_is_respected(gpu):
    with running("--max-device-memory", "1") as server:
        budget = server.devices()["devices"][0]["memory"]["budget_bytes"]
        problem = server.call(PATH, {"count": budget // 40 + 1}).problem(422, "too_much_work")
        assert "--max-device-memory" in problem["detail"]
        assert server.call(PATH, {"count": 1000}).status == 200


def test_a_server_with_no_card_refuses():
    with running("--devices", "none") as server:
        for backend in ("auto", "cpu", "gpu"):
            assert "real GPU" in server.call(PATH, {}, backend=backend).problem(501, "no_gpu")["detail"]


@pytest.mark.parametrize(
    ("field", "value", "code"),
    [
        ("count", 0, "invalid_request"),
        ("count", -1, "invalid_request"),
        ("count", 1.5, "invalid_request"),
        ("count", 2**28 + 1, "too_much_work"),
        ("count", str(2**63 - 1), "too_much_work"),
        ("dtype", "float16", "invalid_request"),
    ],
)
def test_bad_fields_are_pointed_at(server, field, value, code):
    assert server.call(PATH, {field: value}).problem(422, code)["pointer"] == f"/{field}"
