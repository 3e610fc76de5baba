"""/v1/plan: its code is checked by /v1/check, or run here where the launch is too large for that."""

import math
import random
import re

import pytest


def plan(server, **request):
    reply = server.call("/v1/plan", request)
    assert reply.status == 200, reply.content
    made = reply.json
    assert int(made["threads"]) == math.prod(made["grid"]) * math.prod(made["block"])
    assert int(made["idle_threads"]) == int(made["threads"]) - math.prod(request["extent"])
    return made


def subject_of(made):
    return {"grid": made["grid"], "block": made["block"], "code": made["code"], "index": "index"}


def random_request(seed):
    pick = random.Random(seed)
    extent = [pick.choice([1, 2, 3, 32, pick.randint(1, 90)]) for _ in range(pick.randint(1, 3))]
    if seed % 3:
        return {"extent": extent} | ({"block": [pick.randint(1, 10) for _ in range(3)]} if seed % 3 == 1 else {})
    extent = [pick.randint(1, 3) for _ in range(3)]
    extent[pick.randint(1, 2)] = pick.randint(2 * 65535 + 1, 150_000)
    return {"extent": extent, "block": [pick.randint(1, 2) for _ in range(3)]}


@pytest.mark.parametrize("seed", range(30))
def test_the_code_is_one_to_one(server, seed):
    request = random_request(seed)
    made = plan(server, **request)
    assert made["folded"] == (seed % 3 == 0)
    assert (
        server.call("/v1/check", subject_of(made) | {"size": math.prod(request["extent"])}).json["verdict"] == "ok"
    )


@pytest.mark.parametrize(
    ("extent", "block", "folded", "kind"),
    [
        ([2**31 - 1024], 1024, False, "int"),
        ([2**31 - 1], 1000, False, "size_t"),
        ([70_000, 70_000], [32, 8], False, "size_t"),
        ([5, 4 * 65535], [8, 4], False, "int"),
        ([5, 4 * 65535 + 1], [8, 4], True, "int"),
        ([10**12 + 1], 64, True, "size_t"),
        ([1_000_003, 999_983, 1_000_033], [4, 2, 2], True, "size_t"),
    ],
)
def test_the_last_threads_of_a_huge_plan(server, extent, block, folded, kind):
    made = plan(server, extent=extent, block=block)
    assert (made["folded"], re.search(r"(\w+) index", made["code"])[1]) == (folded, kind)
    per_block = math.prod(made["block"])
    tiles = math.prod(-(-length // size) for length, size in zip(extent, made["block"], strict=False))

    def indices(block_number):
        page = {"offset": block_number * per_block, "limit": per_block, "columns": ["index"]}
        column = server.call("/v1/map", subject_of(made) | page).json["columns"]["index"]
        return [int(index) for index in column if index is not None]

    assert max(indices(tiles - 1)) == math.prod(extent) - 1
    if math.prod(made["grid"]) > tiles:
        assert indices(tiles) == indices(math.prod(made["grid"]) - 1) == []


@pytest.mark.parametrize(
    ("fields", "block"),
    [
        ({"extent": [10**6]}, [256, 1, 1]),
        ({"extent": [10]}, [32, 1, 1]),
        ({"extent": [1024, 1024]}, [32, 8, 1]),
        ({"extent": [3, 6400]}, [4, 64, 1]),
        ({"extent": [1, 1, 6400]}, [1, 1, 64]),
        ({"extent": [10**6], "shared_bytes": 100_000}, [1024, 1, 1]),
    ],
)
def test_the_chosen_block(server, fields, block):
    assert plan(server, **fields, arch="sm_90")["block"] == block


@pytest.mark.parametrize(
    ("fields", "blocks", "warps", "limit"),
    [
        ({"arch": "sm_75", "block": 32}, 16, 16, "blocks"),
        ({"arch": "sm_86", "block": 1024}, 1, 32, "warps"),
        ({"arch": "sm_80", "block": 100, "registers": 65}, 7, 28, "registers"),
        ({"arch": "sm_90", "block": 64, "shared_bytes": 57 << 10}, 3, 6, "shared_memory"),
        ({"arch": "sm_90", "block": 64, "shared_bytes": 227 << 10}, 1, 2, "shared_memory"),
    ],
)
def test_occupancy(server, fields, blocks, warps, limit):
    fit = plan(server, extent=[10**6], **fields)["occupancy"]
    assert (fit["blocks_per_sm"], fit["warps_per_sm"], fit["limited_by"]) == (blocks, warps, [limit])


@pytest.mark.parametrize("arch", ["sm_86", "SM86", " compute_86 ", "86", "8.6", 86, 8.6])
def test_spellings_of_an_architecture(server, arch):
    assert plan(server, extent=[1], arch=arch)["arch"] == "sm_86"


@pytest.mark.parametrize(
    ("fields", "code", "pointer"),
    [
        ({"extent": [4, 0]}, "invalid_request", "/extent"),
        ({"extent": -5}, "invalid_request", "/extent"),
        ({"extent": [2**31, 2**31, 4]}, "invalid_request", "/extent"),
        ({"extent": [1, 2**62], "block": 32}, "launch_limit", "/extent"),
        ({"block": [32, 33]}, "launch_limit", "/block"),
        ({"block": 0}, "launch_limit", "/block"),
        ({"block": 1024, "registers": 65}, "launch_limit", "/block"),
        ({"registers": 256}, "invalid_request", "/registers"),
        ({"shared_bytes": (227 << 10) + 1}, "launch_limit", "/shared_bytes"),
        *[({"arch": arch}, "invalid_request", "/arch") for arch in ("sm_61", "sm_86a", "H100", "", 1e300, [90])],
    ],
)
def test_refusals(server, fields, code, pointer):
    assert server.call("/v1/plan", {"extent": 100} | fields).problem(422, code)["pointer"] == pointer
