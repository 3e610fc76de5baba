"""Special registers from real launches, against /v1/map and what PTX promises of them."""

import numpy as np
import pytest
from daemon import running

AXES = "xyz"
SAME_AS_MAP = {"laneid": "lane"} | {
    f"{register}_{axis}": f"{column}_{axis}"
    for register, column in [("tid", "thread"), ("ctaid", "block")]
    for axis in AXES
}


def probe(server, request):
    reply = server.call("/v1/probe", request).json
    assert reply["backend"] == "gpu"
    return reply


@pytest.mark.parametrize(
    ("grid", "block", "page"),
    [
        ([1, 1, 1], [1, 1, 1], {}),
        ([3, 1, 1], [1024, 1, 1], {}),
        ([2, 3, 4], [7, 5, 3], {}),
        ([2, 1, 2], [2, 4, 64], {"offset": 500}),
        ([5, 4, 1], [33, 2, 1], {"offset": 100, "limit": 333}),
        ([40, 30, 1], [16, 8, 1], {}),
        ([1000, 100, 10], [16, 16, 1], {"offset": 255_999_000, "limit": 5000}),
        ([2, 1, 1], [32, 1, 1], {"offset": 64}),
        ([2, 1, 1], [32, 1, 1], {"limit": 0}),
    ],
)
def test_gpu_coordinates_agree_with_map(server, gpu, grid, block, page):
    request = {"grid": grid, "block": block} | page
    reply = probe(server, request)
    table = server.call("/v1/map", request | {"columns": list(SAME_AS_MAP.values())}, backend="cpu").json
    for field in ("threads", "offset", "count"):
        assert reply[field] == table[field]
    for register, column in SAME_AS_MAP.items():
        assert reply["columns"][register] == table["columns"][column], register
    for register, size in [("ntid", block), ("nctaid", grid)]:
        for axis, length in zip(AXES, size, strict=True):
            assert reply["columns"][f"{register}_{axis}"] == [length] * table["count"]
    assert [len(column) for column in reply["columns"].values()] == [table["count"]] * 17


def test_gpu_registers_show_where_and_when_warps_ran(server, gpu):
    blocks = 4 * gpu["multiprocessors"]
    columns = probe(server, {"grid": blocks, "block": 128})["columns"]
    gridid, warpid, smid, clock = (
        np.array(list(map(int, columns[name]))).reshape(blocks, 4, 32)
        for name in ("gridid", "warpid", "smid", "clock64")
    )
    assert len(np.unique(gridid)) == 1
    assert (smid == smid[:, :, :1]).all()
    assert 1 < len(np.unique(smid)) <= gpu["multiprocessors"]
    assert (warpid == warpid[:, :, :1]).all()
    assert 0 <= warpid.min() < warpid.max() < 64
    assert clock.min() > 0
    assert len(np.unique(clock)) > 1


def test_gpu_is_not_simulated_on_request(server, gpu):
    problem = server.call("/v1/probe", {"grid": 1, "block": 1}, backend="cpu").problem(422, "invalid_request")
    assert problem["pointer"] == "/backend"


def test_gpu_memory_limit_refuses_a_large_page(gpu):
    with running("--max-device-memory", "1") as server:
        problem = server.call("/v1/probe", {"grid": 2**17, "block": 1024}).problem(422, "too_much_work")
        assert "--max-device-memory" in problem["detail"]


def test_a_server_with_no_card_refuses():
    with running("--devices", "none") as server:
        for backend in ("auto", "cpu", "gpu"):
            problem = server.call("/v1/probe", {"grid": 1, "block": 1}, backend=backend).problem(501, "no_gpu")
            assert "real GPU" in problem["detail"]


@pytest.mark.parametrize(
    ("request_", "code", "pointer", "words"),
    [
        ({"grid": [2**31 - 1, 65535], "block": 1024, "limit": 1}, "too_much_work", "/grid", "--max-probe-warps"),
        ({"grid": 2**25 + 1, "block": 33, "limit": 1}, "too_much_work", "/grid", "67108866 warps"),
        ({"grid": 2**21, "block": 1024}, "too_much_work", "/limit", "--max-rows"),
        ({"grid": 1, "block": [32, 33]}, "launch_limit", "/block", "1024"),
        ({"grid": 1, "block": 1, "offset": -1}, "invalid_request", "/offset", "negative"),
        ({"grid": 1}, "invalid_request", "/block", "missing"),
    ],
)
def test_bad_requests_are_refused_before_any_launch(server, request_, code, pointer, words):
    problem = server.call("/v1/probe", request_).problem(422, code)
    assert problem["pointer"] == pointer
    assert words in problem["detail"]
