"""Tables and owners, against CUDA's definitions written out as loops."""

import csv
import io
import itertools
import json
import math
import random
import subprocess

import numpy as np
import pytest

IDLE = -(2**63)


def positions(size):
    return [position[::-1] for position in itertools.product(*map(range, size[::-1]))]


def rows_of(grid, block, scheme, extent=None, pitch=None):
    width, height, depth = extent or [g * b for g, b in zip(grid, block, strict=True)]
    for number, corner in enumerate(positions(grid)):
        for slot, thread in enumerate(positions(block)):
            x, y, z = (c * b + t for c, b, t in zip(corner, block, thread, strict=True))
            inside = x < width and y < height and z < depth
            index = {
                "global": x + (y + z * height) * (pitch or width) if inside else None,
                "block_major": number * math.prod(block) + slot,
                "thread_major": slot * math.prod(grid) + number,
                "block": number,
            }[scheme]
            yield (
                {"block": number, "thread": slot, "index": index, "x": x, "y": y, "z": z}
                | dict(zip(("block_x", "block_y", "block_z"), corner, strict=True))
                | dict(zip(("thread_x", "thread_y", "thread_z"), thread, strict=True))
                | {"warp": slot // 32, "lane": slot % 32}
            )


def random_launch(seed):
    pick = random.Random(seed).randint
    launch = {
        "grid": [pick(1, 4), pick(1, 3), pick(1, 3)],
        "block": [pick(1, 9), pick(1, 5), pick(1, 3)],
        "scheme": ["block_major", "thread_major", "block", "global", "global", "global"][seed % 6],
    }
    if seed % 6 > 3:
        launch["extent"] = [pick(1, g * b + 2) for g, b in zip(launch["grid"], launch["block"], strict=True)]
    if seed % 6 > 4:
        launch["pitch"] = launch["extent"][0] + pick(0, 5)
    return launch


@pytest.fixture(params=range(12))
def launch(request):
    return random_launch(request.param)


def test_every_format_holds_every_column(server, backend, launch):
    rows = list(rows_of(**launch))
    names = random.Random(len(rows)).sample(list(rows[0]), len(rows[0]))
    offset, limit = len(rows) // 5, len(rows) // 2 + 1
    page = [[row[name] for name in names] for row in rows[offset : offset + limit]]
    request = launch | {"columns": names, "offset": offset, "limit": limit}

    reply = server.call("/v1/map", request, backend=backend).json
    assert (reply["threads"], reply["offset"], reply["count"]) == (len(rows), offset, len(page))
    assert list(reply["columns"]) == names
    assert [list(row) for row in zip(*reply["columns"].values(), strict=True)] == page

    text = server.call("/v1/map", request, backend=backend, format="csv").content.decode()
    assert list(csv.reader(io.StringIO(text))) == [
        names,
        *[["" if v is None else str(v) for v in row] for row in page],
    ]

    array = server.call("/v1/map", request, backend=backend, format="npy").array
    assert array.dtype == np.int64
    assert array.tolist() == [[IDLE if value is None else value for value in row] for row in page]


def test_locate_inverts_the_table(server, backend, launch):
    owners = {}
    for row in rows_of(**launch):
        owners.setdefault(row["index"], []).append(
            {"block": [row[f"block_{a}"] for a in "xyz"], "thread": [row[f"thread_{a}"] for a in "xyz"]}
            | {"slot": row["thread"], "warp": row["warp"], "lane": row["lane"]}
        )
    indices = list(range(-1, max(index or 0 for index in owners) + 40))
    corner = [size // 2 for size in launch["grid"]]
    reply = server.call("/v1/locate", launch | {"indices": indices, "from_block": corner}, backend=backend)
    for index, result in zip(indices, reply.json["results"], strict=True):
        found = owners.get(index, [])
        in_block = any(owner["block"] == corner for owner in found)
        assert result == {"index": index, "count": len(found), "owners": found[:8], "in_block": in_block}


LOCATE_HEADING = "index,count,block_x,block_y,block_z,thread_x,thread_y,thread_z,slot,warp,lane,in_block"


def assert_owner_tables_agree_with_the_json(server, backend, fields, indices):
    results = server.call("/v1/locate", fields | {"indices": indices.tolist()}, backend=backend).json["results"]
    rows = [
        [int(each["index"]), each["count"], *(np.hstack([*owner.values()]).tolist() if owner else [None] * 9)]
        + ([each["in_block"]] if "from_block" in fields else [])
        for each in results
        for owner in each["owners"] or [None]
    ]
    query = {name: ",".join(map(str, np.ravel(value))) for name, value in fields.items()} | {"backend": backend}
    array = server.call("/v1/locate", indices, format="npy", **query).array
    assert array.tolist() == [[IDLE if cell is None else cell for cell in row] for row in rows]
    assert array.shape[1] == 11 + ("from_block" in fields)
    text = server.call("/v1/locate", indices, headers=["Accept: text/csv"], **query).content.decode()
    assert list(csv.reader(io.StringIO(text))) == [LOCATE_HEADING.split(",")[: array.shape[1]]] + [
        ["" if cell is None else json.dumps(cell) for cell in row] for row in rows
    ]


def test_owners_as_tables(server, backend, launch):
    indices = np.array([*range(-2, 200), 2**63 - 1, -(2**63) + 1])
    assert_owner_tables_agree_with_the_json(server, backend, launch | {"from_block": [0]}, indices)


@pytest.mark.parametrize("count", [0, 3, 140_000])
@pytest.mark.parametrize(
    "subject", [{"scheme": "global"}, {"scheme": "block"}, {"index": "threadIdx.x * blockIdx.x - 3"}]
)
def test_tables_of_owners_of_any_length(server, backend, subject, count):
    indices = np.random.default_rng(count).integers(-9, 900 if count > 3 else 3, count)
    assert_owner_tables_agree_with_the_json(server, backend, {"grid": 20, "block": 3} | subject, indices)


@pytest.mark.parametrize(
    ("indices", "query", "words"),
    [
        (np.zeros(3, np.int32), {}, 'astype("<i8")'),
        (np.zeros(3), {}, "must be int64"),
        (np.zeros(3, ">i8"), {}, "must be int64"),
        (np.zeros((3, 2), np.int64, order="F"), {}, "C order"),
        (np.zeros(3, np.int64), {"indices": 1}, "Leave it out of the query"),
    ],
)
def test_unfit_npy_indices_are_refused_with_the_cure(server, indices, query, words):
    problem = server.call("/v1/locate", indices, grid=1, block=1, **query).problem(422, "invalid_request")
    assert words in problem["detail"] and problem["pointer"] == "/indices"


def test_the_code_in_a_reply_computes_its_table(server, launch, tmp_path):
    reply = server.call("/v1/map", launch).json
    calls = "".join(
        f"blockIdx = (dim){{{r['block_x']},{r['block_y']},{r['block_z']}}};"
        f'threadIdx = (dim){{{r["thread_x"]},{r["thread_y"]},{r["thread_z"]}}}; run(); puts("");'
        for r in itertools.islice(rows_of(**launch), 0, None, 7)
    )
    sizes = {name: ",".join(map(str, launch[name])) for name in ("grid", "block")}
    source = f"""#include <stdio.h>
        typedef struct {{ unsigned x, y, z; }} dim;
        dim gridDim = {{{sizes["grid"]}}}, blockDim = {{{sizes["block"]}}}, blockIdx, threadIdx;
        void run(void) {{ {reply["code"]} printf("%zu", index); }}
        int main(void) {{ {calls} }}"""
    subprocess.run(["cc", "-x", "c", "-", "-o", tmp_path / "run"], input=source, text=True, check=True)
    printed = subprocess.check_output([tmp_path / "run"], text=True).splitlines()
    assert [int(line) if line else None for line in printed] == reply["columns"]["index"][::7]


@pytest.mark.parametrize("form", ["json", "csv", "npy"])
def test_a_table_of_many_pieces_is_whole(server, backend, form):
    reply = server.call("/v1/map", grid=3001, block=257, scheme="thread_major", format=form, backend=backend)
    if form == "json":
        table = np.array(list(reply.json["columns"].values())).T
    else:
        table = (
            reply.array if form == "npy" else np.loadtxt(io.BytesIO(reply.content), int, delimiter=",", skiprows=1)
        )
    block, thread = np.divmod(np.arange(3001 * 257), 257)
    assert np.array_equal(table, np.stack([block, thread, thread * 3001 + block], axis=1))


def test_more_indices_than_an_envelope_holds(server, backend):
    indices = list(range(10**14, 10**14 + 270_000))
    request = {"indices": indices, "grid": [10**9, 101], "block": 1000, "scheme": "block_major"}
    results = server.call("/v1/locate", request, backend=backend).json["results"]
    assert [(r["index"], r["owners"][0]["slot"]) for r in results] == [(index, index % 1000) for index in indices]


def test_a_lone_idle_cell_is_not_a_blank_line(server, backend):
    reply = server.call("/v1/map", grid=1, block=3, extent=2, columns="index", format="csv", backend=backend)
    assert list(csv.reader(io.StringIO(reply.content.decode()))) == [["index"], ["0"], ["1"], [""]]


def test_a_diagram_shows_each_layer_with_block_borders(server, backend):
    reply = server.call("/v1/map", grid="2x2", block="2x1x2", extent="3x2x2", format="diagram", backend=backend)
    layer = "z = {}\n+-------+-------+\n{}\n+-------+-------+\n{}\n+-------+-------+\n"
    assert reply.content.decode() == "\n".join(
        [
            layer.format(0, "|  0  1 |  2  . |", "|  3  4 |  5  . |"),
            layer.format(1, "|  6  7 |  8  . |", "|  9 10 | 11  . |"),
        ]
    )


@pytest.mark.parametrize("pitch", [7, 98, 10_000, 999_999, 1_000_008, 10_000_000, 10**17])
def test_a_diagram_aligns_indices_of_any_width(server, backend, pitch):
    launch = {"grid": [2, 1], "block": [2, 2], "extent": [3, 2], "pitch": pitch}
    lines = server.call("/v1/map", launch, format="diagram", backend=backend).content.decode().splitlines()
    row = "| {:>{w}} {:>{w}} | {:>{w}} {:>{w}} |"
    assert lines[2:4] == [row.format(at, at + 1, at + 2, ".", w=len(str(pitch + 2))) for at in (0, pitch)]


def test_a_page_of_a_diagram_draws_only_its_blocks(server, backend):
    page = {"grid": [2**31 - 1, 2], "block": 2, "scheme": "thread_major", "offset": 2**32 - 3, "limit": 2}
    assert server.call("/v1/map", page, format="diagram", backend=backend).content.decode().split("\n") == [
        "z = 0, from block (2147483646, 0, 0)",
        "+-----------------------+",
        "|            6442450940 |",
        "+-----------------------+",
        "",
        "z = 0, from block (0, 1, 0)",
        "+-----------------------+",
        "| 2147483647            |",
        "+-----------------------+",
        "",
    ]


@pytest.mark.parametrize(
    ("accept", "content_type"),
    [
        ("text/csv", "text/csv"),
        ("application/x-npy", "application/x-npy"),
        ("Text/Plain", "text/plain"),
        ("application/json, text/plain, */*", "application/json"),
        ("text/html,application/xml;q=0.9,*/*;q=0.8", "application/json"),
        ("application/json;q=0.5, text/csv", "text/csv"),
        ("text/csv;q=0", "application/json"),
        ("text/plain;q=0.1, */*", "application/json"),
    ],
)
def test_accept_picks_a_format_unless_one_is_named(server, accept, content_type):
    ask = {"grid": 1, "block": 1, "headers": [f"Accept: {accept}"]}
    assert server.call("/v1/map", **ask).headers["content-type"].startswith(content_type)
    assert server.call("/v1/map", format="npy", **ask).headers["content-type"] == "application/x-npy"
