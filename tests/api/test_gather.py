"""Gathers, against NumPy's indexing and a picture of which block owns each element."""

import io
import json
import math
import random

import numpy as np
import pytest
from daemon import NPY, npy_bytes, running

PAIR = {"grid": 1, "block": 2, "indices": [1, 0], "values": [1, 2]}


def blocks_of(extent, block):
    """A label for the block of each element, in the order of global indices."""
    z, y, x = np.indices(extent[::-1])
    return np.ravel_multi_index((z // block[2], y // block[1], x // block[0]), extent[::-1]).ravel()


def assert_gathers(server, backend, launch, value_count=None, values_first=False):
    extent = launch.get("extent") or [g * b for g, b in zip(launch["grid"], launch["block"], strict=True)]
    count, generator = math.prod(extent), np.random.default_rng(extent)
    values = generator.uniform(-1, 1, value_count or count)
    near = np.arange(count) + generator.integers(-1, 2, (count, 3)) @ [1, extent[0], extent[0] * extent[1]]
    far = generator.integers(0, len(values), count)
    indices = np.where(generator.random(count) < 0.7, near, far) % len(values)
    arrays = [("indices", indices.tolist()), ("values", values.tolist())]
    reply = server.call("/v1/gather", dict(arrays[:: -1 if values_first else 1]) | launch, backend=backend).json
    blocks = np.r_[blocks_of(extent, launch["block"]), np.full(len(values), -1)]
    from_shared = blocks[indices] == blocks[:count]
    assert (reply["backend"], reply["count"]) == (backend, count)
    assert np.array_equal(reply["values"], values[indices])
    assert np.array(reply["from_shared"]).dtype == bool
    assert np.array_equal(reply["from_shared"], from_shared)
    assert (reply["shared_reads"], reply["global_reads"]) == (from_shared.sum(), count - from_shared.sum())
    query = {name: ",".join(map(str, np.ravel(sizes))) for name, sizes in launch.items()} | {"backend": backend}
    body = npy_bytes(indices) + npy_bytes(values)
    file = io.BytesIO(server.call("/v1/gather", body, headers=[NPY], format="npy", **query).content)
    for expected in (values[indices], from_shared):
        array = np.load(file)
        assert np.array_equal(array, expected) and array.dtype == expected.dtype
    assert not file.read()


@pytest.mark.parametrize("seed", range(18))
def test_random_launches_in_one_two_and_three_dimensions(server, backend, seed):
    pick, used = random.Random(seed).randint, seed % 3 + 1
    launch = {
        "grid": [pick(1, 4) if axis < used else 1 for axis in range(3)],
        "block": [pick(1, most) if axis < used else 1 for axis, most in enumerate([40, 5, 5])],
    }
    if seed % 2:
        launch["extent"] = [pick(1, g * b) for g, b in zip(launch["grid"], launch["block"], strict=True)]
    assert_gathers(server, backend, launch, values_first=seed >= 9)


@pytest.mark.parametrize("block", [[1, 1, 1], [1024, 1, 1], [1, 1024, 1], [4, 4, 64]], ids=str)
def test_the_smallest_and_largest_blocks(server, backend, block):
    assert_gathers(server, backend, {"grid": [2, 3, 2], "block": block})


@pytest.mark.parametrize("value_count", [1, 37, 500])
def test_values_may_be_fewer_or_more_than_threads(server, backend, value_count):
    assert_gathers(server, backend, {"grid": [3, 2, 1], "block": [4, 4, 1]}, value_count)
    assert_gathers(server, backend, {"grid": [2, 2, 2], "block": [3, 3, 2], "extent": [5, 4, 3]}, value_count)


@pytest.mark.parametrize("values_first", [False, True])
def test_arrays_of_many_pieces(server, backend, values_first):
    launch = {"grid": [25, 13, 6], "block": [8, 8, 4], "extent": [199, 101, 23]}
    assert_gathers(server, backend, launch, values_first=values_first)


def test_a_launch_of_several_kernels(server, backend):
    count = 2**23 + 1024
    body = b'{"values":[7],"indices":[%b0]}' % (b"0," * (count - 1))
    reply = server.call("/v1/gather", body, grid=count // 1024, block=1024, backend=backend).content
    assert b'"shared_reads":1024,"global_reads":%d,"values":[%b7],' % (count - 1024, b"7," * (count - 1)) in reply
    assert b'"from_shared":[%b%bfalse]' % (b"true," * 1024, b"false," * (count - 1025)) in reply


def test_a_huge_launch_costs_only_its_extent(server, backend):
    assert_gathers(server, backend, {"grid": [2**31 - 1, 65535, 8], "block": [2, 32, 16], "extent": [5, 3, 2]})


def test_every_double_comes_back_with_its_bits(server, backend):
    values = np.random.default_rng(1).integers(0, 2**64, 5000, np.uint64).view(np.float64)
    values = np.r_[values[np.isfinite(values)], 0.0, -0.0, 5e-324, -2.2250738585072014e-308, -1e15, -0.0001, -3]
    request = {"grid": len(values), "block": 1, "indices": list(range(len(values))), "values": values.tolist()}
    reply = server.call("/v1/gather", request, backend=backend).json
    assert np.array(reply["values"], np.float64).tobytes() == values.tobytes()


def test_spellings_change_nothing(server, backend):
    body = (
        '\ufeff{\r\n"values": [NaN, "-Infinity", Infinity, null, "2.5", -1e-999],\r\n'
        '"indices": ["5", 4.0, 3e0, 2, 1, -0],\r\n"block": "3", "grid": 2.0}\r\n'
    )
    reply = server.call("/v1/gather", body, backend=backend).json
    assert json.dumps(reply["values"]) == '[-0.0, 2.5, "NaN", "Infinity", "-Infinity", "NaN"]'


@pytest.mark.parametrize(
    ("change", "pointer", "words"),
    [
        ({"indices": [0, 2]}, "/indices/1", "from 0 to 1"),
        ({"indices": [-1, 2]}, "/indices/0", "index -1 is outside"),
        ({"indices": [0, 2**32]}, "/indices/1", "4294967296"),
        ({"indices": [0, 2**63 - 1]}, "/indices/1", "outside"),
        ({"indices": [0, 2**64]}, "/indices/1", "below 2^63"),
        ({"indices": [0, 0.5]}, "/indices/1", "whole number"),
        ({"indices": [math.nan, 0]}, "/indices/0", "whole number"),
        ({"indices": [0, None]}, "/indices/1", "whole number"),
        ({"indices": [[0, 1]]}, "/indices/0", "flat list"),
        ({"indices": [0]}, "/indices", "length of 1"),
        ({"indices": [0, 0, 0]}, "/indices", "length of 3"),
        ({"indices": [], "values": []}, "/indices", "length of 0"),
        ({"indices": 0}, "/indices", "takes an array"),
        ({"indices": None}, "/indices", "missing"),
        ({"values": None}, "/values", "missing"),
        ({"values": "1,2"}, "/values", "takes an array"),
        ({"values": []}, "/indices/0", "empty"),
        ({"values": [1, True]}, "/values/1", "Expected a number"),
        ({"values": [[1], [2]]}, "/values/0", "Send one flat list."),
        ({"values": [1, "1e999"]}, "/values/1", "too large"),
        ({"grid": [2**31 - 1, 65535, 1024]}, "/indices", "extent"),
        ({"extent": [1, 2]}, "/extent", "2x1x1"),
        ({"extent": 0}, "/extent", "1 or more"),
        ({"value": [1]}, "/value", '"values"'),
    ],
)
def test_bad_input_is_pointed_at(server, backend, change, pointer, words):
    request = {name: value for name, value in (PAIR | change).items() if value is not None}
    problem = server.call("/v1/gather", request, backend=backend).problem(422, "invalid_request")
    assert problem["pointer"] == pointer
    assert words in problem["detail"]


def test_the_first_of_many_bad_indices_is_named(server, backend):
    request = {"grid": 1000, "block": 1000, "indices": [0] * 700_001 + [1] * 299_999, "values": [1]}
    problem = server.call("/v1/gather", request, backend=backend).problem(422, "invalid_request")
    assert problem["pointer"] == "/indices/700001"


def test_limits_apply():
    with running("--max-rows", "1") as server:
        assert "--max-rows" in server.call("/v1/gather", PAIR).problem(422, "too_much_work")["detail"]
        server.call("/v1/gather", PAIR | {"block": 1025}).problem(422, "launch_limit")


INDICES, VALUES = npy_bytes(np.array([1, 0])), npy_bytes(np.array([0.5, np.nan]))


@pytest.mark.parametrize("headers", [[], ["Transfer-Encoding: chunked"]])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        (INDICES, "needs two"),
        (VALUES + INDICES, "The indices come first"),
        (INDICES + npy_bytes(np.zeros(2, np.float32)), 'values.astype("<f8")'),
        (npy_bytes(np.zeros(3, np.int8)) + VALUES, 'indices.astype("<i8")'),
        (INDICES + VALUES + VALUES, "Send two arrays"),
        (INDICES + VALUES[:-1], "cut short"),
        (INDICES + b"[0.5, 1.5, 2.5]", "follows the first array"),
        (INDICES[:-1], "cut short"),
        (INDICES + VALUES[:20], "ends inside its header"),
        (INDICES + npy_bytes(np.zeros(0)), "which is empty"),
        (npy_bytes(np.zeros(0, np.int64)) + VALUES, "a length of 0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unfit_npy_body_is_refused_with_the_cause(server, body, words, headers):
    reply = server.call("/v1/gather", body, headers=[NPY, *headers], grid=1, block=2)
    assert reply.status in (400, 422) and words in reply.json["detail"]


def test_a_gather_has_no_csv(server):
    assert "json, npy" in server.call("/v1/gather", PAIR, format="csv").problem(422, "invalid_request")["detail"]
    assert server.call("/v1/gather", PAIR, headers=["Accept: text/csv"]).json["values"] == [2, 1]
